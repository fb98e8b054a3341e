// Strategies over a graph. One that fails has left the graph as it was.

#include "hoist/graph/pass.hpp"

#include <algorithm>
#include <deque>
#include <unordered_set>

#include "loop_watch.hpp"
#include "saturator.hpp"

namespace hoist::graph {
namespace {

bool is_success(Status status) { return status == Status::changed || status == Status::unchanged; }

class Driver {
 public:
  Driver(const Pass::Compiled& pass, Ir& ir, Context& context)
      : pass_(pass),
        ir_(ir),
        context_(context),
        editor_(ir),
        rewriter_(editor_, pass.vocabulary(), context),
        saturator_(editor_, rewriter_, pass.vocabulary(), context) {}

  /// `focus` is null for the whole graph.
  Status run(const Action& action, Value& focus) {
    if (action.rules || action.native != nullptr) return rewriter_.apply(action, focus);
    if (!context_.check_stack()) return Status::stopped;
    return action.needs_undo ? undoing(
                                   focus, [&] { return dispatch(action, focus); }, false)
                             : dispatch(action, focus);
  }

 private:
  using Operation = pack::Operation;

  struct Visit {
    Op op;
    std::uint64_t time;
  };

  /// Takes back what `body` did if it fails, or `always`.
  template <class Body>
  Status undoing(Value& focus, const Body& body, bool always) {
    Editor::Transaction transaction(editor_);
    const Value before = focus;
    const std::uint64_t mark = context_.mark();
    const Status status = body();
    if (status == Status::failed || (always && status != Status::stopped)) {
      transaction.undo();
      context_.undo(mark);
      focus = before;
    }
    return status;
  }

  template <class Body>
  Status probe(Value& focus, const Body& body) {
    const Status status = undoing(focus, body, true);
    return is_success(status) ? Status::unchanged : status;
  }

  Status dispatch(const Action& action, Value& focus) {
    const auto operand = [&](std::size_t index = 0) { return run(*action.operands[index], focus); };
    const auto or_unchanged = [](Status status) {
      return status == Status::failed ? Status::unchanged : status;
    };
    switch (action.operation) {
      case Operation::id:
        return Status::unchanged;
      case Operation::named: {
        NamedSection section(context_, action.name);
        const Status status = operand();
        section.leave(status);
        return status;
      }
      case Operation::call:
        return context_.spend() ? run(pass_.target(action), focus) : Status::stopped;
      case Operation::sequence:
        return each_in_turn(action.operands.size(), operand);
      case Operation::repeat_n:
        return each_in_turn(static_cast<std::size_t>(action.plan->terms.front().as_integer()),
                            [&](std::size_t /*round*/) { return operand(); });
      case Operation::choice:
        for (const Action* branch : action.operands) {
          if (const Status status = run(*branch, focus); status != Status::failed) return status;
        }
        return Status::failed;
      case Operation::try_:
        return or_unchanged(operand());
      case Operation::repeat:
        return repeat(operand);
      case Operation::probe:
        return probe(focus, operand);
      case Operation::not_: {
        const Status status = probe(focus, operand);
        return status == Status::unchanged ? Status::failed : or_unchanged(status);
      }
      case Operation::if_then_else: {
        const Status status = probe(focus, operand);
        return status == Status::stopped ? status : operand(status == Status::failed ? 2 : 1);
      }
      case Operation::norm:
        return greedy(*action.operands.front());
      case Operation::contains:
        return probe(focus, [&] { return one_pass(Operation::topdown, *action.operands.front()); });
      case Operation::try_all:
        return or_unchanged(one_pass(Operation::somebu, *action.operands.front()));
      case Operation::saturate:
      case Operation::reach:
        return action.is_on_graph ? saturate_all(action) : saturator_.apply(action, focus);
      case Operation::fail:
        return Status::failed;
      default:
        return one_pass(action.operation, *action.operands.front());
    }
  }

  template <class Part>
  Status each_in_turn(std::size_t count, const Part& part) {
    Status whole = Status::unchanged;
    for (std::size_t index = 0; index < count; ++index) {
      const Status status = context_.poll() ? part(index) : Status::stopped;
      if (!is_success(status)) return status;
      whole = std::max(whole, status);
    }
    return whole;
  }

  template <class Round>
  Status repeat(const Round& round) {
    LoopWatch watch(editor_, size());
    for (Status whole = Status::unchanged;; whole = Status::changed) {
      const Status status = watch.allows_more(context_) ? round() : Status::stopped;
      if (status != Status::changed) return status == Status::stopped ? status : whole;
    }
  }

  /// The number of operations when it was first asked for.
  std::size_t size() {
    if (size_ == 0) size_ = editor_.operations().size();
    return size_;
  }

  std::vector<Op> start_sweep() {
    editor_.forget_erasures();
    std::vector<Op> operations = editor_.operations();
    if (size_ == 0) size_ = operations.size();
    return operations;
  }

  /// `s` at each value that is in use as the pass begins and still is when its turn comes.
  Status one_pass(Operation traversal, const Action& strategy) {
    const bool is_once = traversal == Operation::topdown || traversal == Operation::bottomup;
    const bool needs_all = traversal == Operation::alltd || traversal == Operation::allbu;
    std::vector<Op> operations = start_sweep();
    if (traversal == Operation::topdown || traversal == Operation::alltd || traversal == Operation::sometd)
      std::ranges::reverse(operations);
    const std::uint64_t start = editor_.now();
    Status whole = needs_all ? Status::unchanged : Status::failed;
    for (const Op op : operations) {
      for (std::size_t i = 0; !editor_.was_erased_since(op, start) && i < ir_.result_count(op); ++i) {
        Value value = ir_.result(op, i);
        if (editor_.count_uses(value, 1) == 0) continue;
        const Status status = context_.poll() ? run(strategy, value) : Status::stopped;
        if (status == Status::stopped || (is_success(status) ? is_once : needs_all)) return status;
        if (is_success(status) && whole != Status::changed) whole = status;
      }
    }
    return whole;
  }

  /// Each largest region of pure operations in turn, users first.
  Status saturate_all(const Action& action) {
    std::vector<Op> operations = start_sweep();
    std::ranges::reverse(operations);
    const std::uint64_t start = editor_.now();
    std::unordered_set<Op> covered;
    Status whole = action.can_fail ? Status::failed : Status::unchanged;
    for (const Op op : operations) {
      if (editor_.was_erased_since(op, start) || covered.contains(op) || ir_.result_count(op) != 1) continue;
      Value value = ir_.result(op, 0);
      if (editor_.count_uses(value, 1) == 0) continue;
      const Status status = context_.poll() ? saturator_.apply(action, value) : Status::stopped;
      if (status == Status::stopped) return status;
      if (status == Status::failed) continue;
      covered.insert(saturator_.covered().begin(), saturator_.covered().end());
      if (whole != Status::changed) whole = status;
    }
    return whole;
  }

  /// Sweeps the graph until a sweep changes nothing. The worklist makes the second sweep the last, unless a
  /// pattern or an analysis sees a change from further off than its users.
  Status greedy(const Action& strategy) {
    std::vector<Visit> next;  // a stack
    std::deque<Visit> later;
    bool is_sweeping = false;
    const hoist::detail::Override<std::function<void()>> listening(rewriter_.after_step, [&] {
      const Editor::Edits& edits = editor_.edits();
      // What a step has made comes first, operands before their users, so that users meet normal forms.
      for (auto op = edits.created.rbegin(); op != edits.created.rend(); ++op)
        next.push_back({*op, edits.time});
      // These have another operand. A sweep has yet to come to them, unless they are phis.
      for (const Op op : edits.modified) {
        if (!is_sweeping || (!editor_.was_erased_since(op, edits.time) && ir_.is_phi(op)))
          later.push_back({op, edits.time});
      }
      // A rule may have been waiting for an operand to lose its other uses.
      for (const Op op : edits.last_users) later.push_back({op, edits.time});
    });
    const std::uint64_t first_step = editor_.steps();
    std::optional<LoopWatch> watch;
    for (std::uint64_t steps = first_step - 1; steps != editor_.steps();) {
      steps = editor_.steps();
      const std::vector<Op> operations = start_sweep();
      if (!watch) watch.emplace(editor_, size_);
      const std::uint64_t start = editor_.now();
      for (std::size_t swept = 0; !next.empty() || swept < operations.size() || !later.empty();) {
        Visit visit;
        if (!next.empty()) {
          visit = next.back();
          next.pop_back();
        } else if (swept < operations.size()) {
          visit = {operations[swept++], start};
          is_sweeping = true;
        } else {
          visit = later.front();
          later.pop_front();
          is_sweeping = false;
        }
        if (!editor_.was_erased_since(visit.op, visit.time)) rewrite_or_erase(visit.op, strategy);
        if (!context_.poll() || !watch->allows_more(context_)) return Status::stopped;
      }
    }
    return editor_.steps() != first_step ? Status::changed : Status::unchanged;
  }

  void rewrite_or_erase(Op op, const Action& strategy) {
    if (ir_.is_phi(op)) {
      if (const std::vector<Op> cycle = editor_.dead_cycle_through(op); !cycle.empty())
        return rewriter_.erase_dead(cycle);
    }
    bool is_used = false;
    for (std::size_t i = 0, count = ir_.result_count(op); i < count; ++i) {
      Value value = ir_.result(op, i);
      if (editor_.count_uses(value, 1) == 0) continue;
      is_used = true;
      const Status status = run(strategy, value);
      if (status == Status::changed || status == Status::stopped) return;
    }
    if (!is_used && ir_.effects(op) != Effects::writes) rewriter_.erase_dead({&op, 1});
  }

  const Pass::Compiled& pass_;
  Ir& ir_;
  Context& context_;
  Editor editor_;
  Rewriter rewriter_;
  Saturator saturator_;
  std::size_t size_ = 0;
};

/// Gives the driver a run of its own, with limits and observers.
struct WholeGraph : StrategyBase<WholeGraph, Change> {
  const Pass::Compiled* pass;

  Outcome<Change> apply(const Change& input, Context& context) const {
    Value whole;
    const Status status = Driver(*pass, *input.ir, context).run(pass->root(), whole);
    return status == Status::changed ? Outcome<Change>(Change(input)) : Outcome<Change>(status);
  }
  [[nodiscard]] static Properties properties() { return {false, false, unbounded}; }
  void describe(Description& out) const { out << pass->root().plan->text; }
};

}  // namespace

Pass::Pass(const pack::Library& library, std::string_view expression)
    : compiled_(std::make_shared<const Compiled>(library, expression, true)) {}

std::vector<term::Symbol> Pass::operations() const { return compiled_->vocabulary().operations(); }

RewriteResult<Change> Pass::run(Ir& ir, const RunOptions& options) const {
  compiled_->vocabulary().check(ir);
  return hoist::run(WholeGraph{{}, compiled_.get()}, Change{&ir}, options);
}

}  // namespace hoist::graph
