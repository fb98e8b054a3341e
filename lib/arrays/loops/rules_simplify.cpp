#include <algorithm>
#include <numeric>
#include <utility>

#include "index_arithmetic.hpp"
#include "rules.hpp"

namespace hoist::loops::detail {
namespace {

bool is_pure_index(const Node& node) { return is_index(node) && !has_effect(node); }

bool is_spliceable(const Node& node) {
  return node.is(Kind::block) &&
         std::ranges::none_of(node.children(), [](const Node& child) { return child.is(Kind::declare); });
}

/// A polynomial as `whole * factor + rest`.
struct Multiples {
  Polynomial whole;
  Polynomial rest;

  Multiples(const Polynomial& sum, std::int64_t factor) {
    for (const Polynomial::Product& product : sum.products()) {
      if (product.coefficient % factor == 0) {
        whole.add({product.coefficient / factor, product.atoms});
      } else {
        rest.add(product);
      }
    }
    rest.add({sum.constant(), {}});
  }
};

/// `(i * k + j) / (m * k)` is `i / m` if `0 <= j < k`, and the remainder is `i % m * k + j`.
Rewritten cancel_factor(const Node& division, const Polynomial& dividend, std::int64_t divisor) {
  for (const Polynomial::Product& product : dividend.products()) {
    const std::int64_t factor = std::gcd(product.coefficient % divisor, divisor);
    Multiples parts(dividend, factor);
    const Range range = parts.rest.range();
    if (factor == 1 || factor == divisor || range.low < 0 || range.high >= factor) continue;
    const Node smaller = operation(division.op(), {parts.whole.to_node(), integer(divisor / factor)});
    return division.is(Operator::div) ? smaller : parts.rest.add({factor, {smaller}}).to_node();
  }
  return std::nullopt;
}

}  // namespace

Rewritten collect_terms(const Node& node) {
  const bool is_arithmetic = node.is(Operator::add) || node.is(Operator::sub) || node.is(Operator::mul);
  if (!is_arithmetic || !is_pure_index(node)) return std::nullopt;
  const Node normal = Polynomial(node).to_node();
  return normal == node ? std::nullopt : Rewritten(normal);
}

Rewritten decide_by_range(const Node& node) {
  const std::optional<Test> test = as_test(node);
  if (!test || has_effect(node)) return std::nullopt;
  const Range margin = test->margin.range();
  if (margin.low >= 0) return test->result;
  if (is_index(node)) return margin.high <= 0 ? Rewritten(node[1]) : std::nullopt;
  return margin.high < 0 ? Rewritten(integer(0, node.type())) : std::nullopt;
}

Rewritten simplify_division(const Node& node) {
  const bool is_quotient = node.is(Operator::div);
  if ((!is_quotient && !node.is(Operator::mod)) || !is_pure_index(node)) return std::nullopt;
  const std::int64_t divisor = constant_of(node[1]).value_or(0);
  // C rounds towards zero, so the identities hold only where nothing is negative.
  if (divisor <= 0 || range_of(node[0]).low < 0) return std::nullopt;

  const Polynomial dividend(node[0]);
  auto [whole, rest] = Multiples(dividend, divisor);
  const Range range = rest.range();
  if (range.low < 0) return std::nullopt;
  if (range.high != Range().high && range.low / divisor == range.high / divisor) {
    const std::int64_t carry = range.low / divisor;
    return is_quotient ? whole.add({carry, {}}).to_node() : rest.add({-carry * divisor, {}}).to_node();
  }
  if (whole.products().empty()) return cancel_factor(node, dividend, divisor);
  const Node smaller = node.with_child(0, rest.to_node());
  return is_quotient ? whole.add({1, {smaller}}).to_node() : smaller;
}

Rewritten join_division(const Node& node) {
  if (!node.is(Operator::add) || !is_pure_index(node)) return std::nullopt;
  const Polynomial sum(node);
  for (const Polynomial::Product& product : sum.products()) {
    const auto remainder =
        std::ranges::find_if(product.atoms, [](const Node& atom) { return atom.is(Operator::mod); });
    if (remainder == product.atoms.end()) continue;
    const Node quotient = operation(Operator::div, {(*remainder)[0], (*remainder)[1]});
    if (!mentions(node, quotient)) continue;
    const Node expanded =
        operation(Operator::sub, {(*remainder)[0], operation(Operator::mul, {quotient, (*remainder)[1]})});
    Node joined = Polynomial(substitute(node, *remainder, expanded)).to_node();
    if (!mentions(joined, quotient)) return joined;
  }
  return std::nullopt;
}

Rewritten take_branch(const Node& node) {
  if ((node.is(Kind::branch) || node.is(Kind::select)) && node[0].is(Kind::integer)) {
    return node[constant_of(node[0]) != 0 ? 1 : 2];
  }
  if (!node.is(Operator::and_)) return std::nullopt;
  if (constant_of(node[0]) == 0) return node[0];
  for (const std::size_t side : {0U, 1U}) {
    const Node& other = node[1 - side];
    const bool is_truth_value = as_test(other) || other.is(Operator::and_) || constant_of(other) == 1;
    if (constant_of(node[side]) == 1 && is_truth_value && other.type() == node.type()) return other;
  }
  return std::nullopt;
}

Rewritten drop_idle_statement(const Node& node) {
  const bool is_idle = (node.is(Kind::assign) && node.op() == Operator::none && node[0] == node[1]) ||
                       (node.is(Kind::for_loop) && node[4].children().empty()) ||
                       (node.is(Kind::branch) && node[1].children().empty() && node[2].children().empty());
  return is_idle && !has_effect(node) ? Rewritten(block({})) : std::nullopt;
}

Rewritten flatten_blocks(const Node& node) {
  if (!node.is(Kind::block)) return std::nullopt;
  if (node.children().size() == 1 && node[0].is(Kind::block)) return node[0];
  if (std::ranges::none_of(node.children(), is_spliceable)) return std::nullopt;
  std::vector<Node> statements;
  for (const Node& child : node.children()) {
    if (is_spliceable(child)) {
      statements.insert(statements.end(), child.children().begin(), child.children().end());
    } else {
      statements.push_back(child);
    }
  }
  return block(std::move(statements));
}

Rewritten initialize_declaration(const Node& node) {
  if (!node.is(Kind::block)) return std::nullopt;
  std::vector<Node> statements;
  for (const Node& next : node.children()) {
    const Node last = statements.empty() ? Node() : statements.back();
    const bool is_bare = last.is(Kind::declare) && !last[0] && last.label().storage == Storage::automatic;
    if (is_bare && next.is(Kind::assign) && next.op() == Operator::none &&
        next[0] == variable(last.text(), last.type())) {
      statements.back() = last.with_child(0, next[1]);
    } else {
      statements.push_back(next);
    }
  }
  return statements.size() == node.children().size() ? std::nullopt : Rewritten(block(std::move(statements)));
}

}  // namespace hoist::loops::detail
