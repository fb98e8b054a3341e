#include <hoist/trace/detail/cursor.hpp>

namespace hoist::trace::detail {

bool Cursor::move_to(ChainId path) {
  if (path == path_) return true;
  const ChainId fork = paths_->common(path_, path);
  const std::size_t fork_depth = paths_->length(fork);
  way_down_.resize(0);
  for (ChainId at = path; at != fork; at = paths_->parent(at)) way_down_.push_back(at);

  // The fork's frame stays open on the way to a sibling, or a walk along a wide node would be quadratic.
  const bool to_sibling = !way_down_.empty() && frames_.size() > fork_depth;
  while (frames_.size() > fork_depth + (to_sibling ? 1 : 0)) {
    leave_child();
    close_frame();
  }
  if (to_sibling) leave_child();
  path_ = fork;

  for (; !way_down_.empty(); way_down_.pop_back()) {
    if (frames_.size() == paths_->length(path_)) frames_.push_back({focus_, 0, children_.size()});
    if (!enter_child(paths_->last(way_down_.back()))) {
      close_frame();
      return false;
    }
    path_ = way_down_.back();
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
  const auto children = changed_children().empty() ? nodes_->children(frame.node) : changed_children();
  if (index >= children.size()) return false;
  frame.index = index;
  focus_ = children[index];
  if (nodes_->binds(frame.node, index)) scope_.push_back(nodes_->form_id(frame.node));
  return true;
}

void Cursor::leave_child() {
  Frame& frame = frames_.back();
  if (nodes_->binds(frame.node, frame.index)) scope_.pop_back();
  if (changed_children().empty()) {
    const auto children = nodes_->children(frame.node);
    if (children[frame.index] == focus_) return;
    children_.append(children);
  }
  children_[frame.first_child + frame.index] = focus_;
}

void Cursor::close_frame() {
  const Frame& frame = frames_.back();
  focus_ =
      changed_children().empty() ? frame.node : nodes_->add(nodes_->form_id(frame.node), changed_children());
  if (on_rebuild && focus_ != frame.node) on_rebuild(frame.node, focus_);
  children_.resize(frame.first_child);
  frames_.pop_back();
}

}  // namespace hoist::trace::detail
