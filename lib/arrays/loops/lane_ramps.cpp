#include "lane_ramps.hpp"

#include <algorithm>

#include "index_arithmetic.hpp"
#include "rules.hpp"

namespace hoist::loops::detail {
namespace {

bool varies_by_ramps(const Node& node, const Node& lane, const Varies& varies) {
  if (!varies(node)) return true;
  const auto has_clamp = [&](const Node& subscript) {
    return any_node(subscript, [&](const Node& part) { return as_test(part) && varies(part); });
  };
  if (node.is(Kind::element)) return !has_clamp(node[1]) || unclamped(node[1], lane, varies);
  if (as_test(node)) return as_lane_test(node, lane, varies).has_value();
  const bool is_lazy = (node.is(Kind::select) || node.is(Kind::branch)) && !is_eager(node);
  if (is_lazy && has_clamp(node[0])) return false;
  return std::ranges::all_of(node.children(),
                             [&](const Node& part) { return varies_by_ramps(part, lane, varies); });
}

}  // namespace

std::optional<Node> unclamped(const Node& subscript, const Node& lane, const Varies& varies) {
  if (subscript == lane) return lane;
  if (is_clamp(subscript)) {
    if (varies(subscript[0]) == varies(subscript[1])) return std::nullopt;
    return unclamped(subscript[varies(subscript[0]) ? 0 : 1], lane, varies);
  }
  const Polynomial sum(subscript);
  std::optional<Polynomial> result;
  for (const Polynomial::Product& product : sum.products()) {
    if (std::ranges::none_of(product.atoms, varies)) continue;
    const Node& atom = product.atoms[0];
    if (result || product.atoms.size() != 1 || product.coefficient != 1 || atom == subscript)
      return std::nullopt;
    const std::optional<Node> inner = unclamped(atom, lane, varies);
    if (!inner) return std::nullopt;
    result = Polynomial(sum).add({-1, {atom}}).add(Polynomial(*inner));
  }
  return result ? std::optional(result->to_node()) : std::nullopt;
}

std::optional<LaneTest> as_lane_test(const Node& node, const Node& lane, const Varies& varies) {
  const std::optional<Test> test = is_index(node) ? std::nullopt : as_test(node);
  if (!test) return std::nullopt;
  for (const bool holds_first : {false, true}) {
    const Node rising =
        (holds_first ? Polynomial(integer(-1)).add(test->margin, -1) : test->margin).to_node();
    if (const std::optional<Node> plain = unclamped(rising, lane, varies))
      return LaneTest{rising, *plain, holds_first};
  }
  return std::nullopt;
}

bool has_only_ramps(const Node& loop) {
  return varies_by_ramps(loop[4], loop[0], [&](const Node& node) { return mentions(node, loop[0]); });
}

}  // namespace hoist::loops::detail
