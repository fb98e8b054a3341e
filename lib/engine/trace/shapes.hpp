#pragma once

#include <cstdint>
#include <vector>

#include <hoist/trace/nodes.hpp>

namespace hoist::trace::detail {

using ShapeId = NodeId;

/// Numbers nodes so that those which differ only in their bound variables and names are the same. A step that
/// adds or removes a binder renumbers the variables below it, and should not seem to change what holds them.
class Shapes {
 public:
  explicit Shapes(const Nodes& nodes) : nodes_(nodes) {}

  ShapeId of(NodeId node) {
    while (forms_.size() < nodes_.forms().size()) {
      Form form = nodes_.forms()[forms_.size()];
      if (form.variable) form.variable = 0;
      if (form.binder) form.binder->name.clear();
      forms_.push_back(shapes_.add_form(std::move(form)));
    }
    for (std::vector<ShapeId> children; known_.size() <= node; children.clear()) {
      const auto next = static_cast<NodeId>(known_.size());
      for (const NodeId child : nodes_.children(next)) children.push_back(known_[child]);
      known_.push_back(shapes_.add(forms_[nodes_.form_id(next)], children));
    }
    return known_[node];
  }

 private:
  const Nodes& nodes_;
  Nodes shapes_;
  std::vector<FormId> forms_;
  std::vector<ShapeId> known_;
};

}  // namespace hoist::trace::detail
