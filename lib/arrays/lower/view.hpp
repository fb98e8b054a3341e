#pragma once

#include <functional>
#include <vector>

#include "hoist/array/type.hpp"
#include "hoist/loops/ir.hpp"

namespace hoist::lower::detail {

using loops::Node;
using loops::Number;
using loops::Operator;

/// Data, or a place to write it, as a way to reach its scalars. Rearranging a view only changes the
/// arithmetic on its indices, and so costs no copy.
struct View {
  /// Of a scalar: an expression, which for a place can be assigned to.
  Node scalar = {};
  /// Of an array: its element. Of a pair: its part 0 or 1.
  std::function<View(const Node&)> at = nullptr;
  /// Of a scalar's place: it exists only where all of these hold.
  std::vector<Node> guards = {};
  /// Of an array: how loops over it should run.
  loops::Schedule schedule = loops::Schedule::sequential;

  [[nodiscard]] View part(int index) const { return at(loops::integer(index)); }
};

[[nodiscard]] View compound(std::function<View(const Node&)> at);
[[nodiscard]] View pair_of(View first, View second);

[[nodiscard]] Node plus(const Node& left, const Node& right);
[[nodiscard]] Node minus(const Node& left, const Node& right);
[[nodiscard]] Node times(const Node& left, const Node& right);

/// Windows that start every `step` elements. A split is windows as long as their step.
[[nodiscard]] View windows(View array, Node step);
[[nodiscard]] View joined(View rows, Node row_length);
[[nodiscard]] View transposed(View rows);
[[nodiscard]] View shifted(View array, Node distance);
/// `left` copies of the first element, the array, and then its last element without end.
[[nodiscard]] View padded(View array, Node left, Node length);
/// Applies `change` to each scalar of a view.
[[nodiscard]] View map_scalars(const View& view, std::function<View(View)> change);
/// A place whose elements from `length` on are thrown away.
[[nodiscard]] View truncated(View place, Node length);

/// The type of what `View::at` gives.
[[nodiscard]] const array::Type& part_type(const array::Type& type, const Node& index);

/// A scalar of `view`, with `index` for every subscript and the first part of every pair.
[[nodiscard]] View some_scalar(View view, const array::Type& type, const Node& index);

}  // namespace hoist::lower::detail
