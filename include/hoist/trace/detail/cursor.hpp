#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include <hoist/trace/chains.hpp>
#include <hoist/trace/nodes.hpp>

namespace hoist::trace::detail {

/// A program that is open along one path. A move costs the distance moved, and an ancestor is rebuilt only
/// when the cursor comes back to it.
class Cursor {
 public:
  Cursor(Nodes& nodes, const Chains& paths, NodeId root) : nodes_(&nodes), paths_(&paths), focus_(root) {}

  /// False if the program has no such path.
  bool move_to(ChainId path);
  /// The form at a path, if there is one. Leaves an ancestor of the focus open.
  std::optional<FormId> form_at(ChainId path);
  [[nodiscard]] NodeId focus() const { return focus_; }
  void replace(NodeId node) { focus_ = node; }
  /// The binders above the focus, outermost first.
  [[nodiscard]] std::span<const FormId> scope() const { return scope_; }

  /// Hears of each ancestor that is rebuilt: the old node, then the new.
  std::function<void(NodeId, NodeId)> on_rebuild;

 private:
  struct Frame {
    NodeId node;
    std::uint32_t index;
    /// Where its children start in `children_`. They are there once one of them has changed.
    std::size_t first_child;
  };

  /// Those of the innermost frame.
  [[nodiscard]] std::span<const NodeId> changed_children() {
    return children_.all().subspan(frames_.back().first_child);
  }
  bool enter_child(std::uint32_t index);
  void leave_child();
  void close_frame();

  Nodes* nodes_;
  const Chains* paths_;
  NodeId focus_;
  ChainId path_ = Chains::empty;
  FlatArray<Frame> frames_;
  FlatArray<NodeId> children_;
  FlatArray<ChainId> way_down_;
  std::vector<FormId> scope_;
};

}  // namespace hoist::trace::detail
