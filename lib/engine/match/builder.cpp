#include "hoist/match/detail/builder.hpp"

#include <algorithm>
#include <unordered_map>

#include "hoist/match/clauses.hpp"
#include "hoist/support/diagnostic.hpp"
#include "hoist/support/nearest_name.hpp"

namespace hoist::pack::matching {
namespace {

/// Where a part stands, which decides what a call there means.
enum class Setting : std::uint8_t {
  /// A rule's right side: nothing is called.
  program,
  /// An attribute's value: nothing is called.
  data,
  /// A clause's right side: the pack's functions are called.
  clause,
  /// The argument of a strategy: only other strategies are called.
  quoted,
  /// Functions and strategies are called.
  condition,
  /// `$( )`: every call must be known.
  computed,
};

class BuilderCompiler {
 public:
  BuilderCompiler(const Rule& rule, Variables& variables, const support::Place& place)
      : rule_(rule), variables_(variables), place_(place), steps_(builder_.steps) {}

  void note_parts_of(Pattern& pattern) {
    if (pattern.form != Pattern::Form::node || pattern.is_binder()) return;
    for (Pattern& child : pattern.children) {
      if (child.source.is(term::Kind::call)) matched_.emplace(child.source, &child);
      note_parts_of(child);
    }
  }

  Builder compile(const Term& source, Setting setting, std::uint32_t depth = 0) {
    if (source.is(term::Kind::meta_run)) refuse_run(source, place_of(source));
    depth_outside_ = depth;
    open(source, depth, setting);
    while (!frames_.empty()) {
      Frame& frame = frames_.back();
      if (frame.done == frame.operands.size()) {
        close();
        continue;
      }
      const Operand operand = frame.operands[frame.done];
      if (operand.is_under_binder) binder_frames_.push_back(frames_.size() - 1);
      open(operand.source, frame.step.depth + (operand.is_under_binder ? 1 : 0), operand.setting);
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
  /// Branches are compiled and run by recursion.
  static constexpr std::size_t deepest_branch = 200;

  struct Operand {
    Term source;
    Setting setting;
    bool is_under_binder = false;
  };

  struct Frame {
    Step step;
    Setting setting;
    /// How many steps there were before it.
    std::size_t first = 0;
    std::vector<Operand> operands = {};
    std::size_t done = 0;
    bool is_constant = true;
  };

  struct Built {
    std::size_t step;
    Setting setting;
  };

  static bool is_strategy(const Function* function) {
    return function != nullptr && (function->innermost_of || function->is_curried);
  }
  static bool is_variable(const Term& part) {
    return part.is(term::Kind::meta) || part.is(term::Kind::meta_run);
  }

  [[nodiscard]] support::Place place_of(const Term& part) const { return rule_.place_of(part, place_); }

  void open(const Term& source, std::uint32_t depth, Setting setting) {
    if (source.is(term::Kind::meta)) name_binders(source, depth);
    const auto [first, last] = built_.equal_range(source);
    for (auto entry = first; entry != last; ++entry) {
      Step& twin = steps_[entry->second.step];
      if (twin.depth != depth || entry->second.setting != setting) continue;
      if (twin.save == no_slot) twin.save = builder_.saved_count++;
      return deliver({.action = Action::saved, .slot = twin.save, .source = source}, false);
    }
    Frame frame{
        {.action = Action::node, .in_program = setting == Setting::program, .depth = depth, .source = source},
        setting,
        steps_.size()};
    const auto is_open = [](const Term& attribute) { return !is_ground(attribute); };
    const bool is_value = is_variable(source) || source.is(term::Kind::form);
    if ((source.has_attributes() && (is_value || std::ranges::any_of(source.attributes(), is_open))) ||
        (source.parameter_type() && is_open(source.parameter_type()))) {
      plan_attributed(frame, is_value);
    } else if (source.is(term::Kind::form)) {
      plan_computed(frame);
    } else {
      plan_call(frame);
    }
    frames_.push_back(std::move(frame));
  }

  void add_children(Frame& frame, const Term& parent, Setting setting, std::size_t first = 0) const {
    for (std::size_t i = first; i < parent.arity(); ++i) {
      if (parent[i].is(term::Kind::meta_run) && (!takes_run(parent, i) || frame.step.operation != nullptr))
        refuse_run(parent[i], place_of(parent[i]));
      frame.operands.push_back({parent[i], setting, parent.binds(i)});
    }
  }

  void plan_attributed(Frame& frame, bool is_value) const {
    const Term& source = frame.step.source;
    frame.step.action = Action::attributed;
    if (source.is(term::Kind::meta_run)) refuse_run(source, place_of(source));
    if (is_value) {
      frame.operands.push_back({source.with_attributes({}), frame.setting});
    } else {
      add_children(frame, source, frame.setting);
    }
    const Setting inside =
        frame.setting == Setting::program || frame.setting == Setting::quoted ? Setting::data : frame.setting;
    for (const Term& attribute : source.attributes()) frame.operands.push_back({attribute[0], inside});
    if (source.parameter_type()) frame.operands.push_back({source.parameter_type(), Setting::data});
  }

  void plan_computed(Frame& frame) const {
    const Term& source = frame.step.source;
    if (!source.is(term::Form::computed)) {
      throw support::InputError(place_of(source), "this can stand only in a pattern",
                                source.is(term::Form::either) ? "" : "write the variable alone here");
    }
    frame.step.action = Action::settled;
    add_children(frame, source, Setting::computed);
  }

  void plan_call(Frame& frame) {
    Step& step = frame.step;
    const Term& source = step.source;
    const bool is_computed = frame.setting == Setting::computed;
    const Function* function = function_in(frame.setting, source);
    const bool is_own = function != nullptr && function->clauses != nullptr;
    if (is_computed && !is_own && source.is(term::Kind::call) && source.arity() != 0) {
      if (plan_branches(step)) return;
      step.operation = find_exact_operation(source.symbol());
      if (step.operation != nullptr && step.operation->arity == source.arity()) {
        step.action = Action::operation;
        step.symbol = source.symbol();
        return add_children(frame, source, Setting::computed);
      }
    }
    if (function == nullptr) {
      if (is_computed && source.arity() != 0 && (source.is(term::Kind::call) || source.is(term::Kind::apply)))
        refuse_unknown(source);
      return add_children(frame, source, frame.setting);
    }
    step.action = Action::function;
    step.function = function;
    if (function->is_curried) add_children(frame, source[0], Setting::data);
    // These take a piece of a program, which is not to be worked out.
    const bool takes_term =
        is_computed &&
        (function->on_subject || (is_own ? function->clauses->is_analysis() : !function->only_computed));
    const Setting inside = is_strategy(function) ? Setting::quoted
                           : takes_term          ? Setting::condition
                                                 : frame.setting;
    add_children(frame, source, inside, function->is_curried ? 1 : 0);
    step.is_built = !frame.operands.empty() && !frame.operands.back().source.is(term::Kind::meta);
  }

  [[nodiscard]] const Function* function_in(Setting setting, const Term& source) const {
    if (setting == Setting::program || setting == Setting::data) return nullptr;
    if (setting == Setting::computed) return rule_.computed_function_of(source);
    const Function* function = rule_.function_of(source);
    if (function == nullptr || setting == Setting::condition) return function;
    return (setting == Setting::clause ? function->clauses != nullptr : is_strategy(function)) ? function
                                                                                               : nullptr;
  }

  bool plan_branches(Step& step) {
    const std::string_view name = step.source.name();
    if (step.source.arity() != (name == "if" ? 3 : 2) || (name != "if" && name != "and" && name != "or"))
      return false;
    if (nesting_ == deepest_branch) {
      throw support::InputError(
          place_of(step.source),
          "`if`, `&&` and `||` nest more than " + std::to_string(deepest_branch) + " deep here",
          "move a part to a function");
    }
    step.action = name == "if"    ? Action::conditional
                  : name == "and" ? Action::conjunction
                                  : Action::disjunction;
    for (const Term& branch : step.source.children()) {
      BuilderCompiler inner(rule_, variables_, place_);
      inner.nesting_ = nesting_ + 1;
      step.branches.push_back(inner.compile(branch, Setting::computed, step.depth));
      impure_ = impure_ || inner.impure_;
    }
    return true;
  }

  [[noreturn]] void refuse_unknown(const Term& call) const {
    const Term& head = call.is(term::Kind::apply) ? call[0] : call;
    const std::string name(head.name());
    std::vector<std::string> known{"if"};
    for (const ExactOperation& operation : exact_operations()) known.emplace_back(operation.name);
    for (const auto& function : rule_.functions) known.emplace_back(function->name.name());
    if (std::ranges::count(known, name) != 0) {
      throw support::InputError(place_of(call), "'" + name + "' does not take " +
                                                    std::to_string(call.arity()) +
                                                    (call.arity() == 1 ? " argument" : " arguments"));
    }
    const std::string nearest = support::did_you_mean(name, known);
    throw support::InputError(place_of(call), "unknown function '" + name + "'",
                              nearest.empty() ? "to build a term, write it outside `$( )`" : nearest);
  }

  /// In `fun y => ?b[y]`, `y` takes the place of the variable that `?b` was matched under.
  void name_binders(const Term& use, std::uint32_t depth) {
    const Variable& variable = variables_[variables_.find(use, place_of(use))];
    for (std::size_t i = 0; i < use.arity(); ++i) {
      if (!use[i].is(term::Kind::variable) || use[i].index() >= depth - depth_outside_) continue;
      Step& binder = frames_[binder_frames_[depth - depth_outside_ - 1 - use[i].index()]].step;
      binder.inherits = true;
      binder.slot = variable.binders[i];
    }
  }

  void close() {
    Frame frame = std::move(frames_.back());
    frames_.pop_back();
    Step& step = frame.step;
    const bool is_plain = step.action == Action::node;
    // Only what a variable holds can be arithmetic that is not worked out yet.
    if (step.action == Action::settled && !step.source[0].is(term::Kind::meta)) {
      builder_.may_fail = true;
      return count_in_parent(steps_.back(), false);
    }
    const bool is_constant = frame.is_constant && is_plain && !is_variable(step.source);
    builder_.may_fail = builder_.may_fail || (!is_plain && step.action != Action::attributed);
    if (is_plain) step.action = action_of_node(frame);
    if (is_plain && is_variable(step.source)) {
      step.slot = variables_.find(step.source, place_of(step.source));
      variables_[step.slot].is_read |= frame.setting != Setting::program && frame.setting != Setting::data;
    } else if (step.action == Action::constant) {
      steps_.resize(frame.first);
      step.count = 0;
    } else if (step.action == Action::symbol) {
      step.symbol = step.source.symbol();
      step.slot = slot_of_twin_on_left(step.source);
    }
    const bool is_standard =
        step.action == Action::operation || (step.function != nullptr && step.function->is_standard);
    if (const ScalarOperation* standard =
            is_standard && step.count == 2 ? find_scalar_operation(step.source.symbol()) : nullptr;
        standard != nullptr &&
        (standard->sort == ScalarOperation::Sort::comparison ||
         standard->sort == ScalarOperation::Sort::equality) &&
        step.runs.empty())
      step.compares = standard->meaning.on_integers;
    if (step.function != nullptr && is_standard && step.source.name() == "eval" && step.count == 1 &&
        step.runs.empty())
      note_operand_of_eval(steps_.back());
    impure_ = impure_ || (step.function != nullptr && !step.function->pure);
    if (!is_constant && !impure_ && step.action != Action::variable && step.action != Action::run)
      built_.emplace(step.source, Built{steps_.size(), frame.setting});
    deliver(std::move(step), is_constant);
  }

  static void note_operand_of_eval(Step& step) {
    const ScalarOperation* operation =
        step.action == Action::symbol ? find_scalar_operation(step.symbol) : nullptr;
    if (operation != nullptr && operation->arity == step.count &&
        operation->sort == ScalarOperation::Sort::arithmetic)
      step.folds = operation->in(Dialect::conditions).on_integers;
  }

  static Action action_of_node(const Frame& frame) {
    const Step& step = frame.step;
    const Term& source = step.source;
    if (source.is(term::Kind::meta_run)) return Action::run;
    if (source.is(term::Kind::meta))
      return step.depth == 0 && source.arity() == 0 ? Action::variable : Action::placed;
    const bool is_anew =
        (step.in_program && source.size() <= largest_made_anew) || source.is(term::Kind::integer);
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
    count_in_parent(steps_.emplace_back(std::move(step)), is_constant);
  }

  void count_in_parent(const Step& step, bool is_constant) {
    if (frames_.empty()) return;
    Frame& parent = frames_.back();
    if (parent.operands[parent.done++].is_under_binder) binder_frames_.pop_back();
    parent.is_constant = parent.is_constant && is_constant;
    if (step.action == Action::run) {
      parent.step.runs.push_back(step.slot);
    } else {
      ++parent.step.count;
    }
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
  /// For a branch: the binders around it, and how many branches it lies in.
  std::uint32_t depth_outside_ = 0;
  std::size_t nesting_ = 0;
  /// Two calls of an impure function, and the terms around them, stay two.
  bool impure_ = false;
};

}  // namespace

Builder Builder::of_condition(const Rule& rule, const Term& source, Variables& variables,
                              const support::Place& place) {
  return BuilderCompiler(rule, variables, place).compile(source, Setting::condition);
}

Builder Builder::of_right_side(const Rule& rule, Pattern& left, Variables& variables) {
  BuilderCompiler compiler(rule, variables, rule.place);
  compiler.note_parts_of(left);
  return compiler.compile(rule.right, rule.is_clause ? Setting::clause : Setting::program);
}

}  // namespace hoist::pack::matching
