#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "hoist/core/detail/cycle_finder.hpp"
#include "hoist/core/detail/frame_stack.hpp"
#include "hoist/core/detail/memo.hpp"
#include "hoist/core/protocol.hpp"

namespace hoist::detail {

inline constexpr std::int64_t first_credit = 1024;
inline constexpr std::int64_t credit_for_new_work = 8;

/// `repeat(topdown(s))` for an `s` that does not read the context, without going back to the root.
///
/// `s` has failed on all that lies to the left of the current node, and on its ancestors. A step leaves the
/// former as it is, so only the ancestors whose patterns reach down to the step are tried again.
///
/// The steps in a shared subterm are made again where an ancestor could see them. That alone is exponential,
/// so it is paid for out of a credit that first visits earn. Without credit, they are seen as one step.
template <class P>
class Normaliser {
 public:
  template <class S>
  Normaliser(const S& strategy, bool pure, Context& context)
      : strategy_(strategy),
        subject_(&strategy),
        depth_at_([](const void* subject, const P& node) {
          return hoist::depth_at(*static_cast<const S*>(subject), node);
        }),
        context_(context),
        traversal_(traversal_of<P>(context)),
        memo_(context, pure),
        stack_(context, context.observed() || strategy.properties().reads_context),
        cycles_(pure),
        is_finished_(pure),
        depths_may_grow_(strategy.properties().depth == unbounded) {}

  /// After `run`: whether another could find nothing to do.
  [[nodiscard]] bool is_finished() const { return is_finished_; }

  [[gnu::noinline]] Outcome<P> run(const P& root) {
    if (!stack_.make_room()) return Status::stopped;
    stack_.push(root);
    Status status = settle(strategy_.apply(root, context_));
    while (status != Status::stopped) {
      // `repeat` ends at a success without change: what remains is to rebuild the open nodes.
      const bool ending = status == Status::unchanged;
      if (!ending && stack_.top().index < stack_.top().arity) {
        status = visit_child();
        continue;
      }
      Outcome<P> outcome = close(!ending);
      is_finished_ = is_finished_ || ending;
      if (stack_.empty()) return outcome;
      leave_child(std::move(outcome));
    }
    return Status::stopped;
  }

 private:
  static constexpr std::size_t nowhere = ~std::size_t{0};

  struct Frame : OpenNode<P> {
    explicit Frame(P opened) : OpenNode<P>{std::move(opened)} {}

    std::optional<P> key;  // the node as it came, if it is shared and has been replaced
    typename Memo<P>::Ticket ticket;
    std::size_t horizon = 0;  // a step at a lesser level than this can make `s` succeed here or above
    std::size_t shallowest_step = nowhere;
    bool shared = false;
    bool replaced = false;
    bool again = false;     // in the result of a step, where normal forms come by a second time
    bool repeated = false;  // in a shared subterm whose result is known
  };

  /// Tries `s` on the top frame's current child, and opens it if need be. The status is as for `settle`.
  Status visit_child() {
    if (!stack_.make_room()) return Status::stopped;
    const std::size_t level = stack_.size();
    stack_.move_to(level);
    Frame& parent = stack_.top();
    const P& child = traversal_.child(parent.node, parent.index);
    account(parent);
    const bool shared = memo_.may_recur(child);
    const auto* entry = shared ? memo_.find(child) : nullptr;
    if (entry != nullptr && fits_here(*entry)) {
      if (entry->result) lower(parent.shallowest_step, level + entry->shallowest_step);
      leave_child(memo_.reuse(*entry, child));
      return Status::failed;
    }
    const auto ticket = memo_.begin();
    const bool repeated = entry != nullptr || parent.repeated;
    Outcome<P> outcome =
        entry != nullptr && credit_ <= 0 ? memo_.reuse(*entry, child) : strategy_.apply(child, context_);
    if (outcome.failed() && traversal_.arity(child) == 0) {
      leave_child(Status::unchanged);
      return Status::failed;
    }
    Frame& frame = stack_.push(child);
    frame.ticket = ticket;
    frame.shared = shared;
    frame.again = parent.again;
    frame.repeated = repeated;
    return settle(std::move(outcome));
  }

  void account(const Frame& frame) { credit_ += frame.repeated ? -1 : credit_for_new_work; }

  /// An earlier result may stand for its steps only if no ancestor would have seen them.
  bool fits_here(const typename Memo<P>::Entry& entry) {
    if (!entry.result) return true;
    if (entry.shallowest_step == 0 && reshapes(stack_.top(), *entry.result)) return false;
    return stack_.top().horizon <= stack_.size() + entry.shallowest_step;
  }

  void leave_child(Outcome<P> outcome) {
    stack_.move_to(stack_.size() - 1);
    if (outcome.changed()) stack_.set_child(std::move(*outcome));
    ++stack_.top().index;
  }

  /// Takes the outcome of `s` on the top node, and makes all the steps that follow there and above.
  /// `failed`: `s` now fails on every open node. `unchanged`: it has succeeded without change.
  Status settle(Outcome<P> outcome) {
    while (outcome.changed()) {
      account(stack_.top());
      replace(std::move(*outcome));
      if (!cycles_.advance(context_, stack_.top().node, stack_.size() - 1)) return Status::stopped;
      outcome = retry_ancestors();
      if (outcome.failed()) outcome = retry_top();
    }
    if (outcome.failed()) set_horizon(stack_.size() - 1, stack_.top().node);
    return outcome.status();
  }

  Outcome<P> retry_top() {
    const std::size_t size = stack_.size();
    const bool watched = size > 1 && stack_[size - 2].horizon > size;
    const P& node = stack_.top().node;
    const Override<const void*> unwatched(state_of(context_).unwatched,
                                          watched ? nullptr : std::addressof(node));
    return strategy_.apply(node, context_);
  }

  /// `s` has failed on `node`, which is the open node at this level as it is by now.
  void set_horizon(std::size_t level, const P& node) {
    Frame& frame = stack_[level];
    frame.horizon = level > 0 ? stack_[level - 1].horizon : 0;
    if (frame.arity == 0 || frame.horizon == nowhere) return;
    const Depth depth = depth_at_(subject_, node);
    const std::size_t own = depth == unbounded ? nowhere : level + depth;
    if (own > frame.horizon) frame.horizon = own;
  }

  void replace(P node) {
    while (stack_.size() > 1 && reshapes(stack_[stack_.size() - 2], node)) {
      node = stack_.preview(stack_.size() - 2, std::move(node));
      cut_back_to(stack_.size() - 2);
    }
    Frame& frame = stack_.top();
    if (frame.shared && !frame.replaced) frame.key.emplace(std::move(frame.node));
    stack_.restart(std::move(node));
    frame.replaced = true;
    frame.again = true;
    frame.shallowest_step = stack_.size() - 1;
  }

  bool reshapes([[maybe_unused]] const Frame& frame, [[maybe_unused]] const P& child) {
    if constexpr (requires { traversal_.may_reshape(frame.node, frame.index, child); }) {
      return traversal_.may_reshape(frame.node, frame.index, child);
    } else if constexpr (requires { traversal_.may_reshape(frame.node, frame.index); }) {
      return traversal_.may_reshape(frame.node, frame.index);
    } else {
      return false;
    }
  }

  /// Tries `s` on the ancestors that can see the top node, outermost first. One that changes becomes the top.
  Outcome<P> retry_ancestors() {
    const std::size_t level = stack_.size() - 1;
    std::size_t outermost = level;
    for (; outermost > 0 && stack_[outermost - 1].horizon > level; --outermost) {
      previews_.push_back(
          stack_.preview(outermost - 1, previews_.empty() ? stack_.top().node : previews_.back()));
    }
    for (; !previews_.empty(); ++outermost, previews_.pop_back()) {
      stack_.move_to(outermost);
      Outcome<P> outcome = strategy_.apply(previews_.back(), context_);
      if (outcome.failed()) {
        if (depths_may_grow_ && stack_[outermost].horizon != nowhere)
          set_horizon(outermost, previews_.back());
        continue;
      }
      previews_.clear();
      if (outcome.changed()) cut_back_to(outermost);
      return outcome;
    }
    stack_.move_to(level);
    return Status::failed;
  }

  void cut_back_to(std::size_t level) {
    stack_.move_to(level);
    while (stack_.size() > level + 1) stack_.pop();
  }

  /// Pops the top frame. If it is `normal`, `s` fails everywhere in it.
  Outcome<P> close(bool normal) {
    const std::size_t level = stack_.size() - 1;
    stack_.move_to(level);
    Frame& frame = stack_.top();
    Outcome<P> outcome = stack_.has_new_children() ? Outcome<P>(stack_.rebuild())
                         : frame.replaced          ? Outcome<P>(std::move(frame.node))
                                                   : Outcome<P>(Status::unchanged);
    if (normal && level > 0 && (frame.shared || (frame.again && !outcome.changed() && memo_.enabled()))) {
      remember(frame, level, outcome);
    }
    if (level > 0) lower(stack_[level - 1].shallowest_step, frame.shallowest_step);
    stack_.pop();
    cycles_.leave(level);
    return outcome;
  }

  void remember(const Frame& frame, std::size_t level, Outcome<P>& outcome) {
    const P& key = frame.key ? *frame.key : frame.node;
    if (auto* added = memo_.finish(frame.ticket, key, outcome, frame.again)) {
      added->shallowest_step = frame.shallowest_step - level;
    } else if (const auto* earlier = outcome.changed() ? memo_.find(key) : nullptr) {
      // The steps had to be made again for an ancestor to see, but the result stays shared.
      if (earlier->result) outcome = Outcome<P>(P(*earlier->result));
    }
  }

  static void lower(std::size_t& bound, std::size_t value) {
    if (value < bound) bound = value;
  }

  StrategyRef<P> strategy_;
  const void* subject_;
  Depth (*depth_at_)(const void*, const P&);
  Context& context_;
  Traversal<P>& traversal_;
  Memo<P> memo_;
  FrameStack<P, Frame> stack_;
  CycleFinder<P> cycles_;
  std::int64_t credit_ = first_credit;
  bool is_finished_;
  bool depths_may_grow_;
  std::vector<P> previews_;  // ancestors as they are by now, innermost first
};

}  // namespace hoist::detail
