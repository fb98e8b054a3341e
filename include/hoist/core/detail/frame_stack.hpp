#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "hoist/core/context.hpp"
#include "hoist/core/detail/children.hpp"

namespace hoist::detail {

/// A node that a traversal has opened, and the child that it is at.
template <class P>
struct OpenNode {
  P node;
  std::size_t arity = 0;
  std::size_t index = 0;
  std::size_t first_result = 0;
};

/// The stack of a traversal that does not recurse, with the new children of its nodes.
/// If `positioned`, it keeps the context's path and scope in step, also when an exception passes.
template <class P, class Frame>
class FrameStack {
 public:
  FrameStack(Context& context, bool positioned)
      : context_(context),
        traversal_(traversal_of<P>(context)),
        positioned_(positioned),
        first_level_(state_of(context).levels.size()) {}
  FrameStack(const FrameStack&) = delete;
  FrameStack& operator=(const FrameStack&) = delete;
  [[gnu::noinline]] ~FrameStack() { clear(); }

  [[nodiscard]] bool empty() const { return frames_.empty(); }
  [[nodiscard]] std::size_t size() const { return frames_.size(); }
  Frame& top() { return frames_.back(); }
  Frame& operator[](std::size_t level) { return frames_[level]; }

  /// Call before taking a reference into a frame that must survive a push. False if the run has stopped.
  [[nodiscard]] bool make_room() {
    if (frames_.size() > context_.max_depth()) [[unlikely]] {
      context_.stop(StopReason::depth, has_cycle() ? program_has_a_cycle : program_is_too_deep);
      return false;
    }
    if (frames_.size() == frames_.capacity()) grow();
    return context_.poll();
  }
  Frame& push(P node) {
    Frame& frame = frames_.emplace_back(std::move(node));
    frame.arity = traversal_.arity(frame.node);
    frame.first_result = results_.size();
    return frame;
  }
  void pop() {
    drop_results();
    frames_.pop_back();
  }
  /// Starts the top frame afresh on another node.
  void restart(P node) {
    drop_results();
    top().node = std::move(node);
    top().arity = traversal_.arity(top().node);
    top().index = 0;
  }
  [[gnu::noinline]] void clear() {
    move_to(0);
    while (!empty()) pop();
  }

  /// Puts the context at the node of frame `level`; at `size()`, that is the top frame's current child.
  void move_to(std::size_t level) {
    if (positioned_) move_context_to(level);
  }

  /// The top frame's current child has changed.
  [[gnu::noinline]] void set_child(P child) {
    const Frame& frame = top();
    for (std::size_t i = results_.size() - frame.first_result; i < frame.index; ++i) {
      results_.push_back(P(traversal_.child(frame.node, i)));
    }
    results_.push_back(std::move(child));
  }
  [[nodiscard]] bool has_new_children() { return results_.size() > top().first_result; }
  /// The top frame's children, up to the last that was set.
  [[nodiscard]] std::span<const P> new_children() { return std::span(results_).subspan(top().first_result); }
  /// Takes the top frame back to an earlier child.
  void go_back_to(std::size_t index) {
    top().index = index;
    while (results_.size() > top().first_result + index) results_.pop_back();
  }
  /// The top frame's node with its new children, which are used up.
  [[gnu::noinline]] P rebuild() {
    const Frame& frame = top();
    for (std::size_t i = results_.size() - frame.first_result; i < frame.arity; ++i) {
      results_.push_back(P(traversal_.child(frame.node, i)));
    }
    P rebuilt = traversal_.rebuild(frame.node, std::span<P>(results_).subspan(frame.first_result));
    drop_results();
    return rebuilt;
  }
  /// What the node of a frame below the top is by now, if its current child is `child`.
  P preview(std::size_t level, P child) {
    const Frame& frame = frames_[level];
    NewChildren<P> children(traversal_, frame.node, frame.arity);
    for (std::size_t i = frame.first_result; i < frames_[level + 1].first_result; ++i) {
      children.set(i - frame.first_result, P(results_[i]));
    }
    children.set(frame.index, std::move(child));
    return children.rebuild();
  }

 private:
  [[gnu::cold]] bool has_cycle() {
    if constexpr (HasIdentity<P>) {
      const auto identity = [&](const P& node) { return identity_of(traversal_, node); };
      // An open node may also come again because a rule has put it below itself, so follow only true
      // children.
      for (std::size_t level = size() - 1; level-- > 0;) {
        const Frame& frame = frames_[level];
        if (frame.index >= frame.arity ||
            identity(traversal_.child(frame.node, frame.index)) != identity(frames_[level + 1].node))
          break;
        if (identity(frame.node) == identity(top().node)) return true;
      }
    }
    return false;
  }
  [[gnu::noinline]] void move_context_to(std::size_t level) {
    const std::vector<Level>& levels = state_of(context_).levels;
    while (levels.size() > first_level_ + level) ascend<P>(context_);
    for (std::size_t i = levels.size() - first_level_; i < level; ++i) {
      descend(context_, frames_[i].node, frames_[i].index);
    }
  }
  void drop_results() {
    while (has_new_children()) results_.pop_back();
  }
  [[gnu::noinline]] void grow() {
    frames_.reserve(frames_.empty() ? 16 : 2 * frames_.size());
    if (!positioned_) return;
    std::vector<Level>& levels = state_of(context_).levels;
    for (std::size_t i = first_level_; i < levels.size(); ++i) {
      levels[i].parent = std::addressof(frames_[i - first_level_].node);
    }
  }

  Context& context_;
  Traversal<P>& traversal_;
  bool positioned_;
  std::size_t first_level_;
  std::vector<Frame> frames_;
  std::vector<P> results_;  // for each frame in turn, its children up to the last that changed
};

}  // namespace hoist::detail
