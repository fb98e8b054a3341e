#include "hoist/match/detail/builder.hpp"

#include <algorithm>
#include <unordered_map>

namespace hoist::pack::matching {
namespace {

class BuilderCompiler {
 public:
  BuilderCompiler(const Rule& rule, Variables& variables, const support::Place& place, Pattern* left)
      : rule_(rule), variables_(variables), place_(place), steps_(builder_.steps) {
    builder_.is_right_side = left != nullptr;
    if (left != nullptr) note_parts_of(*left);
  }

  Builder compile(const Term& source) {
    if (source.is(term::Kind::meta_run)) refuse_run(source, place_of(source));
    open(source, 0, false);
    while (!frames_.empty()) {
      Frame& frame = frames_.back();
      const Step& step = frame.step;
      const std::size_t next = frame.children_done;
      if (next == step.source.arity()) {
        close();
        continue;
      }
      const Term& child = step.source[next];
      if (child.is(term::Kind::meta_run) && !takes_run(step.source, next)) refuse_run(child, place_of(child));
      if (step.source.binds(next)) binder_frames_.push_back(frames_.size() - 1);
      open(child, step.depth + (step.source.binds(next) ? 1 : 0), frame.quoted || is_strategy(step.function));
    }
    std::uint32_t height = 0;
    for (const Step& step : steps_) {
      height += (step.action == Action::run ? 0 : 1) - step.count;
      builder_.stack_height = std::max(builder_.stack_height, height);
    }
    steps_.shrink_to_fit();
    return std::move(builder_);
  }

 private:
  using Step = Builder::Step;
  using Action = Builder::Action;

  /// A rule's own terms are counted atomically, so a right side makes its small constants anew.
  static constexpr std::uint32_t largest_made_anew = 32;

  struct Frame {
    Step step;
    /// How many steps there were before it.
    std::size_t first = 0;
    /// It lies in the argument of a strategy, where only other strategies are called.
    bool quoted = false;
    bool is_constant = true;
    std::size_t children_done = 0;
  };

  struct Built {
    std::size_t step;
    bool quoted;
  };

  static bool is_strategy(const Function* function) { return function != nullptr && function->innermost_of; }

  [[nodiscard]] support::Place place_of(const Term& part) const { return rule_.place_of(part, place_); }

  void note_parts_of(Pattern& pattern) {
    if (pattern.form != Pattern::Form::node || pattern.is_binder()) return;
    for (Pattern& child : pattern.children) {
      if (child.source.is(term::Kind::call)) matched_.emplace(child.source, &child);
      note_parts_of(child);
    }
  }

  void open(const Term& source, std::uint32_t depth, bool quoted) {
    if (source.parameter_type()) check_parameter_type(source, place_of(source.parameter_type()));
    if (source.is(term::Kind::meta)) name_binders(source, depth);
    const auto [first, last] = built_.equal_range(source);
    for (auto entry = first; entry != last; ++entry) {
      Step& twin = steps_[entry->second.step];
      if (twin.depth != depth || entry->second.quoted != quoted) continue;
      if (twin.save == no_slot) twin.save = builder_.saved_count++;
      return deliver({.action = Action::saved, .slot = twin.save, .source = source}, false);
    }
    const Function* function = builder_.is_right_side ? nullptr : rule_.function_of(source);
    if (quoted && !is_strategy(function)) function = nullptr;
    frames_.push_back({{.depth = depth, .source = source, .function = function}, steps_.size(), quoted});
  }

  /// In `fun y => ?b[y]`, `y` takes the place of the variable that `?b` was matched under.
  void name_binders(const Term& use, std::uint32_t depth) {
    const Variable& variable = variables_[variables_.find(use, place_of(use))];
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
    step.action = action_of(frame);
    const bool is_variable = step.source.is(term::Kind::meta) || step.source.is(term::Kind::meta_run);
    const bool is_constant = frame.is_constant && !is_variable && step.function == nullptr;
    if (is_variable) {
      step.slot = variables_.find(step.source, place_of(step.source));
      variables_[step.slot].is_read |= !builder_.is_right_side;
    } else if (step.action == Action::constant) {
      steps_.resize(frame.first);
      step.count = 0;
    } else if (step.action == Action::symbol) {
      step.symbol = step.source.symbol();
      step.slot = slot_of_twin_on_left(step.source);
    }
    impure_ = impure_ || (step.function != nullptr && !step.function->pure);
    if (!is_constant && !impure_ && step.action != Action::variable && step.action != Action::run)
      built_.emplace(step.source, Built{steps_.size(), frame.quoted});
    deliver(std::move(step), is_constant);
  }

  [[nodiscard]] Action action_of(const Frame& frame) const {
    const Step& step = frame.step;
    const Term& source = step.source;
    if (source.is(term::Kind::meta_run)) return Action::run;
    if (source.is(term::Kind::meta))
      return step.depth == 0 && source.arity() == 0 ? Action::variable : Action::placed;
    if (step.function != nullptr) return Action::function;
    const bool is_anew = builder_.is_right_side && source.size() <= largest_made_anew;
    if (!source.has_attributes() && (is_anew || !frame.is_constant)) {
      if (source.is(term::Kind::integer)) return Action::integer;
      if (source.is(term::Kind::call) && step.runs.empty()) return Action::symbol;
    }
    return frame.is_constant ? Action::constant : Action::node;
  }

  std::uint32_t slot_of_twin_on_left(const Term& source) {
    const auto found = matched_.find(source);
    if (found == matched_.end()) return no_slot;
    if (found->second->twin == no_slot) found->second->twin = variables_.declare_unnamed();
    return found->second->twin;
  }

  void deliver(Step step, bool is_constant) {
    builder_.has_runs = builder_.has_runs || step.action == Action::run;
    if (!frames_.empty()) {
      Frame& parent = frames_.back();
      if (parent.step.source.binds(parent.children_done++)) binder_frames_.pop_back();
      parent.is_constant = parent.is_constant && is_constant;
      if (step.action == Action::run) {
        parent.step.runs.push_back(step.slot);
      } else {
        ++parent.step.count;
      }
    }
    steps_.push_back(std::move(step));
  }

  const Rule& rule_;
  Variables& variables_;
  const support::Place& place_;
  Builder builder_;
  std::vector<Step>& steps_;
  std::vector<Frame> frames_;
  std::vector<std::size_t> binder_frames_;
  std::unordered_multimap<Term, Built> built_;
  std::unordered_map<Term, Pattern*> matched_;
  /// Two calls of an impure function, and the terms around them, stay two.
  bool impure_ = false;
};

}  // namespace

Builder Builder::of_condition(const Rule& rule, const Term& source, Variables& variables,
                              const support::Place& place) {
  return BuilderCompiler(rule, variables, place, nullptr).compile(source);
}

Builder Builder::of_right_side(const Rule& rule, Pattern& left, Variables& variables) {
  return BuilderCompiler(rule, variables, rule.place, &left).compile(rule.right);
}

}  // namespace hoist::pack::matching
