#pragma once

#include <cstdint>
#include <unordered_set>
#include <vector>

#include "hoist/match/detail/variables.hpp"
#include "hoist/match/rule.hpp"

namespace hoist::pack::matching {

/// A left side, or a part of one, in the form that the search walks.
struct Pattern {
  enum class Form : std::uint8_t {
    ground,       ///< a leaf, or a large term with no variables: compared whole
    variable,     ///< `?x`, `?b[x]`
    run,          ///< `?xs...`
    node,         ///< the same head, and children that match
    application,  ///< `?f(…)`: child 0 is the head
    operation,    ///< an operator with laws: the children are its operands, flattened
  };

  Form form = Form::ground;
  Term source;
  std::vector<Pattern> children;
  /// The pattern's binders above it, by number, outermost first.
  std::vector<std::uint32_t> binders;
  /// A variable's number; or a binder's.
  std::uint32_t slot = 0;
  /// Which child of its parent's subject it meets, if no run is beside it.
  std::uint32_t position = 0;
  /// The slot that gets the node which it matches, if the right side may use that node again.
  std::uint32_t twin = no_slot;
  bool has_run = false;
  /// It may match one term in several ways.
  bool has_choice = false;
  const Laws* laws = nullptr;
  /// How many of an operation's operands are its unit, written out.
  std::uint32_t written_units = 0;
  /// One of an operation's operands is an operation with its unit written out.
  bool spells_unit = false;
  /// The plain variables whose values are part of whatever it matches.
  std::vector<std::uint32_t> held_variables;

  [[nodiscard]] std::uint32_t depth() const { return static_cast<std::uint32_t>(binders.size()); }
  [[nodiscard]] bool is_variable() const { return form == Form::variable || form == Form::run; }
  /// It is a variable that nothing constrains.
  [[nodiscard]] bool takes_anything(const Variables& variables) const {
    return is_variable() && variables[slot].occurrences == 1 && !variables[slot].is_read &&
           source.arity() == depth();
  }
  /// With its other operands bound to its unit, an operation is the same as one of them.
  [[nodiscard]] bool may_collapse() const { return laws != nullptr && laws->unit && written_units == 0; }

  template <class Visit>
  void for_each_part(const Visit& visit) const {
    visit(*this);
    for (const Pattern& child : children) child.for_each_part(visit);
  }

  [[nodiscard]] bool is_binder() const {
    return form == Form::node && (source.is(term::Kind::lambda) || source.is(term::Kind::let));
  }
};

/// Compiles the patterns of one rule, declaring their variables.
class PatternCompiler {
 public:
  /// The search recurses once for each part of a pattern.
  static constexpr std::size_t max_parts = 1000;

  PatternCompiler(const Rule& rule, Variables& variables, std::size_t most_parts)
      : rule_(rule), variables_(variables), most_parts_(most_parts) {}

  [[nodiscard]] Pattern compile(const Term& source, const support::Place& place);
  [[nodiscard]] std::uint32_t binder_count() const { return binder_count_; }

 private:
  Pattern part(const Term& source, bool may_be_run);
  [[nodiscard]] bool is_compared_whole(const Term& source) const;
  [[nodiscard]] support::Place place_of(const Term& part) const { return rule_.place_of(part, place_); }
  void compile_variable(Pattern& pattern);
  void compile_operation(Pattern& pattern);
  void compile_node(Pattern& pattern);

  const Rule& rule_;
  Variables& variables_;
  std::size_t most_parts_;
  support::Place place_;
  std::vector<std::uint32_t> open_binders_;
  std::uint32_t binder_count_ = 0;
  std::unordered_set<const void*> open_subterms_;
  std::size_t parts_ = 0;
};

/// Whether child `index` of `parent` may be a run.
[[nodiscard]] bool takes_run(const Term& parent, std::size_t index);
/// Refuses a pattern variable in the type of a lambda's parameter.
void check_parameter_type(const Term& term, const support::Place& place);
[[noreturn]] void refuse_run(const Term& run, const support::Place& place);

}  // namespace hoist::pack::matching
