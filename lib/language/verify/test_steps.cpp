#include "test_steps.hpp"

#include <algorithm>
#include <string_view>

#include "hoist/term/binders.hpp"
#include "hoist/verify/detail/meanings.hpp"

namespace hoist::pack::soundness {
namespace {

using StepsByRule = std::map<std::string, std::vector<TestStep>>;

class StepKeeper : public Observer<Term> {
 public:
  StepKeeper(const Pack& pack, StepsByRule& steps) : prefix_(pack.name + "."), steps_(steps) {}

  void on_start(const Term& input, std::string_view /*strategy*/) override { programs_.assign(1, input); }
  void on_undo(std::uint64_t count) override { programs_.resize(programs_.size() - count); }
  void on_reuse(const Step<Term>& step) override { advance(step); }

  void on_step(const Step<Term>& step) override {
    constexpr std::size_t most_kept = 32;
    advance(step);
    std::string_view name = step.rule.text();
    name = name.substr(0, name.find('('));
    if (name.starts_with(prefix_)) name.remove_prefix(prefix_.size());
    const TestStep whole{programs_[programs_.size() - 2], programs_.back()};
    std::vector<TestStep>& kept = steps_[std::string(name)];
    if (kept.size() < most_kept && is_small_enough(whole.before) && is_small_enough(whole.after))
      kept.push_back(whole);
  }

 private:
  void advance(const Step<Term>& step) {
    std::vector<const Term*> ancestors{&programs_.back()};
    for (std::size_t i = 0; i + 1 < step.path.size(); ++i)
      ancestors.push_back(&(*ancestors.back())[step.path[i]]);
    Term program = step.after;
    for (std::size_t i = step.path.size(); i-- > 0;)
      program = ancestors[i]->with_child(step.path[i], program);
    programs_.push_back(std::move(program));
  }

  std::string prefix_;
  StepsByRule& steps_;
  /// After each step that stands.
  std::vector<Term> programs_;
};

/// Large tiles need large arrays.
double cost_of(const TestStep& step) {
  double largest = 1;
  term::for_each_subterm(step.after, [&](const Term& part, std::uint32_t) {
    if (part.is(term::Kind::integer)) largest = std::max(largest, static_cast<double>(part.as_integer()));
    return true;
  });
  return largest * step.after.size();
}

}  // namespace

StepsByRule steps_in_tests(const Library& library, const Pack& pack) {
  constexpr std::uint64_t fuel = 10'000;
  StepsByRule steps;
  for (const Test& test : pack.tests) {
    if (!test.expected || !is_small_enough(test.input)) continue;
    StepKeeper keeper(pack, steps);
    try {
      static_cast<void>(
          run(library.strategy(test.strategy, pack), test.input, {.fuel = fuel, .observers = {&keeper}}));
    } catch (const support::InputError&) {
      continue;  // `check` reports it as a failed test
    }
  }
  for (auto& entry : steps) std::ranges::stable_sort(entry.second, {}, cost_of);
  return steps;
}

}  // namespace hoist::pack::soundness
