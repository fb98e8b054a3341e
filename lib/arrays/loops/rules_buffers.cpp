#include <algorithm>
#include <utility>

#include "helpers.hpp"
#include "hoist/planner/planner.hpp"
#include "index_arithmetic.hpp"
#include "rules.hpp"

namespace hoist::loops::detail {
namespace {

constexpr std::int64_t cache_line = 64;

struct Temporary {
  Node declaration;
  /// A multiple of the cache line.
  Node bytes;
  planner::Interval live;
};

bool is_heap_array(const Node& node) { return node.label().storage == Storage::heap; }

Node rounded_bytes(const Node& declaration) {
  const int bits = traits(declaration.number()).bits;
  const std::int64_t per_line = cache_line / (bits == 0 ? 4 : bits / 8);
  if (const auto count = constant_of(declaration[1])) {
    // The planner refuses this many already, and the bytes of more would overflow.
    const std::int64_t elements = std::min(*count, planner::max_total_bytes / 16 * per_line);
    return integer((elements + per_line - 1) / per_line * cache_line);
  }
  const Node lines = operation(
      Operator::div, {operation(Operator::add, {declaration[1], integer(per_line - 1)}), integer(per_line)});
  return operation(Operator::mul, {lines, integer(cache_line)});
}

/// Time counts statements. An array lives from the first to the last statement of its own block that names
/// it, and so through the whole of any inner loop that does.
void find_temporaries(const Node& node, std::int64_t& time, std::vector<Temporary>& found) {
  std::vector<std::size_t> own;
  for (const Node& child : node.children()) {
    if (is_heap_array(child)) {
      own.push_back(found.size());
      found.push_back({child, rounded_bytes(child), {0, 0}});
    }
    const std::int64_t start = time;
    if (child.kind() >= Kind::block) find_temporaries(child, time, found);
    ++time;
    for (const std::size_t index : own) {
      const std::string& name = found[index].declaration.text();
      if (any_node(child, [&](const Node& part) { return part.is(Kind::variable) && part.text() == name; })) {
        planner::Interval& live = found[index].live;
        live = {live.upper == 0 ? start : live.lower, time};
      }
    }
  }
}

struct Arena {
  std::vector<Node> offsets;
  Node bytes;
};

Arena plan_arena(const std::vector<Temporary>& temporaries) {
  const bool is_constant =
      std::ranges::all_of(temporaries, [](const Temporary& one) { return one.bytes.is(Kind::integer); });
  // Where sizes are not known, the planner deals out slots, and each is as large as its largest array.
  std::vector<planner::Buffer> buffers;
  buffers.reserve(temporaries.size());
  for (const Temporary& one : temporaries) {
    buffers.push_back(
        {{one.live}, is_constant ? one.bytes.label().integer : 1, is_constant ? cache_line : 1});
  }
  const planner::Layout layout = planner::plan(buffers);
  Arena arena{std::vector<Node>(temporaries.size()), integer(is_constant ? layout.bytes : 0)};
  if (is_constant) {
    std::ranges::transform(layout.offsets, arena.offsets.begin(),
                           [](std::int64_t at) { return integer(at); });
    return arena;
  }
  for (std::int64_t slot = 0; slot < layout.bytes; ++slot) {
    Node largest;
    for (std::size_t index = 0; index < temporaries.size(); ++index) {
      if (layout.offsets[index] != slot) continue;
      arena.offsets[index] = arena.bytes;
      const Node& bytes = temporaries[index].bytes;
      if (!largest || !mentions(largest, bytes))
        largest = largest ? operation(Operator::max, {largest, bytes}) : bytes;
    }
    if (largest) arena.bytes = Polynomial(operation(Operator::add, {arena.bytes, largest})).to_node();
  }
  return arena;
}

/// `scope`, between the allocation of its arena and its release.
Rewritten with_arena(const Node& scope, const std::string& arena_name) {
  std::vector<Temporary> temporaries;
  std::int64_t time = 0;
  find_temporaries(scope, time, temporaries);
  if (temporaries.empty()) return std::nullopt;
  const Arena arena = plan_arena(temporaries);
  const Node base = variable(arena_name, {"char", 1});

  std::size_t next = 0;  // declarations hold no others, so `transform` meets them in the order of the search
  const Node placed = transform(scope, [&](const Node& node) {
    if (!is_heap_array(node)) return node;
    const Node& offset = arena.offsets[next++];
    const Type pointer{node.type().name, 1};
    return declare(node.text(), pointer,
                   cast(pointer, constant_of(offset) == 0 ? base : operation(Operator::add, {base, offset})));
  });
  std::vector<Node> statements = placed.children();
  statements.insert(statements.begin(),
                    declare(arena_name, base.type(), call(std::string(allocate_function), {arena.bytes})));
  statements.push_back(evaluate(call("free", {base})));
  return block(std::move(statements));
}

}  // namespace

Rewritten place_buffers(const Node& node) {
  if (node.is(Kind::function) && node[0]) {
    const Rewritten body = with_arena(node[0], "hoist_arena");
    return body ? Rewritten(node.with_child(0, *body)) : std::nullopt;
  }
  if (node.label().schedule != Schedule::parallel) return std::nullopt;
  const Rewritten body = with_arena(block({node}), "hoist_thread_arena");
  return body ? Rewritten(Node({Kind::region}, {*body})) : std::nullopt;
}

}  // namespace hoist::loops::detail
