#include "meanings.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "hoist/support/diagnostic.hpp"
#include "hoist/term/binders.hpp"

namespace hoist::pack::soundness {
namespace {

const SenseTable& standard_senses() {
  static const auto* const table = [] {
    auto* senses = new SenseTable;
    for (const matching::ScalarOperation& operation : matching::scalar_operations()) {
      (*senses)[term::Symbol(operation.name)].push_back({.arity = operation.arity, .operation = &operation});
    }
    add_primitives(*senses);
    add_standard_meanings(*senses);
    return senses;
  }();
  return *table;
}

}  // namespace

bool is_small_enough(const Term& term) {
  constexpr std::uint32_t largest = 50'000;
  constexpr std::size_t deepest = 200;
  if (term.size() > largest) return false;
  if (term.size() <= deepest) return true;
  for (std::vector<std::pair<const Term*, std::size_t>> pending{{&term, 0}}; !pending.empty();) {
    const auto [node, depth] = pending.back();
    pending.pop_back();
    if (depth > deepest) return false;
    for (const Term& child : node->children()) pending.emplace_back(&child, depth + 1);
  }
  return true;
}

void add_meaning(SenseTable& table, const Meaning& meaning, bool standard) {
  const std::span<const Term> parameters = meaning.left.children();
  const auto is_parameter = [&](const Term& term) {
    return term.is(term::Kind::meta) && term.arity() == 0 && std::ranges::count(parameters, term) == 1;
  };
  if (!meaning.left.is(term::Kind::call) || !std::ranges::all_of(parameters, is_parameter)) {
    throw support::InputError(meaning.place,
                              "the left side of a meaning is a symbol over distinct variables");
  }
  if (!is_small_enough(meaning.right)) throw support::InputError(meaning.place, "this meaning is too large");
  const Term body = term::replace(meaning.right, [&](const Term& part, std::uint32_t depth) {
    if (!part.is(term::Kind::meta) && !part.is(term::Kind::meta_run)) return Term();
    const auto found = std::ranges::find(parameters, part);
    if (found == parameters.end()) {
      throw support::InputError(meaning.place,
                                "`?" + std::string(part.name()) + "` is no parameter of this meaning");
    }
    return Term::variable(depth + static_cast<std::uint32_t>(parameters.end() - found) - 1);
  });
  table[meaning.left.symbol()].push_back(
      {.arity = parameters.size(), .body = body.share(), .standard = standard});
}

Meanings::Meanings(const Pack& pack) {
  // The nearest pack comes first, and so wins.
  std::vector<const Pack*> packs{&pack};
  for (std::size_t i = 0; i < packs.size(); ++i) {
    for (const Meaning& meaning : packs[i]->meanings) add_meaning(own_, meaning, false);
    for (const Import& import : packs[i]->imports) {
      if (import.pack != nullptr && std::ranges::count(packs, import.pack) == 0) packs.push_back(import.pack);
    }
  }
}

const Sense* Meanings::find(term::Symbol symbol, std::size_t arguments, bool standard) const {
  const auto distance = [&](const Sense& sense) {
    return sense.arity >= arguments ? std::pair(0, sense.arity - arguments)
                                    : std::pair(1, arguments - sense.arity);
  };
  const Sense* best = nullptr;
  for (const SenseTable* table : {&own_, &standard_senses()}) {
    const auto found = standard && table == &own_ ? table->end() : table->find(symbol);
    if (found == table->end()) continue;
    for (const Sense& sense : found->second) {
      if (best == nullptr || distance(sense) < distance(*best)) best = &sense;
    }
  }
  return best;
}

}  // namespace hoist::pack::soundness
