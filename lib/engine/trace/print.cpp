// Prints nodes from their forms. tools/viewer/src/layout.js follows the same rules.
#include <algorithm>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include <hoist/trace/nodes.hpp>

namespace hoist::trace {
namespace {

/// Gives each binder in scope a name that no other has.
class BoundNames {
 public:
  /// Only the nearest binders are named in turn, so that printing does not cost the depth of its place.
  BoundNames(const Nodes& nodes, std::span<const FormId> scope) : nodes_(nodes) {
    static constexpr std::size_t most_named = 200;
    distant_ = scope.first(scope.size() - std::min(scope.size(), most_named));
    for (const FormId form : scope.subspan(distant_.size())) push(hint_of(form));
  }

  std::string choose(const std::string& hint) {
    for (std::size_t number = uses_[hint];; ++number) {
      std::string name = number == 0 ? hint : hint + std::to_string(number);
      if (!nodes_.has_label(name) && !taken_.contains(name)) return name;
    }
  }

  void push(const std::string& hint) {
    names_.emplace_back(choose(hint), hint);
    taken_.insert(names_.back().first);
    ++uses_[hint];
  }

  void pop() {
    taken_.erase(names_.back().first);
    --uses_[names_.back().second];
    names_.pop_back();
  }

  [[nodiscard]] std::string find(std::size_t index) const {
    if (index < names_.size()) return names_[names_.size() - 1 - index].first;
    index -= names_.size();
    if (index >= distant_.size()) return '$' + std::to_string(index - distant_.size());
    const std::size_t level = distant_.size() - 1 - index;
    return hint_of(distant_[level]) + '@' + std::to_string(level);
  }

 private:
  [[nodiscard]] std::string hint_of(FormId form) const {
    const auto& binder = nodes_.unlabelled(form).binder;
    return binder ? binder->name : std::string();
  }

  const Nodes& nodes_;
  std::span<const FormId> distant_;
  /// Each name, with its hint.
  std::vector<std::pair<std::string, std::string>> names_;
  std::unordered_set<std::string> taken_;
  std::unordered_map<std::string, std::size_t> uses_;
};

/// How many levels below the root fit in `max_nodes`; at least one.
std::size_t levels_that_fit(const Nodes& nodes, NodeId root, std::size_t max_nodes) {
  if (nodes.size(root) <= max_nodes) return SIZE_MAX;
  std::vector<NodeId> level = {root};
  std::size_t total = 1;
  std::size_t depth = 0;
  for (; !level.empty(); ++depth) {
    std::vector<NodeId> next;
    for (const NodeId node : level) {
      const auto children = nodes.children(node);
      total += children.size();
      if (total > max_nodes) return std::max<std::size_t>(depth, 1);
      next.insert(next.end(), children.begin(), children.end());
    }
    level = std::move(next);
  }
  return depth;
}

std::string_view text_before(const Form& form, std::size_t child) {
  if (form.text.size() < 2) return child == 0 ? "(" : ", ";
  if (form.text.size() == 2 && child > 0) return ", ";
  return form.text[std::min(child, form.text.size() - 2)];
}

class NodePrinter {
 public:
  NodePrinter(const Nodes& nodes, const PrintOptions& options)
      : nodes_(nodes), names_(nodes, options.scope), max_nodes_(options.max_nodes) {}

  std::string print(NodeId root) {
    levels_ = levels_that_fit(nodes_, root, max_nodes_);
    open(root, 0);
    while (!stack_.empty()) advance();
    return std::move(out_);
  }

 private:
  struct Frame {
    NodeId node;
    std::size_t next_child = 0;
    bool parenthesised = false;
    bool bound = false;
  };

  void open(NodeId node, std::uint32_t needed_precedence) {
    const Form& form = nodes_.unlabelled(nodes_.form_id(node));
    const bool leaf = nodes_.children(node).empty();
    if (!leaf && stack_.size() >= levels_) {
      out_ += "…";
      return;
    }
    const bool parenthesised = form.precedence < needed_precedence;
    if (parenthesised) out_ += '(';
    if (form.binder) out_ += form.binder->lead + names_.choose(form.binder->name);
    if (form.variable) {
      out_ += names_.find(*form.variable);
    } else if (form.text.empty()) {
      out_ += nodes_.label(nodes_.form_id(node));
    } else if (leaf || form.text.size() == 1) {
      out_ += form.text.front();
    }
    stack_.push_back({.node = node, .parenthesised = parenthesised});
  }

  void advance() {
    Frame& frame = stack_.back();
    const Form& form = nodes_.unlabelled(nodes_.form_id(frame.node));
    const auto children = nodes_.children(frame.node);
    const std::size_t index = frame.next_child++;
    if (index < children.size()) {
      out_ += text_before(form, index);
      if (index < max_nodes_) {
        if (form.binder && index == form.binder->from_child) {
          names_.push(form.binder->name);
          frame.bound = true;
        }
        open(children[index], index < form.operands.size() ? form.operands[index] : 0);
        return;
      }
      out_ += "…";
    }
    if (form.text.size() >= 2) {
      out_ += form.text.back();
    } else if (!children.empty()) {
      out_ += ')';
    }
    if (frame.parenthesised) out_ += ')';
    if (frame.bound) names_.pop();
    stack_.pop_back();
  }

  const Nodes& nodes_;
  BoundNames names_;
  std::size_t max_nodes_;
  std::size_t levels_ = 0;
  std::vector<Frame> stack_;
  std::string out_;
};

}  // namespace

std::string Nodes::print(NodeId node, const PrintOptions& options) const {
  return NodePrinter(*this, options).print(node);
}

}  // namespace hoist::trace
