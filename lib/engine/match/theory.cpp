#include "hoist/match/detail/theory.hpp"

#include <algorithm>
#include <unordered_map>

#include "hoist/core/context.hpp"

namespace hoist::pack::matching {

void Theory::check_limits() {
  next_check_ = effort_ + effort_between_checks;
  Context* context = Context::current();
  if (context != nullptr && effort_ > max_effort) {
    context->stop(
        Stop{StopReason::size, {rule_.name}, "the rule can match one term in too many ways to try them all"});
  }
  if (effort_ > max_effort || (context != nullptr && !context->poll_now())) throw GaveUp();
}

bool Theory::equal(const Term& left, const Term& right) {
  if (left == right) return true;
  if (rule_.laws.empty()) return false;
  // Only a unit can change a term's size or its head.
  if (!rule_.has_units() && (left.size() != right.size() || left.head() != right.head())) return false;
  return canonical(left) == canonical(right);
}

const Term& Theory::without_units(const Term& term, const Laws* except) const {
  const Term* inner = &term;
  while (true) {
    const Laws* laws = laws_at(*inner);
    if (laws == nullptr || laws == except || !laws->unit) return *inner;
    const bool left_is_unit = (*inner)[0] == laws->unit;
    if (!left_is_unit && (*inner)[1] != laws->unit) return *inner;
    inner = &(*inner)[left_is_unit ? 1 : 0];
  }
}

void Theory::flatten(const Term& term, const Laws& laws, std::vector<const Term*>& operands,
                     std::uint32_t kept_units, bool open) {
  pending_.assign(1, &term);
  if (operands.empty()) operands.reserve(std::min<std::uint32_t>(term.size() / 2 + 1, 256));
  while (!pending_.empty()) {
    const Term& written = *pending_.back();
    pending_.pop_back();
    spend(1);
    const Term& operand = without_units(written, kept_units > 0 ? &laws : nullptr);
    if (operand.is(laws.symbol, 2) && (laws.associative || open)) {
      pending_.push_back(&operand[1]);
      pending_.push_back(&operand[0]);
      open = false;
    } else if (!laws.unit || operand != laws.unit) {
      // Another operator keeps its units, which a pattern may spell out.
      operands.push_back(written.is(laws.symbol, 2) ? &operand : &written);
    } else if (kept_units > 0) {
      --kept_units;
      operands.push_back(&operand);
    }
  }
}

Term Theory::join(const Laws& laws, std::span<const Term* const> operands) {
  spend(operands.size());
  if (operands.empty()) return laws.unit;
  Term sum = *operands.front();
  for (const Term* operand : operands.subspan(1)) sum = Term::call(laws.symbol, {sum, *operand});
  return sum;
}

Term Theory::join_result(const Laws& laws, std::span<const Term* const> operands) {
  constexpr std::size_t longest_chain = 64;
  if (operands.size() <= longest_chain) return join(laws, operands);
  constexpr std::size_t width = 4;
  std::vector<Term> level;
  level.reserve(operands.size() / width + 1);
  for (std::size_t i = 0; i < operands.size(); i += width) {
    level.push_back(join(laws, operands.subspan(i, std::min(width, operands.size() - i))));
  }
  for (; level.size() > 1; level.resize((level.size() + 1) / 2)) {
    for (std::size_t i = 0; i < level.size(); i += 2) {
      level[i / 2] = i + 1 == level.size() ? level[i] : Term::call(laws.symbol, {level[i], level[i + 1]});
    }
  }
  return level.front();
}

Term Theory::join_canonical(const Laws& laws, std::span<const Term> operands) {
  // An operand may have collapsed into a unit or into another sum.
  std::vector<const Term*> flat;
  for (const Term& operand : operands) flatten(operand, laws, flat, 0, false);
  if (laws.commutative) {
    std::ranges::sort(flat, [](const Term* left, const Term* right) {
      return left->hash() != right->hash() ? left->hash() < right->hash() : term::compare(*left, *right) < 0;
    });
  }
  return join(laws, flat);
}

bool Theory::is_plain(const Term& term) const {
  constexpr std::uint32_t largest_searched = 12;
  if (laws_at(term) != nullptr) return false;
  if (term.size() == term.arity() + 1) return true;
  return term.size() <= largest_searched &&
         std::ranges::all_of(term.children(), [&](const Term& child) { return is_plain(child); });
}

Term Theory::canonical(const Term& term) {
  if (is_plain(term)) return term;

  struct Task {
    const Term* term;
    /// Set on the second visit: where the results of its operands begin.
    std::size_t first_result = SIZE_MAX;
  };
  std::vector<Task> tasks{{&term}};
  std::vector<Term> results;
  std::vector<const Term*> operands;
  std::unordered_map<const void*, Term> known;
  while (!tasks.empty()) {
    const auto [node, first_result] = tasks.back();
    tasks.pop_back();
    const Laws* laws = laws_at(*node);
    if (first_result != SIZE_MAX) {
      const std::span<Term> children = std::span(results).subspan(first_result);
      Term result = laws != nullptr ? join_canonical(*laws, children) : node->rebuild(children);
      results.resize(first_result);
      if (node->is_shared()) known.emplace(node->identity(), result);
      results.push_back(std::move(result));
    } else if (is_plain(*node)) {
      results.push_back(*node);
    } else if (const auto found = known.find(node->identity()); found != known.end()) {
      results.push_back(found->second);
    } else {
      spend(1);
      tasks.push_back({node, results.size()});
      operands.clear();
      if (laws != nullptr && laws->associative) {
        flatten(*node, *laws, operands);
      } else {
        for (const Term& child : node->children()) operands.push_back(&child);
      }
      for (std::size_t i = operands.size(); i-- > 0;) tasks.push_back({operands[i]});
    }
  }
  return std::move(results.back());
}

}  // namespace hoist::pack::matching
