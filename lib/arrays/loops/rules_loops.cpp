#include <algorithm>
#include <utility>

#include "index_arithmetic.hpp"
#include "rules.hpp"

namespace hoist::loops::detail {
namespace {

/// Unrolling stops where the result would have more nodes than this.
constexpr std::int64_t max_unrolled_nodes = 20'000;
/// One page of floats: far enough to cover the latency of memory, and to cross the page boundaries at
/// which the processor's own prefetcher stops.
constexpr std::int64_t prefetch_distance = 1024;

constexpr std::int64_t least_heavy_trips = 16;

bool has_jump(const Node& body) {
  return any_node(body,
                  [](const Node& node) { return node.is(Kind::break_loop) || node.is(Kind::continue_loop); });
}

bool is_parallel_loop(const Node& node) { return node.label().schedule == Schedule::parallel; }

Node without_parallel_loops(const Node& node) {
  return transform(node, [](const Node& part) {
    return is_parallel_loop(part) ? with_schedule(part, Schedule::sequential) : part;
  });
}

/// Whether the steps of a loop outweigh the cost of dealing them out. A loop of scalar steps is better left
/// to the C compiler's vectoriser.
bool has_heavy_steps(const Node& loop) {
  return any_node(loop[4], [](const Node& part) {
    return part.is(Kind::for_loop) && trip_count(part).value_or(INT64_MAX) >= least_heavy_trips;
  });
}

/// The body of a parallel loop, with the loops that can join it marked.
Node collapse_into(const Node& loop) {
  const Node& body = loop[4];
  if (body.children().size() != 1 || !is_parallel_loop(body[0]) || mentions(body[0][2], loop[0]) ||
      !has_heavy_steps(body[0])) {
    return without_parallel_loops(body);
  }
  return block({with_schedule(body[0].with_child(4, collapse_into(body[0])), Schedule::collapsed)});
}

/// How far `one` is past `other`, where no clamp matters.
Polynomial usual_distance(const Node& one, const Node& other) {
  const auto usual = [](const Node& subscript) {
    return transform(subscript, [](const Node& part) { return is_clamp(part) ? part[0] : part; });
  };
  return difference(usual(one), usual(other));
}

/// Of a stencil's rows, only the last is new: earlier iterations have brought in the others. Subscripts that
/// are a product of sizes apart lie in different planes.
void add_stream(const Node& access, std::vector<Node>& streams) {
  const auto is_plane = [](const Polynomial::Product& product) { return product.atoms.size() > 1; };
  for (Node& known : streams) {
    const Polynomial distance = usual_distance(access[1], known[1]);
    if (known[0] != access[0] || std::ranges::any_of(distance.products(), is_plane)) continue;
    if ((distance.products().empty() ? distance.constant() : distance.products()[0].coefficient) > 0)
      known = access;
    return;
  }
  streams.push_back(access);
}

}  // namespace

Rewritten unroll_loop(const Node& node) {
  const std::optional<std::int64_t> trips = trip_count(node);
  if (!trips || (*trips > 1 && node.label().schedule != Schedule::unrolled)) return std::nullopt;
  if ((*trips > 1 && *trips > max_unrolled_nodes / node[4].size()) || has_jump(node[4])) return std::nullopt;
  std::vector<Node> copies;
  for (std::int64_t trip = 0; trip < *trips; ++trip) {
    copies.push_back(substitute(node[4], node[0], integer(trip)));
  }
  return block(std::move(copies));
}

Rewritten prefetch_streams(const Node& node) {
  if (node.label().schedule != Schedule::stream) return std::nullopt;
  std::vector<Node> inner_counters;
  std::vector<Node> streams;
  any_node(node[4], [&](const Node& part) {
    if (part.is(Kind::for_loop)) inner_counters.push_back(part[0]);
    if (!part.is(Kind::vector_at) && !part.is(Kind::element)) return false;
    const bool is_unknown_here = any_node(part[1], [&](const Node& name) {
      return name.is(Kind::variable) || std::ranges::count(inner_counters, name) != 0;
    });
    if (!part[0].type().is_restrict || is_unknown_here || !mentions(part[1], node[0])) return false;
    add_stream(part, streams);
    return false;
  });
  std::vector<Node> prefetches;
  for (const Node& stream : streams) {
    prefetches.emplace_back(
        Label{Kind::prefetch},
        std::vector{stream[0], operation(Operator::add, {stream[1], integer(prefetch_distance)})});
  }
  prefetches.insert(prefetches.end(), node[4].children().begin(), node[4].children().end());
  return with_schedule(node.with_child(4, block(std::move(prefetches))), Schedule::sequential);
}

Rewritten name_clamps(const Node& node, const FreshName& fresh_name) {
  if (!node.is(Kind::for_loop)) return std::nullopt;
  std::vector<Node> inner_loops;
  any_node(node[4], [&](const Node& part) {
    if (part.is(Kind::for_loop)) inner_loops.push_back(part);
    return false;
  });
  const auto is_unsafe_here = [&](const Node& part) {
    const bool may_trap = is_division(part) && constant_of(part[1]).value_or(0) <= 0;
    return may_trap || part.is(Kind::variable) || part.is(Kind::call) ||
           std::ranges::any_of(inner_loops, [&](const Node& loop) { return loop[0] == part; });
  };
  if (!inner_loops.empty() && inner_loops.front().label().schedule == Schedule::collapsed)
    return std::nullopt;

  std::vector<Node> clamps;
  std::vector<Node> repeated;
  any_node(node[4], [&](const Node& part) {
    if (!is_clamp(part) || !mentions(part, node[0])) return false;
    if (any_node(part, is_unsafe_here) || std::ranges::count(repeated, part) != 0) return false;
    const bool is_in_loop =
        std::ranges::any_of(inner_loops, [&](const Node& loop) { return mentions(loop, part); });
    (is_in_loop || std::ranges::count(clamps, part) != 0 ? repeated : clamps).push_back(part);
    return false;
  });
  // Outer clamps come first. One that occurs only inside another goes with it, unless several share it.
  Node body = node[4];
  std::vector<Node> statements;
  std::ranges::stable_sort(repeated, std::ranges::greater(), &Node::size);
  for (const Node& clamp : repeated) {
    const auto users =
        std::ranges::count_if(statements, [&](const Node& named) { return mentions(named, clamp); });
    if (users < 2 && !mentions(body, clamp)) continue;
    const Node name = variable(fresh_name("clamped"), index_type());
    body = substitute(body, clamp, name);
    for (Node& named : statements) named = substitute(named, clamp, name);
    const auto first_user =
        std::ranges::find_if(statements, [&](const Node& named) { return mentions(named, name); });
    statements.insert(first_user, declare(name.text(), {.name = name.type().name, .is_const = true}, clamp));
  }
  if (statements.empty()) return std::nullopt;
  statements.insert(statements.end(), body.children().begin(), body.children().end());
  return node.with_child(4, block(std::move(statements)));
}

Rewritten collapse_parallel(const Node& node) {
  if (!is_parallel_loop(node) || !any_node(node[4], is_parallel_loop)) return std::nullopt;
  return node.with_child(4, collapse_into(node));
}

}  // namespace hoist::loops::detail
