#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "index_arithmetic.hpp"
#include "rules.hpp"

namespace hoist::loops::detail {
namespace {

/// The body of a scan: statements, `total = total op term`, and statements that use the total.
struct ScanStep {
  std::vector<Node> before;
  Node total;
  Operator op;
  Node term;
  Node after;
};

std::optional<ScanStep> as_scan_step(const Node& body) {
  const std::vector<Node>& statements = body.children();
  const auto is_update = [](const Node& node) { return node.is(Kind::assign) && node[0].is(Kind::variable); };
  const auto last = std::find_if(statements.rbegin(), statements.rend(), is_update);
  if (last == statements.rend() || last->op() != Operator::none) return std::nullopt;
  const Node& total = (*last)[0];
  const Node& value = (*last)[1];
  const bool is_associative = value.is(Operator::add) || value.is(Operator::mul) || value.is(Operator::min) ||
                              value.is(Operator::max);
  if (!is_associative || is_promoted(value) || (value[0] != total && value[1] != total)) return std::nullopt;
  ScanStep step{{statements.begin(), last.base() - 1},
                total,
                value.op(),
                value[value[0] == total ? 1 : 0],
                block({last.base(), statements.end()})};
  const auto is_needed_after = [&](const Node& statement) {
    return statement.is(Kind::declare) &&
           any_node(step.after, [&](const Node& part) { return part.text() == statement.text(); });
  };
  if (mentions(step.term, total) || mentions(block(step.before), total) ||
      std::ranges::any_of(step.before, is_needed_after))
    return std::nullopt;
  return step;
}

Node in_all_lanes(const Node& scalar, int lanes) {
  return Node({Kind::broadcast, {}, type_of(scalar.number(), lanes)}, {scalar});
}

/// Each lane of `sums` moves up by `distance`. The lowest get what leaves them as they are under `op`.
Node moved_up(const Node& sums, int distance, Operator op) {
  const int lanes = sums.type().lanes;
  const Number number = sums.number();
  const Node zero = is_real(number) ? real(-0.0, type_of(number)) : literal(0, number);
  const bool has_identity = op == Operator::add || op == Operator::mul;
  std::vector<Node> parts = {
      has_identity ? in_all_lanes(op == Operator::add ? zero : literal(1, number), lanes) : sums, sums};
  for (int lane = 0; lane < lanes; ++lane)
    parts.push_back(integer(lane < distance && !has_identity ? lane : lanes + lane - distance));
  return Node({Kind::permute, {}, sums.type()}, std::move(parts));
}

/// Replaces the terms in `strip`, a vector in memory, by their totals. Only one scalar operation waits for
/// the strip before.
std::vector<Node> totals_of(const ScanStep& step, const Node& strip, const std::string& name) {
  const int lanes = strip.type().lanes;
  const Node sums = variable(name, strip.type());
  std::vector<Node> statements = {declare(name, sums.type(), strip)};
  for (int distance = 1; distance < lanes; distance *= 2)
    statements.push_back(assign(sums, operation(step.op, {moved_up(sums, distance, step.op), sums})));
  statements.push_back(assign(strip, operation(step.op, {in_all_lanes(step.total, lanes), sums})));
  statements.push_back(
      assign(step.total, operation(step.op, {step.total, element(sums, integer(lanes - 1))})));
  return statements;
}

}  // namespace

Rewritten expand_scan(const Node& node, std::int64_t vector_bytes, const FreshName& fresh_name) {
  if (node.label().schedule != Schedule::scan || !node[0].is(Kind::counter) || constant_of(node[1]) != 0 ||
      constant_of(node[3]) != 1)
    return std::nullopt;
  const std::optional<ScanStep> step = as_scan_step(node[4]);
  if (!step || step->total.number() <= Number::truth) return std::nullopt;
  const int lanes =
      static_cast<int>(vector_bytes * 8 / std::max(widest_bits(node), traits(step->total.number()).bits));
  if (lanes < 2) return std::nullopt;
  const auto loop = [](const Node& name, const Node& count, const Node& body, Schedule schedule) {
    return for_loop(name, integer(0), count, integer(1), body, schedule);
  };
  const auto from_strip = [&](const Node& body, const Node& number, const Node& offset) {
    return substitute(body, node[0],
                      operation(Operator::add, {operation(Operator::mul, {number, integer(lanes)}), offset}));
  };

  const Node number = counter(fresh_name("strip"), {.low = 0});
  const Node lane = counter(fresh_name("lane"), {0, lanes - 1});
  const Node terms({Kind::variable, fresh_name("terms"), step->total.type(), lanes});
  std::vector<Node> first = step->before;
  first.push_back(assign(element(terms, lane), step->term));
  std::vector<Node> strip = {
      declare(terms.text(), terms.type(), {}, {integer(lanes)}, Storage::aligned),
      loop(lane, integer(lanes), from_strip(block(first), number, lane), Schedule::vector)};
  const Node all_terms({Kind::vector_at, {}, type_of(terms.number(), lanes)}, {terms, integer(0)});
  for (const Node& statement : totals_of(*step, all_terms, fresh_name("sums"))) strip.push_back(statement);
  strip.push_back(loop(lane, integer(lanes),
                       from_strip(substitute(step->after, step->total, element(terms, lane)), number, lane),
                       Schedule::vector));

  const Node strips = operation(Operator::div, {node[2], integer(lanes)});
  const Node rest = operation(Operator::mod, {node[2], integer(lanes)});
  return block({loop(number, strips, block(std::move(strip)), Schedule::sequential),
                loop(lane, rest, from_strip(node[4], strips, lane), Schedule::sequential)});
}

}  // namespace hoist::loops::detail
