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
    either,       ///< any of the children
  };

  Form form = Form::ground;
  /// Without the names and tests around it; and with them.
  Term source;
  Term written;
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
  /// It is the left side, or one of its alternatives.
  bool is_root = false;

  // What else must hold of the node that it meets.

  /// The variables of `?m @ …`.
  std::vector<Pattern> aliases;
  /// A pattern for the value of each of these attributes. The empty name is that of a lambda's parameter
  /// type.
  std::vector<term::Symbol> attribute_names;
  std::vector<Pattern> attributes;
  /// A variable's test: a bit for each kind of term that passes, or a predicate.
  std::uint32_t kinds = all_kinds;
  bool only_leaves = false;
  const Function* predicate = nullptr;

  [[nodiscard]] bool has_test() const { return kinds != all_kinds || predicate != nullptr; }
  [[nodiscard]] bool is_decorated() const { return has_test() || !aliases.empty() || !attributes.empty(); }
  [[nodiscard]] bool is_wildcard() const { return is_variable() && source.symbol().empty(); }

  [[nodiscard]] std::uint32_t depth() const { return static_cast<std::uint32_t>(binders.size()); }
  [[nodiscard]] bool is_variable() const { return form == Form::variable || form == Form::run; }
  /// It is a variable that nothing constrains.
  [[nodiscard]] bool takes_anything(const Variables& variables) const {
    return is_variable() && variables[slot].occurrences == 1 && !variables[slot].is_read && !is_decorated() &&
           (source.arity() == depth() || is_wildcard());
  }
  /// With its other operands bound to its unit, an operation is the same as one of them.
  [[nodiscard]] bool may_collapse() const {
    return laws != nullptr && laws->unit && written_units == 0 && !is_decorated();
  }

  template <class Visit>
  void for_each_part(const Visit& visit) const {
    visit(*this);
    for (const auto* parts : {&children, &aliases, &attributes}) {
      for (const Pattern& part : *parts) part.for_each_part(visit);
    }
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

  [[nodiscard]] Pattern compile_left_side();
  [[nodiscard]] Pattern compile(const Term& source, const support::Place& place);
  [[nodiscard]] std::uint32_t binder_count() const { return binder_count_; }

 private:
  Pattern part(const Term& source, bool may_be_run);
  [[nodiscard]] bool is_compared_whole(const Term& source) const;
  [[nodiscard]] support::Place place_of(const Term& part) const { return rule_.place_of(part, place_); }
  Pattern compile_form(const Term& source);
  Pattern compile_either(const Term& source);
  void compile_test(Pattern& variable, const Term& test);
  void compile_attributes(Pattern& pattern);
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
/// Whether a term has no pattern variable and no form, in its attributes and types either.
[[nodiscard]] bool is_ground(const Term& term);
/// The kinds of term that the test of this name accepts, as in `?c:int`; 0 if it is a predicate's name.
[[nodiscard]] std::uint32_t kinds_named(std::string_view test);
[[noreturn]] void refuse_run(const Term& run, const support::Place& place);

}  // namespace hoist::pack::matching
