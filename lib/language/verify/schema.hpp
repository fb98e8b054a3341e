#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "generator.hpp"
#include "hoist/verify/sound.hpp"
#include "types.hpp"

namespace hoist::pack::soundness {

/// Something in a schema that each instance gives a random value.
struct Unknown {
  enum class Role : std::uint8_t {
    variable,   ///< a pattern variable
    parameter,  ///< of the rule
    size,       ///< a name in a declared type, such as the `N` of `[N]f32`
    argument,   ///< the two sides are functions, and are compared on it
  };

  Role role = Role::variable;
  term::Symbol name;
  TypeId type = 0;
  /// The number of parameters of `?b[x, y]`.
  std::size_t arity = 0;
  /// An argument's declared type, or null.
  Term declared;
  /// The test that a condition makes on it alone, such as `isInt`; or empty.
  std::string guard;
  /// The list of its least and greatest value, or null.
  Term range = {};
};

/// A family of instances of a rule.
struct Schema {
  /// With pattern variables, and with the rule's parameters as loose variables.
  Term before;
  /// Null if the rule is to be applied to each instance; else what the rule made of `before`.
  Term after;
  Types types;
  std::vector<Unknown> unknowns;
  /// The numbers that it mentions.
  std::vector<Term> constants;
  /// As in `Expansion`.
  std::vector<std::string> drawn = {};
};

/// From a rule's left side: runs get a length, samples are drawn, and operands are shuffled as the laws
/// allow. Samples nest at most `depth` deep.
[[nodiscard]] Schema schema_of_pattern(const Statement& statement, const Meanings& meanings, Random& random,
                                       std::size_t depth);

/// From one step in a test. Its free symbols become the unknowns.
[[nodiscard]] Schema schema_of_step(const Term& before, const Term& after, const Meanings& meanings);

/// A value for each unknown. Throws `NoValue`.
[[nodiscard]] std::vector<Term> draw_values(const Schema& schema, Generator& generator);

/// `term` with the values of the schema's variables and parameters filled in.
[[nodiscard]] Term fill_in(const Term& term, const Schema& schema, std::span<const Term> values);

/// Each call of one of the symbols becomes a call of the pattern variable of that name.
[[nodiscard]] Term symbols_to_variables(const Term& term, std::span<const term::Symbol> symbols);

}  // namespace hoist::pack::soundness
