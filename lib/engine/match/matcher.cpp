#include "hoist/match/matcher.hpp"

#include "hoist/match/detail/search.hpp"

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
  if (!matching::may_match(*compiled_, term)) return std::nullopt;
  std::optional<Term> result;
  try {
    matching::Search search(*compiled_);
    search.run(term, [&] {
      result = search.result();
      return true;
    });
  } catch (const matching::GaveUp&) {
    return std::nullopt;
  }
  return result;
}

void Matcher::for_each_match(const Term& term, const std::function<bool(const Match&)>& visit) const {
  matching::Search search(*compiled_);
  const auto report = [&] {
    Match match{{}, search.result()};
    for (std::size_t slot = 0; slot < compiled_->variables.size(); ++slot) {
      match.bindings.emplace(compiled_->variables[slot].name.name(), search.value_of(slot));
    }
    return !visit(match);
  };
  try {
    search.run(term, report, true);
  } catch (const matching::GaveUp&) {
    return;
  }
}

const Rule& Matcher::rule() const { return compiled_->rule; }

void validate(const Rule& rule) { const matching::CompiledRule compiled(rule); }

}  // namespace hoist::pack
