#include "engine/flat_rule.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <unordered_set>

#include "hoist/pack/functions.hpp"
#include "hoist/term/binders.hpp"

namespace hoist::pack::engine {
namespace {

/// A new node, not a share of the rule's own: that one is counted atomically.
Term copy_of_leaf(const Term& leaf) {
  if (leaf.is(term::Kind::integer)) return Term::integer(leaf.as_integer());
  return leaf.is(term::Kind::real) ? Term::real(leaf.as_real()) : leaf;
}

constexpr std::uint32_t bit_of(term::Kind kind) { return 1U << static_cast<unsigned>(kind); }

/// The kinds of node that a test accepts, if that is all that it asks; else 0.
std::uint32_t kinds_tested(const Rule& rule, const Term& test) {
  const Function* function = rule.function_of(test);
  if (function == nullptr || !function->is_standard) return 0;
  if (test.name() == "isInt") return bit_of(term::Kind::integer);
  if (test.name() == "isFloat") return bit_of(term::Kind::real);
  return test.name() == "isNumber" ? bit_of(term::Kind::integer) | bit_of(term::Kind::real) : 0;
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

  void write_condition(const Condition& condition) {
    const std::uint32_t kinds = condition.pattern ? 0 : kinds_tested(rule_, condition.value);
    // A test may go ahead only of others like it: a function could have effects.
    if (kinds != 0 && flat_.steps_.empty() && matched_.contains(condition.value[0])) {
      return flat_.kind_tests_.push_back({matched_.at(condition.value[0]), kinds});
    }
    write(condition.value, Calls::all);
    flat_.steps_.push_back({condition.pattern ? Action::bind : Action::require_true, flat_.saved_count_});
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
        flat_.steps_.push_back({Action::copy_match, 0, match->second});
      } else if (const auto earlier = saved_.find(part); earlier != saved_.end()) {
        flat_.steps_.push_back({Action::copy_saved, earlier->second});
      } else if (task.calls != Calls::none && is_constant_list(part)) {
        flat_.steps_.push_back({Action::copy_pattern, 0, {}, &part});
      } else {
        tasks.push_back({&part, task.calls, true});
        const Calls inside = function != nullptr && function->innermost_of ? Calls::strategies : task.calls;
        for (std::size_t i = part.arity(); i-- > 0;) tasks.push_back({&part[i], inside, false});
        continue;
      }
      flat_.stack_height_ = std::max(flat_.stack_height_, ++height);
    }
  }

  void write_node(const Term& part, const Function* function) {
    const bool is_literal = !part.is(term::Kind::call) && !part.is(term::Kind::list);
    const Action building = is_literal ? Action::make_leaf : Action::make;
    flat_.steps_.push_back({function != nullptr ? Action::call : building,
                            static_cast<std::uint32_t>(part.arity()),
                            {},
                            &part,
                            function});
    if (const auto uses = uses_.find(part); part.arity() != 0 && uses != uses_.end() && uses->second > 1) {
      flat_.steps_.push_back({Action::save, flat_.saved_count_});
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
  for (const auto& [one, other] : skeleton.repeats) repeats_.emplace_back(positions[one], positions[other]);
  Writer writer(*this, rule, skeleton, positions);
  for (const Condition& condition : rule.conditions) writer.write_condition(condition);
  writer.write_right_side();
}

Term FlatRule::apply(const Term* const* children) const {
  for (const KindTest& test : kind_tests_) {
    if ((bit_of(subject_at(children, test.place).kind()) & test.kinds) == 0) return {};
  }
  for (const auto& [one, other] : repeats_) {
    if (subject_at(children, one) != subject_at(children, other)) return {};
  }
  if (steps_.size() == 1 && steps_[0].action == Action::copy_match)
    return subject_at(children, steps_[0].place);
  const std::size_t slot_count = saved_count_ + stack_height_;
  if (std::array<Term, 6> few; slot_count <= few.size()) return run(few.data(), children);
  if (std::array<Term, 32> more; slot_count <= more.size()) return run(more.data(), children);
  return run(std::vector<Term>(slot_count).data(), children);
}

Term FlatRule::run(Term* slots, const Term* const* children) const {
  Term* top = slots + saved_count_;
  for (const Step& step : steps_) {
    switch (step.action) {
      case Action::copy_match:
        *top++ = subject_at(children, step.place);
        break;
      case Action::copy_saved:
        *top++ = slots[step.number];
        break;
      case Action::copy_pattern:
        *top++ = *step.pattern;
        break;
      case Action::make:
        top -= step.number;
        *top = step.pattern->rebuild({top, step.number});
        ++top;
        break;
      case Action::make_leaf:
        *top++ = copy_of_leaf(*step.pattern);
        break;
      case Action::call:
        top -= step.number;
        *top = step.function->call({top, step.number}).value_or(Term());
        if (!*top++) return {};
        break;
      case Action::save:
        slots[step.number] = top[-1];
        break;
      case Action::bind:
        slots[step.number] = std::move(*--top);
        break;
      case Action::require_true:
        if (*--top != truth(true)) return {};
        break;
    }
  }
  return std::move(top[-1]);
}

}  // namespace hoist::pack::engine
