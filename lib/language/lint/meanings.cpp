#include "hoist/lint/meanings.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "hoist/match/detail/scalar.hpp"
#include "hoist/term/binders.hpp"
#include "lint.hpp"

namespace hoist::pack {
namespace {

bool is_standard_call(const Term& call) {
  if (!call.is(term::Kind::call)) return false;
  if (const auto* operation = matching::find_scalar_operation(call.symbol(), matching::Dialect::programs))
    return operation->arity == call.arity();
  return std::ranges::any_of(matching::derived_symbols(), [&](const matching::DerivedSymbol& derived) {
    return derived.name == call.name() && derived.parameters.size() == call.arity();
  });
}

bool has_symbol(std::span<const Term> terms, term::Symbol symbol) {
  bool found = false;
  for (const Term& whole : terms) {
    term::for_each_subterm(whole,
                           [&](const Term& part, std::uint32_t) { return !(found |= part.is(symbol)); });
  }
  return found;
}

std::string spelling_of(std::string_view name) {
  static const std::map<std::string_view, std::string_view> signs = {
      {"add", "+"}, {"sub", "-"}, {"mul", "*"}, {"div", "/"}, {"mod", "%"}};
  const auto sign = signs.find(name);
  return "'" + std::string(sign == signs.end() ? name : sign->second) + "'";
}

}  // namespace

std::vector<support::Diagnostic> other_meanings(const Library& library, std::string_view strategy,
                                                std::span<const Term> programs) {
  const auto plan = library.plan(strategy);
  const auto held = library.workspace().lock();
  std::vector<support::Diagnostic> warnings;
  std::set<const Meaning*> met;
  const auto look_at = [&](const Definition& rule, const Meaning& meaning, const Pack& home) {
    if (met.contains(&meaning) || !is_standard_call(meaning.left)) return;
    const term::Symbol symbol = meaning.left.symbol();
    if (!has_symbol(std::vector{rule.left, rule.right}, symbol)) return;
    met.insert(&meaning);
    if (!has_symbol(programs, symbol)) return;
    warnings.push_back({support::Severity::warning,
                        meaning.place,
                        "the pack '" + home.name + "' gives " + spelling_of(symbol.name()) +
                            " another meaning than it has in a program, so its rules may change the result",
                        {{rule.place, "'" + rule.name + "' is one that relies on it"}},
                        "use these rules only on values for which the two meanings agree"});
  };
  for (const Plan* part : library.workspace().reachable_with_conditions(*plan)) {
    for (const Plan::Origin& origin : part->origins) {
      for (const Pack* visible : library.workspace().catalog().visible_from(*origin.definition->pack)) {
        for (const Meaning& meaning : visible->meanings) look_at(*origin.definition, meaning, *visible);
      }
    }
  }
  return warnings;
}

}  // namespace hoist::pack
