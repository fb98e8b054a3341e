#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "hoist/pack/syntax.hpp"
#include "value.hpp"

namespace hoist::pack::soundness {

class Evaluator;

/// What a symbol means with a given number of arguments: one of a body, a primitive or a scalar operation.
struct Sense {
  std::size_t arity = 0;
  /// Its parameters are loose variables, the last one nearest.
  Term body;
  bool standard = true;
  Value (*primitive)(Evaluator&, std::span<const Value>) = nullptr;
  /// A primitive's: `[parameter…, result]`, in the notation of `Types::from_signature`.
  Term signature;
  const matching::ScalarOperation* operation = nullptr;

  /// `meaning dual(?e) = syntax`: the symbol works on the text of its arguments, and has no value.
  [[nodiscard]] bool is_syntax() const { return body && body.is_symbol() && body.name() == "syntax"; }
};

using SenseTable = std::unordered_map<term::Symbol, std::vector<Sense>>;

void add_primitives(SenseTable& table);
void add_standard_meanings(SenseTable& table);
/// Throws `support::InputError` for an ill-formed one.
void add_meaning(SenseTable& table, const Meaning& meaning, bool standard);

/// The meanings of a pack and of what it imports, over the standard ones.
class Meanings {
 public:
  explicit Meanings(const Pack& pack);

  /// The sense with that many parameters; else the next with more, for a partial call; else the next with
  /// fewer, whose result takes the other arguments; else null. With `standard`, the packs' are hidden.
  [[nodiscard]] const Sense* find(term::Symbol symbol, std::size_t arguments, bool standard = false) const;

 private:
  SenseTable own_;
};

/// Terms are walked by recursion here, so they must be shallow.
[[nodiscard]] bool is_small_enough(const Term& term);

}  // namespace hoist::pack::soundness
