#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "hoist/term/term.hpp"

namespace hoist::pack {

class Clauses;

/// A program that is no `Term`, as the matcher sees it: a user's tree, a graph or an e-graph. Rules are
/// matched on its own nodes, and their right sides are built of them. `Mapping` makes one for a tree.
class Subject {
 public:
  /// Whatever finds a node, such as its address. It need only last while one rule is tried.
  using Node = std::uintptr_t;

  /// What `head` gives for a node that has no name.
  static constexpr std::uint32_t nameless = term::Symbol().id();
  /// What `head` gives for a node that has more than one name.
  static constexpr std::uint32_t several_names = ~std::uint32_t{0};

  /// What packs call the node: a bare symbol or a literal. A node with a null label matches only a variable.
  [[nodiscard]] virtual Term label(Node node) = 0;
  /// `label(node).head()`, which a subject may know without making the label.
  [[nodiscard]] virtual std::uint32_t head(Node node);
  /// Whether the node answers to the symbol or the literal at the root of `pattern`.
  [[nodiscard]] virtual bool answers_to(Node node, const Term& pattern);

  /// The value of one attribute, or null.
  [[nodiscard]] virtual Term attribute(Node /*node*/, term::Symbol /*name*/) { return {}; }
  /// All of them, each as the call `name(value)`.
  [[nodiscard]] virtual std::vector<Term> attributes(Node /*node*/) { return {}; }

  /// The number of the node's children.
  [[nodiscard]] virtual std::size_t arity(Node node) = 0;
  /// One child, counting from 0.
  [[nodiscard]] virtual Node child(Node node, std::size_t index) = 0;
  /// Whether a repeated variable may match both nodes.
  [[nodiscard]] virtual bool equal(Node left, Node right) = 0;
  /// The same for all ways of reaching one node.
  [[nodiscard]] virtual std::uint64_t identity(Node node) { return node; }
  /// The nodes that an e-class stands for, each of which a pattern is tried on. Empty for a plain node.
  [[nodiscard]] virtual std::span<const Node> members(Node /*node*/) { return {}; }

  /// Whether what lies below the node stays out of sight, unless a pattern spells it out: a function of terms
  /// sees it as a leaf that equals only itself, and a sum is not opened there. Every cycle must have such a
  /// node.
  [[nodiscard]] virtual bool is_boundary(Node /*node*/) { return false; }

  /// The term that a function of terms is to see for the node. If null, one is made of labels and children.
  [[nodiscard]] virtual Term as_term(Node /*node*/) { return {}; }

  /// The subject's own predicate or analysis of this name (see `Function::on_subject`).
  [[nodiscard]] virtual std::optional<Term> call(term::Symbol /*name*/, Node /*node*/) {
    return std::nullopt;
  }
  /// The value of a pack's analysis. This runs its clauses; a subject that can, keeps the result for the
  /// node.
  [[nodiscard]] virtual std::optional<Term> fact(const Clauses& analysis, Node node);

  /// A node with the symbol or the literal, and the attributes, at the root of `label`. Nothing if the
  /// program cannot hold one.
  [[nodiscard]] virtual std::optional<Node> make(const Term& label, std::span<const Node> children) = 0;
  /// A node with all the data of `like`, over as many other children.
  [[nodiscard]] virtual Node rebuild(Node like, std::span<const Node> children) = 0;

  /// Keeps the node, and the identities of all below it, as they are while the result lives. A subject that
  /// cannot promise that gives null, and nothing is remembered of it between attempts.
  [[nodiscard]] virtual std::shared_ptr<const void> keep(Node /*node*/) { return nullptr; }

 protected:
  ~Subject() = default;
};

}  // namespace hoist::pack
