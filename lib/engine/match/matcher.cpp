#include "hoist/match/matcher.hpp"

#include "hoist/match/detail/attempt.hpp"
#include "search.hpp"

namespace hoist::pack {

Matcher::Matcher(std::shared_ptr<const Rule> rule) {
  struct Owner {
    explicit Owner(std::shared_ptr<const Rule> source) : rule(std::move(source)), compiled(*rule) {}
    std::shared_ptr<const Rule> rule;
    matching::CompiledRule compiled;
  };
  const auto owner = std::make_shared<const Owner>(std::move(rule));
  compiled_ = {owner, &owner->compiled};
}

std::optional<Term> Matcher::apply(const Term& term) const {
  Term result = matching::apply(*compiled_, term);
  return result ? std::optional(std::move(result)) : std::nullopt;
}

void Matcher::for_each_match(const Term& term, const std::function<bool(const Match&)>& visit) const {
  matching::TermNodes nodes;
  matching::Search search(*compiled_, nodes);
  const auto report = [&] {
    Match match{{}, search.result()};
    if (!match.result) return false;
    for (std::size_t slot = 0; slot < compiled_->variables.size(); ++slot) {
      const term::Symbol name = compiled_->variables[slot].name;
      if (!name.empty()) match.bindings.emplace(name.name(), search.value_of(slot));
    }
    return !visit(match);
  };
  try {
    search.find_all(term, report);
  } catch (const matching::GaveUp&) {
    return;
  }
}

const Rule& Matcher::rule() const { return compiled_->rule; }

void validate(const Rule& rule) { const matching::CompiledRule compiled(rule); }

}  // namespace hoist::pack
