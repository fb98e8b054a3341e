#include "hoist/match/detail/search.hpp"

#include <algorithm>
#include <utility>

#include "hoist/match/detail/operand_search.hpp"
#include "hoist/match/functions.hpp"
#include "hoist/term/binders.hpp"

namespace hoist::pack::matching {
namespace {

using MissReason = NearMiss::Reason;

bool root_agrees(const Pattern& pattern, const Term& subject) {
  if (pattern.form == Pattern::Form::application && subject.is(term::Kind::call)) {
    return pattern.has_run || subject.arity() + 1 == pattern.children.size();
  }
  if (subject.head() != pattern.source.head()) return false;
  // A pattern's binder that declares no type accepts any.
  const Term& type = pattern.source.parameter_type();
  return (pattern.has_run || subject.arity() == pattern.children.size()) &&
         (!type || type == subject.parameter_type());
}

bool symbols_agree(const CompiledRule& rule, const Pattern& pattern, const Term& subject) {
  switch (pattern.form) {
    case Pattern::Form::variable:
    case Pattern::Form::run:
      return true;
    case Pattern::Form::ground:
      return subject.head() == pattern.source.head();
    case Pattern::Form::operation:
      return subject.is(pattern.laws->symbol, 2);
    default:
      break;
  }
  if (!root_agrees(pattern, subject)) return false;
  if (pattern.has_run || rule.has_units) return true;
  const std::uint32_t missing_head = subject.head() == pattern.source.head() ? 0 : 1;
  return std::ranges::all_of(pattern.children, [&](const Pattern& child) {
    return child.form == Pattern::Form::variable ||
           symbols_agree(rule, child, subject[child.position - missing_head]);
  });
}

/// `subject` with the pattern's binders taken away, and one put back for each parameter of `variable`.
Term lift_out(const Pattern& variable, const Term& subject) {
  const std::uint32_t depth = variable.depth();
  const std::span<const Term> parameters = variable.source.children();
  const auto count = static_cast<std::uint32_t>(parameters.size());
  if (subject.loose() == 0) return subject;
  if (count == 0) return term::shift(subject, -std::int64_t{depth});
  if (count == depth && std::ranges::is_sorted(parameters, std::greater(), &Term::index)) return subject;
  return term::map_loose(subject, [&](std::uint32_t index) {
    if (index >= depth) return Term::variable(index - depth + count);
    const auto position = std::ranges::find(parameters, index, &Term::index) - parameters.begin();
    return Term::variable(count - 1 - static_cast<std::uint32_t>(position));
  });
}

}  // namespace

bool may_match(const CompiledRule& rule, const Term& subject) {
  return symbols_agree(rule, rule.left, subject);
}

Search::Search(const CompiledRule& rule, Obstacle* obstacle)
    : rule_(rule),
      theory_(rule.rule),
      bindings_(rule.variables.size()),
      binders_(rule.binder_count),
      obstacle_(obstacle) {}

bool Search::run(const Term& subject, Next found, bool in_one_pass) {
  const auto conditions = [&] { return check_conditions(0, found); };
  groups_allowed_ = in_one_pass;
  if (match(rule_.left, subject, conditions)) return true;
  groups_allowed_ = true;
  return groups_skipped_ && match(rule_.left, subject, conditions);
}

Term Search::result() {
  Term built = rule_.right.build(bindings_.all(), binders_.all());
  if (std::ranges::count(root_taken_, 0) == 0) return built;
  const Laws& laws = *rule_.left.laws;
  std::vector<const Term*> operands;
  bool placed = laws.unit && built == laws.unit;
  for (std::size_t i = 0; i < root_operands_.size(); ++i) {
    if (root_taken_[i] == 0) {
      operands.push_back(root_operands_[i]);
    } else if (!std::exchange(placed, true)) {
      operands.push_back(&built);
    }
  }
  return theory_.join_result(laws, operands);
}

Term Search::value_of(std::size_t slot) const {
  const Binding& binding = bindings_[slot];
  if (!binding.bound) return {};
  const Variable& variable = rule_.variables[slot];
  if (variable.is_run) return Term::list(binding.run);
  Term value = binding.value;
  for (std::size_t i = variable.binders.size(); i-- > 0;) {
    const Term* binder = binders_[variable.binders[i]];
    value = Term::lambda(binder != nullptr ? binder->symbol() : term::Symbol("x"), std::move(value));
  }
  return value;
}

bool Search::match(const Pattern& pattern, const Term& subject, Next next) {
  const Progress entered(*this);
  if (pattern.form == Pattern::Form::variable) return bind(pattern, subject, next);
  const bool is_root = &pattern == &rule_.left;
  if (pattern.form == Pattern::Form::operation) return match_operands(*this, pattern, subject, is_root, next);
  if (pattern.form == Pattern::Form::ground) {
    const bool equal =
        (!is_root || subject.head() == pattern.source.head()) && theory_.equal(pattern.source, subject);
    return equal ? next() : fail(MissReason::shape, &pattern, subject);
  }
  if (match_node(pattern, subject, next)) return true;
  if (!rule_.has_units || is_root) return false;
  const Term& bare = theory_.without_units(subject);
  return &bare != &subject && match_node(pattern, bare, next);
}

bool Search::match_node(const Pattern& pattern, const Term& subject, Next next) {
  if (!root_agrees(pattern, subject)) return fail(MissReason::shape, &pattern, subject);
  if (pattern.is_binder()) binders_[pattern.slot] = &subject;
  Arguments arguments{nullptr, subject.children()};
  Term symbol;
  if (subject.head() != pattern.source.head()) {
    symbol = Term::call(subject.symbol());
    arguments.head = &symbol;
  }
  const bool done = pattern.has_run ? match_with_runs(pattern, subject, arguments, 0, 0, next)
                                    : match_children(pattern, arguments, 0, next);
  if (pattern.is_binder()) binders_[pattern.slot] = nullptr;
  return done;
}

bool Search::match_children(const Pattern& pattern, const Arguments& arguments, std::size_t child,
                            Next next) {
  if (child == pattern.children.size()) return next();
  const Pattern& part = pattern.children[child];
  return match(part, arguments[part.position],
               [&] { return match_children(pattern, arguments, child + 1, next); });
}

bool Search::match_with_runs(const Pattern& pattern, const Term& subject, const Arguments& arguments,
                             std::size_t child, std::size_t taken, Next next) {
  const std::size_t left = arguments.size() - taken;
  if (child == pattern.children.size()) return next();
  const auto later = std::span(pattern.children).subspan(child + 1);
  const auto runs = static_cast<std::size_t>(std::ranges::count(later, Pattern::Form::run, &Pattern::form));
  const std::size_t needed = later.size() - runs;
  const Pattern& part = pattern.children[child];
  const auto go_on = [&](std::size_t length) {
    return
        [&, length] { return match_with_runs(pattern, subject, arguments, child + 1, taken + length, next); };
  };
  if (part.form != Pattern::Form::run) {
    if (left <= needed) return fail(MissReason::shape, &pattern, subject);
    return match(part, arguments[taken], go_on(1));
  }
  if (left < needed) return fail(MissReason::shape, &pattern, subject);
  // The last run takes all that the other parts leave.
  for (std::size_t length = runs == 0 ? left - needed : 0; length <= left - needed; ++length) {
    theory_.spend(1);
    if (bind_run(part, arguments.rest.last(left).first(length), go_on(length))) return true;
  }
  return false;
}

bool Search::in_scope(const Pattern& variable, const Term& subject) {
  const std::span<const Term> parameters = variable.source.children();
  for (std::uint32_t index = 0; index < std::min(variable.depth(), subject.loose()); ++index) {
    const bool listed = std::ranges::find(parameters, index, &Term::index) != parameters.end();
    if (!listed && term::uses_variable(subject, index)) return false;
  }
  return true;
}

bool Search::bind(const Pattern& variable, const Term& subject, Next next) {
  const bool under_binder = variable.depth() != 0;
  if (under_binder && !in_scope(variable, subject)) return fail(MissReason::scope, &variable, subject);
  Term value = under_binder ? lift_out(variable, subject) : subject;
  Binding& binding = bindings_[variable.slot];
  if (binding.bound) {
    return theory_.equal(binding.value, value) ? next() : fail(MissReason::clash, &variable, subject);
  }
  binding = {.value = std::move(value), .bound = true};
  const bool done = next();
  binding = {};
  return done;
}

bool Search::bind_run(const Pattern& run, std::span<const Term> elements, Next next) {
  const Progress entered(*this);
  const auto refuse = [&](MissReason reason) {
    return obstacle_ != nullptr && fail(reason, &run, Term::list(elements));
  };
  Term lifted;
  if (run.depth() != 0) {
    theory_.spend(elements.size());
    lifted = Term::list(elements);
    if (!in_scope(run, lifted)) return refuse(MissReason::scope);
    lifted = lift_out(run, lifted);
  }
  const std::span<const Term> values = lifted ? lifted.children() : elements;
  Binding& binding = bindings_[run.slot];
  if (binding.bound) {
    const auto equal = [&](const Term& left, const Term& right) { return theory_.equal(left, right); };
    return std::ranges::equal(binding.run, values, equal) ? next() : refuse(MissReason::clash);
  }
  binding = {.value = std::move(lifted), .run = values, .bound = true};
  const bool done = next();
  binding = {};
  return done;
}

bool Search::holds(std::size_t condition) {
  const std::optional<std::size_t> outer = std::exchange(condition_, condition);
  const Term value = rule_.conditions[condition].value.build(bindings_.all(), binders_.all());
  const bool is_true = value == truth(true) || fail(MissReason::condition, nullptr, value);
  condition_ = outer;
  return is_true;
}

bool Search::check_conditions(std::size_t first, Next next) {
  const std::size_t progress = progress_;
  bool done = false;
  for (std::size_t index = first;; ++index) {
    if (index == rule_.conditions.size()) {
      done = next();
      break;
    }
    ++progress_;
    const CompiledCondition& condition = rule_.conditions[index];
    if (!condition.pattern) {
      if (holds(index)) continue;
      break;
    }
    const std::optional<std::size_t> outer = std::exchange(condition_, index);
    const Term value = condition.value.build(bindings_.all(), binders_.all());
    done = value ? match(*condition.pattern, value, [&] { return check_conditions(index + 1, next); })
                 : fail(MissReason::condition, nullptr, value);
    condition_ = outer;
    break;
  }
  progress_ = progress;
  return done;
}

bool Search::fail(MissReason reason, const Pattern* pattern, const Term& subject, bool among_operands) {
  if (obstacle_ == nullptr || progress_ <= obstacle_->progress) return false;
  *obstacle_ = {reason, progress_, pattern, condition_, subject, among_operands, {}, {}};
  for (std::size_t slot = 0; slot < rule_.variables.size(); ++slot)
    obstacle_->values.push_back(value_of(slot));
  if (pattern != nullptr) {
    for (const std::uint32_t binder : pattern->binders) {
      obstacle_->binder_names.push_back(binders_[binder]->symbol());
    }
  }
  return false;
}

}  // namespace hoist::pack::matching
