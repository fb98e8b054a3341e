#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include <hoist/trace/detail/id_table.hpp>
#include <hoist/trace/form.hpp>

namespace hoist::trace {

/// Names one form in a `Nodes`.
using FormId = std::uint32_t;
/// Names one node, and so one subterm, in a `Nodes`.
using NodeId = std::uint32_t;

/// Sizes stop here, the largest whole number that every JSON reader keeps exactly.
inline constexpr std::uint64_t max_size = (std::uint64_t{1} << 53U) - 1;

/// The options of `Nodes::print`.
struct PrintOptions {
  /// The binders around the node, outermost first.
  std::span<const FormId> scope = {};
  /// A larger term keeps its upper levels, with `…` for the rest.
  std::size_t max_nodes = 10'000'000;
};

/// The programs of a trace, whatever their C++ type was. Equal subterms have the same id, and a child's id
/// is below its parent's.
class Nodes {
 public:
  /// The id of a form, which is added if it is new.
  FormId add_form(Form form);
  /// The id of a node, which is added if it is new. `children` must not be a span that this object gave.
  NodeId add(FormId form, std::span<const NodeId> children);

  /// The number of distinct nodes.
  [[nodiscard]] std::size_t count() const { return nodes_.size(); }
  /// All the forms, by their ids.
  [[nodiscard]] const std::deque<Form>& forms() const { return forms_; }
  /// The id of a node's form.
  [[nodiscard]] FormId form_id(NodeId node) const { return nodes_[node].form; }
  /// A node's form.
  [[nodiscard]] const Form& form(NodeId node) const { return forms_[form_id(node)]; }
  /// A node's children. The span is valid until the next `add`.
  [[nodiscard]] std::span<const NodeId> children(NodeId node) const {
    return std::span(children_).subspan(nodes_[node].first_child, nodes_[node].arity);
  }
  /// The number of nodes when unfolded to a tree.
  [[nodiscard]] std::uint64_t size(NodeId node) const { return nodes_[node].size; }
  /// Whether child `index` lies under the node's binder.
  [[nodiscard]] bool binds(NodeId node, std::size_t index) const {
    const auto& binder = form(node).binder;
    return binder && index >= binder->from_child;
  }
  /// Whether some form has this label, so that a bound variable should not.
  [[nodiscard]] bool has_label(const std::string& label) const { return labels_.contains(label); }

  /// One line of text. Uses no recursion.
  [[nodiscard]] std::string print(NodeId node, const PrintOptions& options = {}) const;

 private:
  struct Node {
    FormId form;
    std::uint32_t arity;
    std::size_t first_child;
    std::uint64_t size;
  };

  std::deque<Form> forms_;
  std::unordered_set<std::string> labels_;
  std::vector<Node> nodes_;
  std::vector<NodeId> children_;
  detail::IdTable form_table_;
  detail::IdTable node_table_;
};

}  // namespace hoist::trace
