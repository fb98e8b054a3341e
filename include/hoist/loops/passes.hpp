#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "hoist/core.hpp"
#include "hoist/loops/emit.hpp"
#include "hoist/loops/ir.hpp"

template <>
struct hoist::Traversal<hoist::loops::Node> {
  using Node = loops::Node;

  static std::size_t arity(const Node& node) { return node.children().size(); }
  static const Node& child(const Node& node, std::size_t index) { return node[index]; }
  static Node rebuild(const Node& node, std::span<Node> children) {
    return node.with_children({children.begin(), children.end()});
  }
  static const void* identity(const Node& node) { return node.identity(); }
  static bool equal(const Node& left, const Node& right) { return left == right; }
  static std::string print(const Node& node) { return loops::emit_c(node); }
};

namespace hoist::loops {

/// Tidies index arithmetic, settles what the counters' ranges decide, and drops statements that do
/// nothing. Never fails.
[[nodiscard]] Strategy<Node> simplify();

/// Carries out the loops' schedules: gives tiles an interior with no clamps or guards, unrolls, vectorises,
/// prefetches, places the heap arrays, and casts what nothing reads to `void`. Never fails. Within a
/// function, the names of variables and counters must be distinct, and one that has heap arrays must not
/// `return`.
/// No vector is wider than `vector_bits`. Wider ones than a machine has are correct there, but slow.
[[nodiscard]] Strategy<Node> optimize(int vector_bits = 512);

/// A sentence for each loop that was to become vectors, and that `optimize` has had to leave as it was.
[[nodiscard]] std::vector<std::string> vector_obstacles(const Node& optimized);

}  // namespace hoist::loops
