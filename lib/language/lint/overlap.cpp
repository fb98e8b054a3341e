#include "overlap.hpp"

#include <algorithm>
#include <functional>
#include <memory>
#include <string>

#include "hoist/pack/detail/words.hpp"
#include "hoist/term/binders.hpp"

namespace hoist::pack::detail {
namespace {

constexpr std::size_t longest_run_tried = 3;
constexpr std::size_t most_alternatives = 64;
/// Replacing takes stack for each level, so a rule with a larger condition is left alone.
constexpr std::uint32_t largest_replaced = 2000;

/// A symbol also matches `?f(?xs...)`, and a list `[?xs...]`. What matches both forms matches any term.
enum class FrozenForm : std::uint8_t { symbol, list };

Term frozen_variable(const std::string& name, std::vector<Term> arguments, FrozenForm form) {
  if (form == FrozenForm::symbol) return Term::call(term::Symbol("?" + name), arguments);
  arguments.push_back(Term::string("?" + name));
  return Term::list(arguments);
}

/// `part`, with the attributes of `holder` added.
Term with_attributes_of(const Term& holder, Term part) {
  for (const Term& entry : holder.attributes()) part = part.with_attribute(entry.symbol(), entry[0]);
  return part;
}

/// Replaces parts from the root, and goes on inside each replacement.
Term replace_all(const Term& whole, const std::function<Term(const Term&)>& replacement) {
  return term::replace_parts(whole, [&](const Term& part, std::uint32_t) {
    const Term replaced = replacement(part);
    return replaced ? replace_all(replaced, replacement) : Term();
  });
}

/// Each `?xs...` becomes `run_length` terms.
Term frozen(const Term& pattern, std::size_t run_length, FrozenForm form = FrozenForm::symbol) {
  return replace_all(pattern, [run_length, form](const Term& node) -> Term {
    const auto is_run = [](const Term& child) { return child.is(term::Kind::meta_run); };
    if (!node.is(term::Kind::meta) && std::ranges::none_of(node.children(), is_run)) return {};
    std::vector<Term> children;
    for (const Term& child : node.children()) {
      if (!is_run(child)) children.push_back(child);
      for (std::size_t copy = 0; is_run(child) && copy < run_length; ++copy)
        children.push_back(frozen_variable(std::string(child.name()) + " " + std::to_string(copy), {}, form));
    }
    if (node.is(term::Kind::meta))
      return with_attributes_of(node, frozen_variable(std::string(node.name()), std::move(children), form));
    return node.rebuild(children);
  });
}

Term first_part(const Term& whole, const std::function<bool(const Term&)>& is_wanted) {
  Term found;
  term::for_each_part(whole, [&](const Term& part, std::uint32_t) {
    if (!found && is_wanted(part)) found = part;
    return !found;
  });
  return found;
}

/// Gives each `?` a name that no pack can write.
Term with_all_named(const Term& pattern) {
  std::size_t count = 0;
  return replace_all(pattern, [&](const Term& part) {
    const bool is_run = part.is(term::Kind::meta_run);
    if ((!is_run && !part.is(term::Kind::meta)) || !part.symbol().empty()) return Term();
    const term::Symbol name(std::to_string(count++));
    return with_attributes_of(part, is_run ? Term::meta_run(name) : Term::meta(name, part.children()));
  });
}

/// The patterns without alternatives that together match what `pattern` does; none if they are too many.
std::vector<Term> alternatives_of(const Term& pattern) {
  std::vector<Term> done;
  for (std::vector<Term> pending = {pattern}; !pending.empty();) {
    const Term next = std::move(pending.back());
    pending.pop_back();
    const Term either = first_part(next, [](const Term& part) { return part.is(term::Form::either); });
    if (!either) done.push_back(next);
    for (const Term& branch : either ? either.children() : std::span<const Term>()) {
      pending.push_back(term::replace_parts(next, [&](const Term& part, std::uint32_t) {
        return part.identity() == either.identity() ? with_attributes_of(either, branch) : Term();
      }));
    }
    if (done.size() + pending.size() > most_alternatives) return {};
  }
  return done;
}

/// Moves each test into `conditions`, as the call `?:`(variable, name).
Term without_tests(const Term& pattern, std::vector<Term>& conditions) {
  return replace_all(pattern, [&](const Term& part) {
    if (!part.is(term::Form::test)) return Term();
    conditions.push_back(Term::call(term::Symbol("?:"), part.children()));
    return with_attributes_of(part, part[0]);
  });
}

Term without_aliases(const Term& pattern) {
  return replace_all(pattern, [](const Term& part) {
    return part.is(term::Form::alias) ? with_attributes_of(part, part[1]) : Term();
  });
}

/// The conditions that bind nothing, with each `$( )` as a call, so that they can be built and compared.
std::vector<Term> plain_conditions(const Rule& rule) {
  std::vector<Term> tests;
  for (const Condition& condition : rule.conditions) {
    if (condition.pattern || condition.value.size() > largest_replaced) continue;
    tests.push_back(replace_all(condition.value, [](const Term& part) {
      return part.is(term::Form::computed) ? Term::call(term::Symbol("$"), part.children()) : Term();
    }));
  }
  return tests;
}

bool is_test_of_literal(const Term& condition) {
  if (!condition.is(term::Symbol("?:"), 2)) return false;
  const Term& tested = condition[0];
  const std::string_view test = condition[1].name();
  if (tested.is_integer()) return test == "int" || test == "number";
  if (tested.is(term::Kind::real)) return test == "float" || test == "number";
  return tested.is(term::Kind::string) && test == "string";
}

bool may_have_no_result(const Rule& rule) {
  return static_cast<bool>(first_part(rule.right, [&](const Term& part) {
    const Function* function = rule.is_clause ? rule.function_of(part) : nullptr;
    return part.is(term::Form::computed) || (function != nullptr && function->clauses != nullptr);
  }));
}

}  // namespace

bool has_form(const Term& whole, term::Form form) {
  return static_cast<bool>(first_part(whole, [form](const Term& part) { return part.is(form); }));
}

Term example_of(const Term& pattern) {
  const Term plain = replace_all(with_all_named(pattern), [](const Term& part) {
    if (!part.is(term::Kind::form)) return Term();
    if (!part.is(term::Form::test)) return with_attributes_of(part, part[part.is(term::Form::alias) ? 1 : 0]);
    const std::string_view test = part[1].name();
    Term value = part[0];
    if (test == "int" || test == "number") value = Term::integer(7);
    if (test == "float") value = Term::real(0.5);
    if (test == "string") value = Term::string("text");
    if (test == "list") value = Term::list({part[0]});
    return with_attributes_of(part, value);
  });
  return frozen(plain, 1);
}

Overlap::Overlap(const Rule& rule) : rule_(rule) {
  const Term left = with_all_named(rule.left);
  const bool has_run =
      static_cast<bool>(first_part(left, [](const Term& part) { return part.is(term::Kind::meta_run); }));
  std::vector<Term> conditions = plain_conditions(rule);
  for (const Term& alternative : alternatives_of(left)) {
    std::vector<Term> known = conditions;
    const Term plain = without_aliases(without_tests(alternative, known));
    for (std::size_t length = 0; length <= (has_run ? longest_run_tried : 0); ++length) {
      for (const FrozenForm form : {FrozenForm::symbol, FrozenForm::list})
        instances_.emplace_back(frozen(plain, length, form), frozen(Term::list(known), length, form));
    }
  }

  // Whether a binding condition holds, a value exists, or a test in one branch passes, is beyond this lint.
  const auto is_tested_branch = [](const Term& part) {
    return part.is(term::Form::either) && (has_form(part, term::Form::test) || with_all_named(part) != part);
  };
  if (conditions.size() != rule.conditions.size() || may_have_no_result(rule) ||
      first_part(rule.left, is_tested_branch))
    return;
  auto probe = std::make_shared<Rule>(rule);
  probe->left = without_tests(left, conditions);
  probe->conditions.clear();
  probe->right = Term::list(conditions);
  if (rule.is_clause) probe->functions.clear();
  has_conditions_ = !conditions.empty();
  matcher_.emplace(std::move(probe));
}

std::uint32_t Overlap::head() const {
  const Laws* laws = rule_.laws_of(rule_.left.symbol());
  return rule_.left.is(term::Kind::call) && (laws == nullptr || !laws->unit) ? rule_.left.head() : 0;
}

bool Overlap::covers(const Overlap& later) const {
  if (!matcher_ || later.instances_.empty()) return false;
  return std::ranges::all_of(later.instances_, [&](const std::pair<Term, Term>& instance) {
    const std::optional<Term> needed = matcher_->apply(instance.first);
    if (!needed || !has_conditions_) return needed.has_value();
    return needed->is(term::Kind::list) && std::ranges::all_of(needed->children(), [&](const Term& test) {
             return is_test_of_literal(test) || std::ranges::count(instance.second.children(), test) != 0;
           });
  });
}

}  // namespace hoist::pack::detail
