#include "view.hpp"

#include <memory>
#include <utility>

namespace hoist::lower::detail {
namespace {

bool is_number(const Node& node, std::int64_t value) {
  return node.is(loops::Kind::integer) && node.label().integer == value;
}

}  // namespace

View compound(std::function<View(const Node&)> at) {
  // Views are built on views, and without sharing each copy would copy them all.
  const auto shared = std::make_shared<const std::function<View(const Node&)>>(std::move(at));
  return {.at = [shared](const Node& index) { return (*shared)(index); }};
}

View pair_of(View first, View second) {
  return compound([first = std::move(first), second = std::move(second)](const Node& part) {
    return is_number(part, 0) ? first : second;
  });
}

Node plus(const Node& left, const Node& right) {
  return is_number(left, 0)    ? right
         : is_number(right, 0) ? left
                               : loops::operation(Operator::add, {left, right});
}

Node minus(const Node& left, const Node& right) {
  return is_number(right, 0) ? left : loops::operation(Operator::sub, {left, right});
}

Node times(const Node& left, const Node& right) {
  if (is_number(left, 0) || is_number(right, 1)) return left;
  return is_number(left, 1) ? right : loops::operation(Operator::mul, {left, right});
}

View windows(View array, Node step) {
  return compound([array = std::move(array), step = std::move(step)](const Node& window) {
    return shifted(array, times(window, step));
  });
}

View joined(View rows, Node row_length) {
  return compound([rows = std::move(rows), length = std::move(row_length)](const Node& index) {
    return rows.at(loops::operation(Operator::div, {index, length}))
        .at(loops::operation(Operator::mod, {index, length}));
  });
}

View transposed(View rows) {
  return compound([rows = std::move(rows)](const Node& column) {
    return compound([rows, column](const Node& row) { return rows.at(row).at(column); });
  });
}

View shifted(View array, Node distance) {
  return compound([array = std::move(array), distance = std::move(distance)](const Node& index) {
    return array.at(plus(distance, index));
  });
}

View padded(View array, Node left, Node length) {
  return compound(
      [array = std::move(array), left = std::move(left), length = std::move(length)](const Node& index) {
        const Node below_end =
            loops::operation(Operator::min, {minus(index, left), minus(length, loops::integer(1))});
        return array.at(is_number(left, 0) ? below_end
                                           : loops::operation(Operator::max, {below_end, loops::integer(0)}));
      });
}

View map_scalars(const View& view, std::function<View(View)> change) {
  if (!view.at) return change(view);
  View changed = compound(
      [view, change = std::move(change)](const Node& index) { return map_scalars(view.at(index), change); });
  changed.schedule = view.schedule;
  return changed;
}

View truncated(View place, Node length) {
  return compound([place = std::move(place), length = std::move(length)](const Node& index) {
    return map_scalars(place.at(index),
                       [guard = loops::operation(Operator::lt, {index, length})](View scalar) {
                         scalar.guards.push_back(guard);
                         return scalar;
                       });
  });
}

const array::Type& part_type(const array::Type& type, const Node& index) {
  return type.is_pair() && is_number(index, 1) ? type.second() : type.first();
}

View some_scalar(View view, const array::Type& type, const Node& index) {
  for (const array::Type* inner = &type; !inner->is_scalar(); inner = &inner->first()) {
    view = inner->is_pair() ? view.part(0) : view.at(index);
  }
  return view;
}

}  // namespace hoist::lower::detail
