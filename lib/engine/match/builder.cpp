#include "hoist/match/detail/builder.hpp"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "hoist/core/context.hpp"
#include "hoist/match/detail/pattern.hpp"
#include "hoist/match/detail/scratch.hpp"
#include "hoist/match/detail/theory.hpp"
#include "hoist/term/binders.hpp"

namespace hoist::pack::matching {

class Builder::Compiler {
 public:
  Compiler(std::vector<Step>& steps, const Variables& variables, const support::Place& place,
           const Rule* calling)
      : steps_(steps), variables_(variables), place_(place), calling_(calling) {}

  void compile(const Term& source) {
    if (source.is(term::Kind::meta_run)) refuse_run(source, place_);
    open(source, 0, false);
    while (!frames_.empty()) {
      Step& step = frames_.back().step;
      const std::size_t next = step.operands.size();
      if (next == step.source.arity()) {
        close();
        continue;
      }
      const Term& child = step.source[next];
      if (child.is(term::Kind::meta_run) && !takes_run(step.source, next)) refuse_run(child, place_);
      if (step.source.binds(next)) binder_frames_.push_back(frames_.size() - 1);
      open(child, step.depth + (step.source.binds(next) ? 1 : 0), step.quoted || is_strategy(step.function));
    }
  }

 private:
  struct Frame {
    Step step;
    /// How many steps there were before it.
    std::size_t first = 0;
  };

  static bool is_strategy(const Function* function) { return function != nullptr && function->innermost_of; }

  void open(const Term& source, std::uint32_t depth, bool quoted) {
    check_parameter_type(source, place_);
    if (source.is(term::Kind::meta)) name_binders(source, depth);
    const auto [first, last] = built_.equal_range(source);
    for (auto entry = first; entry != last; ++entry) {
      const Step& twin = steps_[entry->second];
      if (twin.depth == depth && twin.quoted == quoted) return deliver(entry->second);
    }
    const Function* function = calling_ != nullptr ? calling_->function_of(source) : nullptr;
    if (quoted && !is_strategy(function)) function = nullptr;
    frames_.push_back(
        {{.source = source, .depth = depth, .function = function, .quoted = quoted}, steps_.size()});
  }

  /// In `fun y => ?b[y]`, `y` takes the place of the variable that `?b` was matched under.
  void name_binders(const Term& use, std::uint32_t depth) {
    const Variable& variable = variables_[variables_.find(use, place_)];
    for (std::size_t i = 0; i < use.arity(); ++i) {
      if (!use[i].is(term::Kind::variable) || use[i].index() >= depth) continue;
      Step& binder = frames_[binder_frames_[depth - 1 - use[i].index()]].step;
      binder.inherits = true;
      binder.slot = variable.binders[i];
    }
  }

  void close() {
    Frame frame = std::move(frames_.back());
    frames_.pop_back();
    Step& step = frame.step;
    const auto has = [&](auto accepts) {
      return std::ranges::any_of(step.operands, [&](std::uint32_t i) { return accepts(steps_[i].action); });
    };
    step.has_run = has([](Step::Action action) { return action == Step::Action::run; });
    if (step.source.is(term::Kind::meta) || step.source.is(term::Kind::meta_run)) {
      step.action = step.source.is(term::Kind::meta) ? Step::Action::variable : Step::Action::run;
      step.slot = variables_.find(step.source, place_);
    } else if (step.function != nullptr) {
      step.action = Step::Action::call;
    } else if (has([](Step::Action action) { return action != Step::Action::constant; })) {
      step.action = Step::Action::node;
    } else {
      // The parts of a constant need no steps of their own.
      steps_.resize(frame.first);
      step.operands.clear();
    }
    const auto index = static_cast<std::uint32_t>(steps_.size());
    impure_ = impure_ || (step.function != nullptr && !step.function->pure);
    if (step.action != Step::Action::constant && !impure_) built_.emplace(step.source, index);
    steps_.push_back(std::move(step));
    deliver(index);
  }

  void deliver(std::uint32_t index) {
    if (frames_.empty()) return;
    Step& parent = frames_.back().step;
    if (parent.source.binds(parent.operands.size())) binder_frames_.pop_back();
    parent.operands.push_back(index);
  }

  std::vector<Step>& steps_;
  const Variables& variables_;
  const support::Place& place_;
  const Rule* calling_;
  std::vector<Frame> frames_;
  std::vector<std::size_t> binder_frames_;
  std::unordered_multimap<Term, std::uint32_t> built_;
  /// Two calls of an impure function, and the terms around them, stay two.
  bool impure_ = false;
};

Builder::Builder(const Term& source, const Variables& variables, const support::Place& place,
                 const Rule* calling) {
  Compiler(steps_, variables, place, calling).compile(source);
}

Term Builder::build(std::span<const Binding> bindings, std::span<const Term* const> binders) const {
  const Scratch<Term, 12> results(steps_.size());
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    const Step& step = steps_[i];
    if (step.action == Step::Action::run) continue;
    if (step.has_run) {
      std::vector<Term> operands = splice(step, results.all(), bindings);
      results[i] = combine(step, operands, bindings, binders);
    } else {
      const Scratch<Term, 4> operands(step.operands.size());
      for (std::size_t j = 0; j < step.operands.size(); ++j) operands[j] = results[step.operands[j]];
      results[i] = combine(step, operands.all(), bindings, binders);
    }
    if (!results[i]) return {};
  }
  return std::move(results.all().back());
}

std::vector<Term> Builder::splice(const Step& step, std::span<const Term> results,
                                  std::span<const Binding> bindings) const {
  std::size_t count = 0;
  for (const std::uint32_t index : step.operands) {
    count += steps_[index].action == Step::Action::run ? bindings[steps_[index].slot].run.size() : 1;
  }
  if (count > most_children) {
    if (Context* context = Context::current()) {
      context->stop(StopReason::size,
                    "a node would have more than " + std::to_string(most_children) + " children");
    }
    throw GaveUp();
  }
  std::vector<Term> operands;
  operands.reserve(count);
  for (const std::uint32_t index : step.operands) {
    const Step& operand = steps_[index];
    if (operand.action != Step::Action::run) {
      operands.push_back(results[index]);
      continue;
    }
    for (const Term& element : bindings[operand.slot].run) {
      operands.push_back(term::shift(element, operand.depth));
    }
  }
  return operands;
}

Term Builder::combine(const Step& step, std::span<Term> operands, std::span<const Binding> bindings,
                      std::span<const Term* const> binders) {
  switch (step.action) {
    case Step::Action::variable:
      return place(bindings[step.slot].value, operands, step.depth);
    case Step::Action::call:
      // A run may have changed the number of arguments.
      if (operands.size() < step.function->min_arity || operands.size() > step.function->max_arity) return {};
      return step.function->call(operands).value_or(Term());
    case Step::Action::node:
      break;
    default:
      return step.source;
  }
  if (!step.inherits) return step.source.rebuild(operands);
  const Term& original = *binders[step.slot];
  if (step.source.is(term::Kind::let)) {
    return Term::let(original.symbol(), std::move(operands[0]), std::move(operands[1]));
  }
  const Term& written_type = step.source.parameter_type();
  return Term::lambda(original.symbol(), std::move(operands[0]),
                      written_type ? written_type : original.parameter_type());
}

}  // namespace hoist::pack::matching
