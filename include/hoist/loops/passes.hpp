#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hoist/core.hpp"
#include "hoist/loops/emit.hpp"
#include "hoist/loops/ir.hpp"

namespace hoist::pack {
class Library;
}

/// Lets strategies walk the loop IR.
template <>
struct hoist::Traversal<hoist::loops::Node> {
  /// The program type.
  using Node = loops::Node;

  /// The number of children.
  static std::size_t arity(const Node& node) { return node.children().size(); }
  /// One child.
  static const Node& child(const Node& node, std::size_t index) { return node[index]; }
  /// The same label over other children.
  static Node rebuild(const Node& node, std::span<Node> children) {
    return node.with_children({children.begin(), children.end()});
  }
  /// The operator of an expression that has one, or else the kind, counted down from -1.
  static int head(const Node& node) {
    const bool computes = node.op() != loops::Operator::none && !node.is(loops::Kind::assign);
    return computes ? static_cast<int>(node.op()) : -1 - static_cast<int>(node.kind());
  }
  /// The same for copies of one node.
  static const void* identity(const Node& node) { return node.identity(); }
  /// Whether they are equal trees.
  static bool equal(const Node& left, const Node& right) { return left == right; }
  /// The node's C text.
  static std::string print(const Node& node) { return loops::emit_c(node); }
};

namespace hoist::loops {

/// A strategy expression of the library's packs, for loops. It may use the native rules of the built-in pack
/// `loops`, and rules whose patterns name the nodes as docs/loops.md does. No vector is wider than
/// `vector_bits`. Throws `support::InputError` for what cannot be applied to loops.
[[nodiscard]] Strategy<Node> passes(const pack::Library& library, std::string_view expression,
                                    int vector_bits);

/// The strategy `simplifyLoops` of that pack. Tidies index arithmetic, settles what the counters' ranges
/// decide, and drops statements that do nothing. Never fails.
[[nodiscard]] Strategy<Node> simplify();

/// Its strategy `optimizeLoops`. Carries out the loops' schedules: gives tiles an interior with no clamps or
/// guards, unrolls, vectorises, prefetches, places the heap arrays, and casts what nothing reads to `void`.
/// Never fails. Within a function, the names of variables and counters must be distinct, and one that has
/// heap arrays must not `return`. No vector is wider than `vector_bits`. Wider ones than a machine has are
/// correct there, but slow.
[[nodiscard]] Strategy<Node> optimize(int vector_bits = 512);

/// A sentence for each loop that was to become vectors, and that `optimize` has had to leave as it was.
[[nodiscard]] std::vector<std::string> vector_obstacles(const Node& optimized);

}  // namespace hoist::loops
