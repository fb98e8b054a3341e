#include "hoist/match/detail/flat_rule.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <unordered_set>

#include "hoist/match/functions.hpp"
#include "hoist/term/binders.hpp"
#include "hoist/term/detail/make.hpp"

namespace hoist::pack::engine {
namespace {

constexpr std::uint32_t bit_of(term::Kind kind) { return 1U << static_cast<unsigned>(kind); }

/// The kinds of node that a test accepts, if that is all that it asks; else 0.
std::uint32_t kinds_tested(const Rule& rule, const Term& test) {
  const std::string_view name = rule.standard_name(test);
  if (name == "isInt") return bit_of(term::Kind::integer);
  if (name == "isFloat") return bit_of(term::Kind::real);
  return name == "isNumber" ? bit_of(term::Kind::integer) | bit_of(term::Kind::real) : 0;
}

const Term& subject_at(const Term* const* children, Position place) {
  return children[place.parent][place.index];
}

}  // namespace

class FlatRule::Writer {
 public:
  Writer(FlatRule& flat, const Rule& rule, const Skeleton& skeleton, const Positions& positions)
      : flat_(flat), rule_(rule), skeleton_(skeleton), positions_(positions) {
    for (const auto& [name, position] : skeleton.variables)
      matched_.emplace(Term::meta(name), positions[position]);
  }

  /// False if it is no test of a matched term's kind.
  bool write_kind_test(const Condition& condition) {
    const std::uint32_t kinds = condition.pattern ? 0 : kinds_tested(rule_, condition.value);
    if (kinds == 0 || !matched_.contains(condition.value[0])) return false;
    add(Action::require_kind, kinds).place = matched_.at(condition.value[0]);
    return true;
  }

  void write_repeat(std::uint32_t one, std::uint32_t other) {
    add(Action::copy_match).place = positions_[one];
    add(Action::require_same).place = positions_[other];
  }

  void write_condition(const Condition& condition) {
    write(condition.value, Calls::all);
    add(condition.pattern ? Action::bind : Action::require_true, flat_.saved_count_);
    if (condition.pattern) saved_.emplace(condition.pattern, flat_.saved_count_++);
  }

  void write_right_side() {
    // A proper part of the left side that comes back on the right is taken as it is.
    for (const Skeleton::Test& test : skeleton_.tests) {
      if (test.position != Positions::root) matched_.emplace(*test.pattern, positions_[test.position]);
    }
    term::for_each_subterm(rule_.right, [&](const Term& part, std::uint32_t) {
      return !matched_.contains(part) && uses_.try_emplace(part, 0).second;
    });
    for (const auto& [part, count] : uses_) {
      for (const Term& child : part.children()) {
        if (const auto found = uses_.find(child); found != uses_.end()) ++found->second;
      }
    }
    write(rule_.right, Calls::none);
  }

 private:
  /// Which names stand for functions: a strategy's argument is built, but for strategies in it.
  enum class Calls : std::uint8_t { all, strategies, none };

  struct Task {
    const Term* part;
    Calls calls;
    bool operands_written;
  };

  [[nodiscard]] const Function* function_of(const Term& part, Calls calls) const {
    const Function* function = calls == Calls::none ? nullptr : rule_.function_of(part);
    return function != nullptr && (calls == Calls::all || function->innermost_of) ? function : nullptr;
  }

  [[nodiscard]] bool is_constant_list(const Term& part) const {
    return part.is(term::Kind::list) && std::ranges::all_of(part.children(), [&](const Term& element) {
             return element.arity() == 0 && !element.is(term::Kind::meta) &&
                    rule_.function_of(element) == nullptr;
           });
  }

  void write(const Term& root, Calls calls) {
    std::vector<Task> tasks{{&root, calls, false}};
    std::uint32_t height = 0;
    while (!tasks.empty()) {
      const Task task = tasks.back();
      tasks.pop_back();
      const Term& part = *task.part;
      const Function* function = function_of(part, task.calls);
      if (task.operands_written) {
        write_node(part, function);
        height -= static_cast<std::uint32_t>(part.arity());
      } else if (const auto match = matched_.find(part); match != matched_.end()) {
        add(Action::copy_match).place = match->second;
      } else if (const auto earlier = saved_.find(part); earlier != saved_.end()) {
        add(Action::copy_saved, earlier->second);
      } else if (task.calls != Calls::none && is_constant_list(part)) {
        add(Action::copy_pattern).pattern = &part;
      } else {
        tasks.push_back({&part, task.calls, true});
        const Calls inside = function != nullptr && function->innermost_of ? Calls::strategies : task.calls;
        for (std::size_t i = part.arity(); i-- > 0;) tasks.push_back({&part[i], inside, false});
        continue;
      }
      flat_.stack_height_ = std::max(flat_.stack_height_, ++height);
    }
  }

  Step& add(Action action, std::size_t number = 0) {
    flat_.steps_.push_back({action, static_cast<std::uint32_t>(number), {}});
    return flat_.steps_.back();
  }

  /// Leaves are made anew where that is cheap: the rule's own are counted atomically.
  void write_node(const Term& part, const Function* function) {
    if (function != nullptr) {
      add(Action::call, part.arity()).function = function;
    } else if (part.is(term::Kind::call)) {
      add(Action::make_call, part.arity()).symbol = part.head();
    } else if (part.is(term::Kind::list)) {
      add(Action::make_list, part.arity());
    } else if (part.is(term::Kind::integer)) {
      add(Action::make_integer).integer = part.as_integer();
    } else if (part.is(term::Kind::real)) {
      add(Action::make_real).real = part.as_real();
    } else {
      add(Action::copy_pattern).pattern = &part;
    }
    if (const auto uses = uses_.find(part); part.arity() != 0 && uses != uses_.end() && uses->second > 1) {
      add(Action::save, flat_.saved_count_);
      saved_.emplace(part, flat_.saved_count_++);
    }
  }

  FlatRule& flat_;
  const Rule& rule_;
  const Skeleton& skeleton_;
  const Positions& positions_;
  std::unordered_map<Term, Position> matched_;
  std::unordered_map<Term, std::uint32_t> saved_;
  /// Of each part of the right side.
  std::unordered_map<Term, std::uint32_t> uses_;
};

bool FlatRule::can_hold(const Rule& rule, const Skeleton& skeleton) {
  std::unordered_set<term::Symbol> bound;
  for (const auto& [name, position] : skeleton.variables) bound.insert(name);
  const auto is_plain = [&](const Condition& condition) {
    const Term& pattern = condition.pattern;
    return is_first_order(condition.value) &&
           (!pattern ||
            (pattern.is(term::Kind::meta) && pattern.arity() == 0 && bound.insert(pattern.symbol()).second));
  };
  return skeleton.is_exact && is_first_order(rule.right) && std::ranges::all_of(rule.conditions, is_plain);
}

FlatRule::FlatRule(const Rule& rule, const Skeleton& skeleton, const Positions& positions) {
  Writer writer(*this, rule, skeleton, positions);
  // Only those at the front move ahead of the rest: another function could have effects.
  std::span<const Condition> conditions = rule.conditions;
  while (!conditions.empty() && writer.write_kind_test(conditions.front()))
    conditions = conditions.subspan(1);
  for (const auto& [one, other] : skeleton.repeats) writer.write_repeat(one, other);
  for (const Condition& condition : conditions) writer.write_condition(condition);
  writer.write_right_side();
  steps_.shrink_to_fit();
}

Term FlatRule::apply(const Term* const* children) const {
  const Step* step = steps_.data();
  for (; step->action == Action::require_kind; ++step) {
    if ((bit_of(subject_at(children, step->place).kind()) & step->number) == 0) return {};
  }
  if (step == &steps_.back() && step->action == Action::copy_match) return subject_at(children, step->place);
  const std::size_t slot_count = saved_count_ + stack_height_;
  if (std::array<Term, 6> few; slot_count <= few.size()) return run(step, few.data(), children);
  if (std::array<Term, 32> more; slot_count <= more.size()) return run(step, more.data(), children);
  return run(step, std::vector<Term>(slot_count).data(), children);
}

Term FlatRule::run(const Step* step, Term* slots, const Term* const* children) const {
  Term* top = slots + saved_count_;
  const auto pop = [&] {
    top -= step->number;
    return std::span(top, step->number);
  };
  for (; step <= &steps_.back(); ++step) {
    Term pushed;
    switch (step->action) {
      case Action::require_kind:
        continue;
      case Action::require_same:
        if (*--top != subject_at(children, step->place)) return {};
        continue;
      case Action::require_true:
        if (*--top != truth(true)) return {};
        continue;
      case Action::save:
        slots[step->number] = top[-1];
        continue;
      case Action::bind:
        slots[step->number] = std::move(*--top);
        continue;
      case Action::copy_match:
        pushed = subject_at(children, step->place);
        break;
      case Action::copy_saved:
        pushed = slots[step->number];
        break;
      case Action::copy_pattern:
        pushed = *step->pattern;
        break;
      case Action::make_call:
        pushed = term::detail::make_call(term::Symbol::from_id(step->symbol), pop());
        break;
      case Action::make_list:
        pushed = Term::list(pop());
        break;
      case Action::make_integer:
        pushed = Term::integer(step->integer);
        break;
      case Action::make_real:
        pushed = Term::real(step->real);
        break;
      case Action::call:
        pushed = step->function->call(pop()).value_or(Term());
        if (!pushed) return {};
        break;
    }
    *top++ = std::move(pushed);
  }
  return std::move(top[-1]);
}

}  // namespace hoist::pack::engine
