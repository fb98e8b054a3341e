#pragma once

// The rules of the passes. Each looks at one node, and gives its replacement or nothing.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "hoist/loops/ir.hpp"

namespace hoist::loops::detail {

using Rewritten = std::optional<Node>;
/// Gives a name like this stem that the node does not use.
using FreshName = std::function<std::string(const std::string&)>;

/// `a + a - 1` in one normal form.
Rewritten collect_terms(const Node& node);
/// A `min`, a `max` or a comparison that the counters' ranges decide.
Rewritten decide_by_range(const Node& node);
/// `(i * k + j) / k` is `i + j / k`, which is `i` if `0 <= j < k`. Likewise `%`, and with a multiple of
/// `k` for the divisor.
Rewritten simplify_division(const Node& node);
/// `i / k * k + i % k` is `i`.
Rewritten join_division(const Node& node);
/// An `if`, a `?:` or an `&&` on a constant.
Rewritten take_branch(const Node& node);
/// `x = x`, and a loop or a branch with nothing in it.
Rewritten drop_idle_statement(const Node& node);
Rewritten flatten_blocks(const Node& node);
/// `T x; x = y;` is `T x = y;`.
Rewritten initialize_declaration(const Node& node);
/// `(void)x;` for each parameter and variable of a function that nothing reads, since compilers warn of them.
Rewritten mark_unused(const Node& node);

/// A loop that is marked unrolled, or that runs at most once.
Rewritten unroll_loop(const Node& node);
/// A small nest gets a second copy, with no clamps or guards, for where it lies wholly inside the arrays.
Rewritten specialize_interior(const Node& node);
Rewritten prefetch_streams(const Node& node);
/// A parallel loop directly inside another joins it, if its steps are loops too. Any other becomes
/// sequential.
Rewritten collapse_parallel(const Node& node);

/// A clamp that inner loops or several statements repeat is computed once, at the top of a loop's body.
Rewritten name_clamps(const Node& node, const FreshName& fresh_name);

/// If a loop that is marked for vectors cannot have them, `obstacle` says why.
Rewritten vectorize_loop(const Node& node, std::int64_t vector_bytes, std::string& obstacle);
/// The width of the widest data in a loop. Indices do not count, since most of them are only subscripts.
[[nodiscard]] int widest_bits(const Node& loop);
/// Cuts a loop that is marked as a scan into strips of one vector, and a scalar tail.
Rewritten expand_scan(const Node& node, std::int64_t vector_bytes, const FreshName& fresh_name);
/// A small local array becomes a variable for each of its vectors.
Rewritten keep_in_registers(const Node& node, const FreshName& fresh_name);
/// A vector that straddles two vectors of a small local array is shuffled out of them, not reloaded.
Rewritten shuffle_window(const Node& node);

/// The heap arrays of a function, or of one thread of a parallel loop, become parts of one allocation.
Rewritten place_buffers(const Node& node);

// What rules build their results with.

/// Replaces each node by `change(node)`, children first.
[[nodiscard]] Node transform(const Node& node, const std::function<Node(const Node&)>& change);
[[nodiscard]] Node substitute(const Node& node, const Node& name, const Node& value);
[[nodiscard]] bool mentions(const Node& node, const Node& name);
/// Whether it calls a function of which the passes know nothing.
[[nodiscard]] bool has_effect(const Node& node);
/// The number of iterations of a loop of a counter from 0 by 1 to a constant.
[[nodiscard]] std::optional<std::int64_t> trip_count(const Node& node);
[[nodiscard]] Node with_schedule(const Node& loop, Schedule schedule);

}  // namespace hoist::loops::detail
