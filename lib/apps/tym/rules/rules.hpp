// The optimiser's rules. Each gives null where it does not apply.
#pragma once

#include "node.hpp"

namespace hoist::tym::rules {

/// `2 * pi` => `6.28…`
Tree fold_constants(const Tree& tree);
/// `x * 1`, `x / 1`, `x - 0` => `x`, and `i + 0` for ints: `-0.0 + 0` is `0`.
Tree drop_identity(const Tree& tree);
/// `if true A else B` => `A`
Tree fold_branch(const Tree& tree);
/// `int(real(i) + 1)` => `i + 1`, and comparisons: a real holds these results exactly, or both saturate.
Tree narrow_to_int(const Tree& tree);
/// `x ^ 2` => `square(x)`, which rounds as `pow` does.
Tree square_power(const Tree& tree);

/// `a + b` on arrays => `map(each(a) + each(b))`
Tree elementwise_loop(const Tree& tree);
/// `each(map(e))` => `e`: no array is made for the inner result.
Tree fuse_elementwise(const Tree& tree);

/// A loop nest => one test of its subscripts' extremes, a nest with no checks, and the nest as it was for
/// when the test fails. That raises the same error, or grows the array, at the same iteration.
Tree hoist_range_checks(const Tree& tree);
/// Drops the test of `x(i)` for `i = 1:numel(x)`, and its like.
Tree prove_range_checks(const Tree& tree);

/// `for i { for j S }` => `for j { for i S }`, if that walks more arrays down their columns and every
/// element is still read and written in the same order.
Tree interchange_loops(const Tree& tree);
/// `for i { A; for k B }` => `for i A; for i { for k B }`, if that allows an interchange.
Tree distribute_loop(const Tree& tree);

/// Computes before a loop what does not change in it and cannot raise an error.
Tree hoist_invariants(const Tree& tree);

// What the rules share.

/// Replaces nodes from the top down, as part of one step. `replacement` gives null to keep a node.
Tree substitute(const Tree& tree, const std::function<Tree(const Tree&)>& replacement);
/// A name that no other variable has.
std::string fresh_name(const std::string& hint);

}  // namespace hoist::tym::rules
