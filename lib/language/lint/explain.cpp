#include "hoist/lint/explain.hpp"

#include <algorithm>
#include <optional>
#include <unordered_set>
#include <utility>

#include "hoist/pack/plan.hpp"
#include "hoist/term/printer.hpp"

namespace hoist::pack {
namespace {

/// Rules times nodes: explaining must not take far longer than the run did.
constexpr std::uint64_t explanation_budget = 2'000'000;
constexpr std::size_t longest_path_shown = 12;

/// Follows named strategies and sequences to the part that fails, and moves `term` along.
const Plan& failing_part(const Library& library, const Plan& whole, Term& term, const RunOptions& options) {
  const Plan* part = &whole;
  while (part->operation == Operation::named || part->operation == Operation::sequence) {
    const Plan* next = part->operands.back();
    for (const Plan* operand : std::span(part->operands).first(part->operands.size() - 1)) {
      RewriteResult<Term> result = run(library.strategy(*operand), term, options);
      if (!result) {
        next = operand;
        break;
      }
      term = std::move(*result);
    }
    part = next;
  }
  return *part;
}

std::string unused_match(const Plan& part, const Rule& rule, const Site& site) {
  std::string text = rule.name + " applies " + describe_site(site);
  if (part.operation == Operation::rules && !site.path.empty()) {
    const std::string hint = part.text.size() > 60 ? "topdown" : "topdown(" + part.text + ")";
    return text + "; a rule is tried only at the root, and " + hint + " looks further";
  }
  return text + ", but " + (part.text.size() > 60 ? "the strategy" : part.text) + " needs more than that";
}

}  // namespace

Site site_in(Context& context, const Term& subterm) {
  Site site{context.path().indices(), subterm, {}};
  for (std::size_t level = 0; level < context.depth(); ++level) {
    const Ancestor<Term> above = context.ancestor<Term>(level);
    if (above.node.binds(above.index)) site.scope.emplace_back(above.node.name());
  }
  return site;
}

std::string describe_site(const Site& site) {
  if (site.path.empty()) return "at the root";
  std::string text = "at ";
  for (std::size_t level = 0; level < std::min(site.path.size(), longest_path_shown); ++level) {
    text.append(level == 0 ? "" : ".").append(std::to_string(site.path[level]));
  }
  if (site.path.size() > longest_path_shown) text += "... (depth " + std::to_string(site.path.size()) + ")";
  return text + ", in " + term::print(site.subterm, {.scope = site.scope, .limit = 100});
}

std::string explain_failure(const Library& library, const Plan& plan, const Term& input,
                            const RunOptions& options) {
  RunOptions unobserved = options;
  unobserved.observers.clear();
  Term term = input;
  const Plan& part = failing_part(library, plan, term, unobserved);

  std::string match;
  std::string miss;
  std::size_t best_score = 0;
  const auto search = [&](const Term& whole) -> RewriteResult<Term> {
    std::uint64_t spent = 0;
    std::unordered_set<const Rule*> seen;
    for (const Plan* choice : reachable(part)) {
      for (const RuleSet::Entry& entry : choice->entries) {
        if (spent > explanation_budget || Context::current()->stopped()) return unchanged(whole);
        if (!seen.insert(entry.rule.get()).second) continue;
        spent += whole.size();
        const NearMisses found = find_near_misses(entry.rule, whole, {.max_misses = 1, .max_matches = 1});
        if (match.empty() && !found.matches.empty())
          match = unused_match(part, *entry.rule, found.matches.front());
        if (found.misses.empty() || (!miss.empty() && found.misses.front().score <= best_score)) continue;
        const NearMiss& nearest = found.misses.front();
        best_score = nearest.score;
        miss =
            "nearest miss: " + entry.rule->name + " " + describe_site(nearest.site) + ": " + nearest.message;
        for (const std::string& cause : nearest.causes) miss.append("\n").append(cause);
      }
    }
    return unchanged(whole);
  };
  // Conditions may run strategies, so the search keeps to the same limits.
  static_cast<void>(run(Strategy<Term>(search), term, unobserved));

  std::string text = match.empty() || miss.empty() ? match + miss : match + "\n" + miss;
  if (!text.empty() && term.identity() != input.identity()) {
    text = "by then the term was " + term::print(term, {.limit = 200}) + "\n" + text;
  }
  return text;
}

}  // namespace hoist::pack
