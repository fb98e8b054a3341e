#include "contradiction.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <unordered_map>

#include "hoist/term/printer.hpp"

namespace hoist::egraph {
namespace {

/// A language may well take `true` for 1, so only constants of one family are compared.
std::uint64_t family_of(const Term& constant) {
  return constant.is_symbol() ? 0 : constant.is(term::Kind::string) ? 1 : 2;
}

bool must_differ(const Term& left, const Term& right) {
  if (!std::ranges::equal(left.attributes(), right.attributes())) return false;
  if (!left.is(term::Kind::real) && !right.is(term::Kind::real)) return true;
  if (left.is(term::Kind::big_integer) || right.is(term::Kind::big_integer)) return false;
  // Rules that hold for real numbers change how a sum is rounded.
  const auto value = [](const Term& number) {
    return number.is(term::Kind::real) ? number.as_real() : static_cast<double>(number.as_integer());
  };
  return std::abs(value(left) - value(right)) >
         1e-6 * std::max({1.0, std::abs(value(left)), std::abs(value(right))});
}

}  // namespace

std::optional<std::pair<Term, Term>> find_contradiction(const Graph& graph) {
  std::unordered_map<std::uint64_t, const Term*> first;
  for (const Id node : graph.constants()) {
    const Term& constant = graph.operators().form(graph.op(node));
    const auto [known, is_new] =
        first.try_emplace(std::uint64_t{graph.class_of(node)} << 2U | family_of(constant), &constant);
    if (!is_new && must_differ(*known->second, constant)) return std::pair(*known->second, constant);
  }
  return std::nullopt;
}

Stop contradiction_stop(const Term& from, const Term& to, std::span<const Move> moves) {
  constexpr std::size_t most_lines = 60;
  const auto text = [](const Term& term) { return term::print(term, {.limit = 200}); };
  std::string detail = "a wrong rule makes " + text(from) + " equal to " + text(to) + ":\n    " + text(from);
  std::set<std::string> rules;
  std::size_t steps = 0;
  std::vector<std::pair<Term, std::size_t>> above;
  Term here = from;
  for (const Move& move : moves) {
    if (move.kind == Move::Kind::down) {
      above.emplace_back(here, move.index);
      here = above.back().first[move.index];
    } else if (move.kind == Move::Kind::up) {
      here = above.back().first.with_child(above.back().second, here);
      above.pop_back();
    } else {
      here = move.after;
      const bool is_backwards = move.rule.text().starts_with(backwards_mark);
      const std::string rule(move.rule.text().substr(is_backwards ? 1 : 0));
      rules.insert(rule);
      if (++steps > most_lines) continue;
      Term whole = here;
      for (std::size_t level = above.size(); level-- > 0;)
        whole = above[level].first.with_child(above[level].second, whole);
      detail += "\n  = " + text(whole) + "    # " + rule + (is_backwards ? ", backwards" : "");
    }
  }
  if (steps > most_lines)
    detail += "\n  = " + text(to) + "    # " + std::to_string(steps - most_lines) + " more steps";
  detail += "\none of these steps does not hold";
  return {StopReason::error, {rules.begin(), rules.end()}, std::move(detail)};
}

}  // namespace hoist::egraph
