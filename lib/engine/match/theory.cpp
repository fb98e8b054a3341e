#include "theory.hpp"

#include <unordered_map>

#include "hoist/core/context.hpp"

namespace hoist::pack::matching {
namespace {

const Laws* laws_of_root(const Term& term, const Rule& rule) {
  return term.arity() == 2 && term.is(term::Kind::call) ? rule.laws_of(term.symbol()) : nullptr;
}

/// The operands under all the operators that `sum` may be bracketed with again: those with its attributes.
void open_sum(const Term& sum, const Term& top, const Laws& laws, std::vector<const Term*>& operands,
              Effort& effort) {
  for (std::vector<const Term*> pending{&top}; !pending.empty();) {
    const Term& next = *pending.back();
    pending.pop_back();
    effort.spend(1);
    if (next.is(laws.symbol, 2) && (laws.associative || &next == &sum) &&
        std::ranges::equal(next.attributes(), sum.attributes())) {
      pending.insert(pending.end(), {&next[1], &next[0]});
    } else {
      operands.push_back(&next);
    }
  }
}

Term join_canonical(const Term& sum, const Laws& laws, std::span<const Term> operands, Effort& effort) {
  // An operand may have collapsed into a unit or into another sum.
  std::vector<const Term*> flat;
  for (const Term& operand : operands) {
    if (operand.is(laws.symbol, 2)) {
      open_sum(sum, operand, laws, flat, effort);
    } else if (!laws.unit ||
               (operand.has_attributes() ? operand.with_attributes({}) : operand) != laws.unit) {
      flat.push_back(&operand);
    }
  }
  if (flat.empty()) return laws.unit;
  if (laws.commutative) {
    std::ranges::sort(flat, [](const Term* left, const Term* right) {
      return left->hash() != right->hash() ? left->hash() < right->hash() : term::compare(*left, *right) < 0;
    });
  }
  Term joined = *flat.front();
  for (const Term* operand : std::span(flat).subspan(1)) {
    std::array pair{std::move(joined), *operand};
    joined = sum.rebuild(pair);
  }
  return joined;
}

}  // namespace

void Effort::check_limits() {
  next_check_ = spent_ + between_checks;
  Context* context = Context::current();
  if (context != nullptr && spent_ > most) {
    context->stop(
        Stop{StopReason::size, {rule_.name}, "the rule can match one term in too many ways to try them all"});
  }
  if (spent_ > most || (context != nullptr && !context->poll_now())) throw GaveUp();
}

bool is_free_of_laws(const Term& term, const Rule& rule) {
  constexpr std::uint32_t largest_searched = 12;
  if (laws_of_root(term, rule) != nullptr) return false;
  if (term.size() == term.arity() + 1) return true;
  return term.size() <= largest_searched && std::ranges::all_of(term.children(), [&](const Term& child) {
           return is_free_of_laws(child, rule);
         });
}

Term canonical_form(const Term& term, const Rule& rule, Effort& effort) {
  if (is_free_of_laws(term, rule)) return term;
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
    const Laws* laws = laws_of_root(*node, rule);
    if (first_result != SIZE_MAX) {
      const std::span<Term> children = std::span(results).subspan(first_result);
      Term result =
          laws != nullptr ? join_canonical(*node, *laws, children, effort) : node->rebuild(children);
      results.resize(first_result);
      if (node->is_shared()) known.emplace(node->identity(), result);
      results.push_back(std::move(result));
    } else if (is_free_of_laws(*node, rule)) {
      results.push_back(*node);
    } else if (const auto found = known.find(node->identity()); found != known.end()) {
      results.push_back(found->second);
    } else {
      tasks.push_back({node, results.size()});
      operands.clear();
      if (laws != nullptr) {
        open_sum(*node, *node, *laws, operands, effort);
      } else {
        for (const Term& child : node->children()) operands.push_back(&child);
      }
      for (std::size_t i = operands.size(); i-- > 0;) tasks.push_back({operands[i]});
    }
  }
  return std::move(results.back());
}

}  // namespace hoist::pack::matching
