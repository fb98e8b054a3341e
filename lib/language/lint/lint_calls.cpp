// Outside `$( )`, a name that is not called builds a term, and loading cannot tell that from a mistake. These
// lints speak where such a term can be of no use, or where nothing else in the pack treats the name as data.

#include <algorithm>
#include <initializer_list>

#include "hoist/match/detail/exact.hpp"
#include "hoist/pack/detail/words.hpp"
#include "hoist/support/nearest_name.hpp"
#include "hoist/term/binders.hpp"
#include "hoist/term/printer.hpp"
#include "lint.hpp"

namespace hoist::pack::detail {
namespace {

/// The symbols that a pack and its imports treat as parts of programs.
struct DataSymbols {
  using Symbols = std::unordered_set<term::Symbol>;
  /// In patterns, meanings and the inputs of tests; in the results of tests; on right sides.
  Symbols matched;
  Symbols expected;
  Symbols built;

  void add(const Pack& pack) {
    for (const Body& body : bodies_of(pack)) {
      for (const Term& pattern : patterns_of(body)) {
        const bool is_head = body.is_clause && pattern.identity() == body.left.identity();
        add(is_head ? Term::list(pattern.children()) : pattern, matched);
      }
      add(body.right, built);
    }
    for (const Meaning& meaning : pack.meanings) add(meaning.left, matched);
    for (const Test& test : pack.tests) {
      add(test.input, matched);
      add(test.expected, expected);
    }
  }

  static void add(const Term& whole, Symbols& symbols) {
    if (!whole) return;
    term::for_each_part(whole, [&](const Term& node, std::uint32_t) {
      if (node.is(term::Kind::call)) symbols.insert(node.symbol());
      return !node.is(term::Kind::form) || node.is(term::Form::alias) || node.is(term::Form::either);
    });
  }
};

class CallLinter {
 public:
  CallLinter(Inspection& inspection, const DataSymbols& data, const Body& body)
      : inspection_(inspection),
        catalog_(inspection.workspace().catalog()),
        data_(data),
        rule_(inspection.resolved(body)) {}

  void lint() {
    for (const Condition& condition : rule_->conditions) {
      if (condition.pattern && is_number(condition.pattern)) lint_compared(condition.value);
      term::for_each_subterm(condition.value,
                             [&](const Term& part, std::uint32_t) { return visit_condition(part); });
    }
    term::for_each_part(rule_->right,
                        [&](const Term& part, std::uint32_t) { return visit_right_side(part); });
  }

 private:
  static bool is_number(const Term& term) { return term.is_integer() || term.is(term::Kind::real); }
  static bool is_truth(const Term& term) {
    return term.is_symbol() && (term.name() == "true" || term.name() == "false");
  }

  [[nodiscard]] bool calls_standard(const Term& term, std::initializer_list<std::string_view> names) const {
    return std::ranges::count(names, rule_->standard_name(term)) != 0;
  }

  [[nodiscard]] bool is_built(const Term& term) const {
    return term.is(term::Kind::call) && rule_->function_of(term) == nullptr;
  }

  bool visit_condition(const Term& part) {
    if (part.is(term::Form::computed) || lint_strategy_call(part)) return false;
    if (calls_standard(part, {"eval", "lt", "le", "gt", "ge"})) {
      for (const Term& operand : part.children()) lint_arithmetic(operand);
    } else if (calls_standard(part, {"not", "and", "or"})) {
      for (const Term& operand : part.children()) {
        if (is_built(operand) && !is_truth(operand)) report_unknown(operand, "is neither true nor false");
      }
    } else if (calls_standard(part, {"eq", "ne"})) {
      if (is_number(part[0])) lint_compared(part[1]);
      if (is_number(part[1])) lint_compared(part[0]);
    }
    // Under a binder, and as the argument of a strategy or of a pack's function, a term is part of a program.
    const Function* function = rule_->function_of(part);
    if (function != nullptr) return !function->innermost_of && function->clauses == nullptr;
    return part.is(term::Kind::call) || part.is(term::Kind::list);
  }

  void lint_arithmetic(const Term& whole) {
    term::for_each_subterm(whole, [&](const Term& part, std::uint32_t) {
      if (!is_built(part) || is_truth(part)) return false;
      const matching::ScalarOperation* operation = matching::find_scalar_operation(part.symbol());
      if (operation != nullptr && operation->arity == part.arity()) return true;
      report_unknown(part, "is no number");
      return false;
    });
  }

  /// Arithmetic is left to the lint of comparisons.
  void lint_compared(const Term& side) {
    if (is_built(side) && side.arity() != 0 && matching::find_exact_operation(side.symbol()) == nullptr)
      report_unknown(side, "equals no number");
  }

  void report_unknown(const Term& call, const std::string& consequence) {
    if (lint_strategy_call(call, true) || !reported_.insert(call.identity()).second) return;
    const std::string name(call.name());
    const matching::ExactOperation* exact = matching::find_exact_operation(call.symbol());
    std::string fix;
    if (exact != nullptr && exact->arity == call.arity()) {
      fix = "write " + computed_text(call);
    } else if (call.arity() == 0) {
      fix = "for a pattern variable, write '?" + name + "'";
    } else {
      std::vector<std::string> known = catalog_.function_names(&inspection_.pack);
      for (const matching::ExactOperation& operation : matching::exact_operations())
        known.emplace_back(operation.name);
      fix = std::ranges::count(known, name) != 0 ? "'" + name + "' takes another number of arguments"
                                                 : support::did_you_mean(name, known);
      if (fix.empty()) fix = "define it: function " + name + "(...) = ...";
    }
    inspection_.warn("unknown-function", place_of_name(inspection_.pack, call),
                     "no function '" + name + "' of " + count_of(call.arity(), "argument") +
                         " is known here, so this builds a term, which " + consequence,
                     std::move(fix));
  }

  /// Reports `someRule(?x)` and `deep(s)(?x)`. With `is_useless`, the term that it builds cannot be meant.
  bool lint_strategy_call(const Term& part, bool is_useless = false) {
    const bool is_curried = part.is(term::Kind::apply) && part.arity() == 2;
    const Term& head = is_curried ? part[0] : part;
    if (!is_built(head) || head.arity() == 0) return false;
    const term::Symbol symbol = head.symbol();
    if (!is_useless &&
        (data_.matched.contains(symbol) || data_.built.contains(symbol) || data_.expected.contains(symbol)))
      return false;
    const Callee callee = callee_named(head, is_curried ? head.arity() : 0);
    if (callee.definition == nullptr && !(is_curried && callee)) return false;
    const std::size_t parameters = is_curried ? head.arity() : callee.definition->parameters.size();
    if (!is_curried && head.arity() != parameters + 1) return false;
    if (!reported_.insert(part.identity()).second) return true;
    const Term mended = is_curried ? part
                                   : Term::apply(Term::call(symbol, head.children().first(parameters)),
                                                 head.children().last(1));
    const bool is_rule = callee.definition != nullptr && callee.definition->is_rule();
    report_uncalled(
        head, std::string("this builds a term, and does not apply the ") + (is_rule ? "rule" : "strategy"),
        mended);
    return true;
  }

  bool visit_right_side(const Term& part) {
    if (part.is(term::Form::computed)) return false;
    if (!part.is(term::Kind::call) || part.arity() == 0 || data_.matched.contains(part.symbol())) return true;
    const char* const action = "a right side builds a term here, and does not call";
    if (catalog_.find_clause(part, &inspection_.pack, inspection_.pack.place_of(part)) != nullptr) {
      if (rule_->is_clause) return true;
      report_uncalled(part, action, part);
    } else if (part.is(term::Symbol("eval"), 1)) {
      report_uncalled(part, action, part[0]);
    } else if (!data_.expected.contains(part.symbol()) && is_called_in_conditions(part)) {
      report_uncalled(part, action, part);
    } else {
      return true;
    }
    return false;
  }

  /// Comparisons and logic are left out: programs have them too.
  [[nodiscard]] bool is_called_in_conditions(const Term& call) const {
    if (matching::find_exact_operation(call.symbol()) != nullptr) return false;
    const auto takes_these = [&](const auto& function) {
      return function->min_arity <= call.arity() && call.arity() <= function->max_arity;
    };
    if (std::ranges::any_of(catalog_.functions(call.symbol()), takes_these)) return true;
    const Definition* named = callee_named(call, 0).definition;
    return call.arity() == 1 && named != nullptr && !named->is_rule() && named->parameters.empty();
  }

  [[nodiscard]] Callee callee_named(const Term& call, std::size_t operands) const try {
    Expression named{.name = std::string(call.name())};
    named.operands.resize(operands);
    return catalog_.resolve(named, &inspection_.pack);
  } catch (const support::InputError&) {
    return {};  // two imports have the name
  }

  void report_uncalled(const Term& call, const std::string& action, const Term& mended) {
    inspection_.warn("uncalled", place_of_name(inspection_.pack, call),
                     action + " '" + std::string(call.name()) + "'", "write " + computed_text(mended));
  }

  /// As it was written, where that is known, so that parameters keep their names.
  [[nodiscard]] std::string computed_text(const Term& value) const {
    const support::Place place = inspection_.pack.place_of(value);
    return "$(" +
           (place.source && place.length <= 200 ? std::string(place.text())
                                                : term::print(value, {.limit = 200})) +
           ")";
  }

  Inspection& inspection_;
  Catalog& catalog_;
  const DataSymbols& data_;
  std::shared_ptr<const Rule> rule_;
  std::unordered_set<const void*> reported_;
};

}  // namespace

void lint_calls(Inspection& inspection) {
  const Pack& pack = inspection.pack;
  const auto held = inspection.workspace().lock();
  DataSymbols data;
  for (const Pack* visible : inspection.workspace().catalog().visible_from(pack)) data.add(*visible);
  for (const Definition& definition : pack.definitions) {
    if (definition.left) CallLinter(inspection, data, body_of(definition)).lint();
  }
  for (const Clause& clause : pack.clauses) {
    // A claim is evaluated throughout.
    if (clause.kind != Clause::Kind::claim) CallLinter(inspection, data, body_of(clause)).lint();
  }
}

}  // namespace hoist::pack::detail
