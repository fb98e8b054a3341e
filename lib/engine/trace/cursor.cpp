#include <hoist/trace/detail/cursor.hpp>

namespace hoist::trace::detail {

bool Cursor::move_to(ChainId path) {
  const ChainId fork = paths_->common(path_, path);
  const std::size_t fork_depth = paths_->length(fork);
  std::vector<ChainId> way_down;
  for (ChainId at = path; at != fork; at = paths_->parent(at)) way_down.push_back(at);

  // The fork's frame stays open on the way to a sibling, or a walk along a wide node would be quadratic.
  const bool to_sibling = !way_down.empty() && frames_.size() > fork_depth;
  while (frames_.size() > fork_depth + (to_sibling ? 1 : 0)) {
    leave_child();
    close_frame();
  }
  if (to_sibling) leave_child();
  path_ = fork;

  for (; !way_down.empty(); way_down.pop_back()) {
    if (frames_.size() == paths_->length(path_)) frames_.push_back({focus_, 0, {}});
    if (!enter_child(paths_->last(way_down.back()))) {
      close_frame();
      return false;
    }
    path_ = way_down.back();
  }
  return true;
}

std::optional<FormId> Cursor::form_at(ChainId path) {
  if (path != path_ && paths_->common(path_, path) == path)
    return nodes_->form_id(frames_[paths_->length(path)].node);
  return move_to(path) ? std::optional(nodes_->form_id(focus_)) : std::nullopt;
}

bool Cursor::enter_child(std::uint32_t index) {
  Frame& frame = frames_.back();
  const auto children = frame.children.empty() ? nodes_->children(frame.node) : frame.children;
  if (index >= children.size()) return false;
  frame.index = index;
  focus_ = children[index];
  if (nodes_->binds(frame.node, index)) scope_.push_back(nodes_->form_id(frame.node));
  return true;
}

void Cursor::leave_child() {
  Frame& frame = frames_.back();
  if (nodes_->binds(frame.node, frame.index)) scope_.pop_back();
  if (frame.children.empty()) {
    const auto children = nodes_->children(frame.node);
    if (children[frame.index] == focus_) return;
    frame.children.assign(children.begin(), children.end());
  }
  frame.children[frame.index] = focus_;
}

void Cursor::close_frame() {
  const Frame& frame = frames_.back();
  focus_ = frame.children.empty() ? frame.node : nodes_->add(nodes_->form_id(frame.node), frame.children);
  if (on_rebuild && focus_ != frame.node) on_rebuild(frame.node, focus_);
  frames_.pop_back();
}

}  // namespace hoist::trace::detail
