#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include <hoist/core/detail/inline.hpp>
#include <hoist/trace/detail/flat_array.hpp>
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
  [[nodiscard]] const std::deque<Form>& forms() const;
  /// The id of a node's form.
  [[nodiscard]] FormId form_id(NodeId node) const { return nodes_[node].form; }
  /// A node's form.
  [[nodiscard]] const Form& form(NodeId node) const { return forms()[form_id(node)]; }
  /// `forms().size()`. Unlike `forms` and `form`, this and the next three do not need every form to be made
  /// whole, which takes 200 bytes for each distinct number in a trace.
  [[nodiscard]] std::size_t form_count() const { return labelled_.size(); }
  /// A form's label. Valid until the next `add_form`.
  [[nodiscard]] std::string_view label(FormId form) const {
    const std::size_t start = form == 0 ? 0 : labelled_[form - 1].label_end;
    return {labels_.all().data() + start, labelled_[form].label_end - start};
  }
  /// A form with its label left empty.
  [[nodiscard]] const Form& unlabelled(FormId form) const { return unlabelled_[labelled_[form].rest]; }
  /// Assigns a whole form to `copy`.
  void copy_form(FormId form, Form& copy) const;
  /// A node's children. The span is valid until the next `add`.
  [[nodiscard]] HOIST_INLINE std::span<const NodeId> children(NodeId node) const {
    const std::size_t start = node == 0 ? 0 : nodes_[node - 1].children_end;
    return children_.all().subspan(start, nodes_[node].children_end - start);
  }
  /// Whether a node has just this form and these children.
  [[nodiscard]] HOIST_INLINE bool is(NodeId node, FormId form, std::span<const NodeId> its_children) const {
    if (form_id(node) != form || children(node).size() != its_children.size()) return false;
    const NodeId* child = children(node).data();
    for (const NodeId other : its_children) {
      if (*child++ != other) return false;
    }
    return true;
  }
  /// The number of nodes when unfolded to a tree.
  [[nodiscard]] std::uint64_t size(NodeId node) const {
    return nodes_[node].size != UINT32_MAX ? nodes_[node].size : large_sizes_.at(node);
  }
  /// Whether child `index` lies under the node's binder.
  [[nodiscard]] bool binds(NodeId node, std::size_t index) const {
    const auto& binder = unlabelled(form_id(node)).binder;
    return binder && index >= binder->from_child;
  }
  /// Whether some form has this label, so that a bound variable should not.
  [[nodiscard]] bool has_label(const std::string& label) const;

  /// One line of text. Uses no recursion.
  [[nodiscard]] std::string print(NodeId node, const PrintOptions& options = {}) const;

 private:
  struct Node {
    FormId form;
    std::uint32_t children_end;
    /// `UINT32_MAX` if it is among `large_sizes_`.
    std::uint32_t size;
  };
  struct Labelled {
    std::size_t label_end;
    /// An index into `unlabelled_`.
    std::uint32_t rest;
    /// Its node without children, if there is one.
    NodeId leaf;
  };

  NodeId append(FormId form, std::span<const NodeId> children);

  detail::FlatArray<Node> nodes_;
  detail::FlatArray<NodeId> children_;
  std::unordered_map<NodeId, std::uint64_t> large_sizes_;
  /// Has neither the leaves, nor the nodes that come just after one of their children.
  detail::IdTable node_table_;

  detail::FlatArray<Labelled> labelled_;
  detail::FlatArray<char> labels_;
  std::deque<Form> unlabelled_;
  detail::IdTable form_table_;
  detail::IdTable unlabelled_table_;
  /// For each label that is no number, the first form that has it and is no binder or variable.
  detail::IdTable label_table_;
  /// Empty until `forms` is called.
  mutable std::deque<Form> whole_forms_;
  mutable bool keeps_whole_forms_ = false;
};

}  // namespace hoist::trace
