#include <algorithm>

#include "hoist/match/detail/compiled_rule.hpp"
#include "hoist/term/binders.hpp"

namespace hoist::pack::matching {
namespace {

/// The path to the first `|` that lies in no other; false if there is none.
bool find_either(const Term& pattern, std::vector<std::size_t>& path) {
  if (pattern.is(term::Form::either)) return true;
  for (path.push_back(0); path.back() < pattern.arity(); ++path.back()) {
    if (find_either(pattern[path.back()], path)) return true;
  }
  path.pop_back();
  return false;
}

Term with_alternative(const Term& pattern, std::span<const std::size_t> path, std::size_t chosen) {
  if (path.empty()) return pattern[chosen];
  return pattern.with_child(path.front(), with_alternative(pattern[path.front()], path.subspan(1), chosen));
}

/// Whether the alternatives are the only choices, so that trying each in turn finds the same match first.
bool has_only_alternatives(const Rule& rule) {
  bool has_either = false;
  bool has_other = rule.left.size() > PatternCompiler::max_parts;
  term::for_each_subterm(rule.left, [&](const Term& part, std::uint32_t) {
    has_either = has_either || part.is(term::Form::either);
    has_other = has_other || part.is(term::Kind::meta_run) || part.is(term::Kind::apply) ||
                (part.is(term::Form::either) && part.has_attributes()) ||
                (part.is(term::Kind::call) && rule.laws_of(part.symbol()) != nullptr);
    return !has_other;
  });
  return has_either && !has_other;
}

}  // namespace

std::vector<std::shared_ptr<const Rule>> variants_of(const std::shared_ptr<const Rule>& rule) {
  constexpr std::size_t most_variants = 32;
  if (!has_only_alternatives(*rule)) return {rule};
  std::vector<std::shared_ptr<const Rule>> variants;
  for (std::vector<Term> pending{rule->left}; !pending.empty();) {
    if (variants.size() + pending.size() > most_variants) return {rule};
    const Term left = std::move(pending.back());
    pending.pop_back();
    if (std::vector<std::size_t> path; find_either(left, path)) {
      const Term* either = &left;
      for (const std::size_t index : path) either = &(*either)[index];
      for (std::size_t chosen = either->arity(); chosen-- > 0;)
        pending.push_back(with_alternative(left, path, chosen));
    } else {
      auto variant = std::make_shared<Rule>(*rule);
      variant->left = left.share();
      variants.push_back(std::move(variant));
    }
  }
  return variants;
}

}  // namespace hoist::pack::matching
