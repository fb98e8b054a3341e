#include "hoist/match/detail/compiled_rule.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <set>

#include "hoist/term/binders.hpp"

namespace hoist::pack::matching {
namespace {

using term::Kind;

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

bool is_fixed_leaf(const Term& term) { return term.arity() == 0 && is_ground(term); }

/// The kinds of node that a standard test accepts, if that is all that it asks.
std::uint32_t kinds_tested(std::string_view test) {
  if (test == "isInt") return kinds_named("int");
  if (test == "isFloat") return kinds_named("float");
  if (test == "isString") return kinds_named("string");
  return test == "isNumber" ? kinds_named("number") : all_kinds;
}

/// Finds out what a rule's conditions and patterns demand of each variable.
class Demands {
 public:
  explicit Demands(CompiledRule& compiled)
      : compiled_(compiled), rule_(compiled.rule), variables_(compiled.variables) {}

  void note_all() {
    bool has_choice = compiled_.left.has_choice;
    for (const CompiledCondition& condition : compiled_.conditions)
      has_choice = has_choice || (condition.pattern && condition.pattern->has_choice);
    // No test moves ahead of a function that has effects.
    bool may_move = true;
    for (std::size_t index = 0; index < compiled_.conditions.size(); ++index) {
      compiled_.conditions[index].value.for_each_step([&](const Builder::Step& step) {
        // `fail` has its say only if the conditions before it hold, and before any after it fails.
        const Function* function = step.function;
        may_move =
            may_move && (function == nullptr ||
                         (function->pure && !(function->only_computed && function->name.name() == "fail")));
      });
      if (may_move) note_condition(index, has_choice);
    }
    if (!has_choice) return;
    note_operands_of_arithmetic(compiled_.right);
    note_sums();
  }

 private:
  Variable* variable_at(const Term& part) {
    return part.is(Kind::meta) && part.arity() == 0 && !part.has_attributes()
               ? &variables_[variables_.find(part, rule_.place)]
               : nullptr;
  }

  void note_condition(std::size_t index, bool has_choice) {
    CompiledCondition& condition = compiled_.conditions[index];
    const Term& test = rule_.conditions[index].value;
    if (rule_.standard_name(test) == "eval" && !condition.is_negated) note_constant(test[0]);
    if (!condition.is_negated) note_operands_of_arithmetic(condition.value);
    if (condition.pattern) return;
    note_test(test);
    if (const std::uint32_t kinds = kinds_tested(rule_.standard_name(test)); kinds != all_kinds) {
      Variable* variable = variable_at(test[0]);
      condition.tests_kind = variable != nullptr;
      if (variable != nullptr) variable->kinds &= kinds;
    }
    std::set<std::uint32_t> read;
    bool is_total = true;
    condition.value.for_each_step([&](const Builder::Step& step) {
      if (step.source.is(Kind::meta) || step.source.is(Kind::meta_run))
        read.insert(variables_.find(step.source, rule_.place));
      is_total = is_total && (step.function == nullptr || step.function->is_standard);
    });
    // Another condition may be what keeps a user's function from a term that it cannot take.
    const bool tests_variable = test.arity() == 1 && variable_at(test[0]) != nullptr;
    condition.is_guard = has_choice && read.size() == 1 && (is_total || tests_variable);
    if (condition.is_guard) variables_[*read.begin()].guards.push_back(index);
  }

  void note_test(const Term& whole) {
    for (std::vector<const Term*> pending{&whole}; !pending.empty();) {
      const Term& test = *pending.back();
      pending.pop_back();
      const std::string_view name = rule_.standard_name(test);
      if (demands_leaf(rule_, test)) note_leaf(test[0]);
      for (const Term& operand : test.children()) {
        if (name == "and") pending.push_back(&operand);
        if (name == "divides") note_leaf(operand);
        if (is_one_of(name, {"lt", "le", "gt", "ge"})) note_constant(operand);
        if (name == "eq" && rule_.standard_name(operand) == "eval") note_constant(operand[0]);
      }
    }
  }

  void note_operands_of_arithmetic(const Builder& builder) {
    for (const Builder::Step& step : builder.steps) {
      const ScalarOperation* standard = step.operation != nullptr ? step.operation->standard : nullptr;
      if (step.action != Builder::Action::operation ||
          (standard != nullptr && standard->sort == ScalarOperation::Sort::equality))
        continue;
      for (const Term& operand : step.source.children()) {
        if (Variable* variable = variable_at(operand)) variable->only_constants = true;
      }
    }
  }

  void note_leaf(const Term& part) {
    if (Variable* variable = variable_at(part)) variable->only_leaves = true;
  }

  void note_constant(const Term& arithmetic) {
    term::for_each_subterm(arithmetic, [&](const Term& part, std::uint32_t) {
      if (Variable* variable = variable_at(part)) variable->only_constants = true;
      return part.is(Kind::call) &&
             (rule_.function_of(part) == nullptr || rule_.standard_name(part) == "eval");
    });
  }

  /// A variable that only ever stands beside one that takes anything can give that one all but one operand.
  void note_sums() {
    std::vector<std::uint32_t> relieved(variables_.size());
    const auto visit = [&](const Pattern& sum) {
      if (sum.form != Pattern::Form::operation || (sum.is_root && !sum.aliases.empty()) ||
          !sum.laws->associative || !sum.laws->commutative)
        return;
      for (const Pattern& part : sum.children) {
        const auto takes_rest = [&](const Pattern& other) {
          return &other > &part ? other.takes_anything(variables_)
                                : other.takes_anything(variables_) && !part.takes_anything(variables_);
        };
        const bool leaves_rest = sum.is_root && !sum.has_run;
        if (part.form != Pattern::Form::variable ||
            !(leaves_rest || std::ranges::any_of(sum.children, takes_rest)))
          continue;
        Variable& variable = variables_[part.slot];
        if (relieved[part.slot] == 0) variable.needs_no_sum_of = sum.laws;
        if (variable.needs_no_sum_of == sum.laws) ++relieved[part.slot];
      }
    };
    compiled_.left.for_each_part(visit);
    for (const CompiledCondition& condition : compiled_.conditions) {
      if (condition.pattern && !condition.is_negated) condition.pattern->for_each_part(visit);
    }
    for (std::size_t slot = 0; slot < variables_.size(); ++slot) {
      Variable& variable = variables_[slot];
      if (variable.is_read || relieved[slot] != variable.occurrences) variable.needs_no_sum_of = nullptr;
    }
  }

  CompiledRule& compiled_;
  const Rule& rule_;
  Variables& variables_;
};

bool has_no_choice(const Pattern& pattern) {
  bool none = true;
  pattern.for_each_part([&](const Pattern& part) {
    none = none && (part.form == Pattern::Form::variable || part.form == Pattern::Form::node ||
                    (part.form == Pattern::Form::ground && part.source.arity() == 0));
  });
  return none;
}

std::atomic<std::uint64_t> next_rule_serial = 0;

}  // namespace

bool demands_leaf(const Rule& rule, const Term& test) {
  const std::string_view name = rule.standard_name(test);
  if (name == "eq") return is_fixed_leaf(test[1]) && rule.function_of(test[1]) == nullptr;
  if (name == "isMember")
    return test[1].is(Kind::list) && std::ranges::all_of(test[1].children(), is_fixed_leaf);
  return kinds_tested(name) != all_kinds || is_one_of(name, {"isSymbol", "isVariable", "isAtom"});
}

CompiledRule::CompiledRule(const Rule& source, std::size_t most_parts)
    : rule(source), has_units(source.has_units()), serial(next_rule_serial++) {
  PatternCompiler patterns(rule, variables, most_parts);
  left = patterns.compile_left_side();
  for (const Condition& condition : rule.conditions) {
    const support::Place& place = condition.place.source ? condition.place : rule.place;
    conditions.push_back({Builder::of_condition(rule, condition.value, variables, place), std::nullopt});
    const std::size_t bound = variables.size();
    if (condition.pattern) conditions.back().pattern = patterns.compile(condition.pattern, place);
    conditions.back().is_negated = condition.negated;
    if (condition.negated) variables.forget_names(bound);
  }
  right = Builder::of_right_side(rule, left, variables);
  binder_count = patterns.binder_count();
  Demands(*this).note_all();
  is_straight = !has_units && binder_count == 0 &&
                variables.size() + conditions.size() <= most_straight_variables && has_no_choice(left) &&
                std::ranges::all_of(conditions, [](const CompiledCondition& condition) {
                  return !condition.pattern || has_no_choice(*condition.pattern);
                });
  const auto is_local = [](const auto& function) { return function->pure && !function->reads_context; };
  fails_on_parts_of_sum = left.form == Pattern::Form::operation && left.laws->associative && !left.has_run &&
                          left.attributes.empty() && std::ranges::all_of(rule.functions, is_local);
}

}  // namespace hoist::pack::matching
