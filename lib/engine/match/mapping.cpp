#include "hoist/match/mapping.hpp"

#include <algorithm>

#include "hoist/support/diagnostic.hpp"
#include "hoist/term/binders.hpp"
#include "hoist/term/printer.hpp"

namespace hoist::pack::detail {
namespace {

/// The first part of a side for which there is no word, or null.
Term first_foreign_part(const Term& side, const Rule& rule, std::span<const Word> words) {
  Term found;
  term::for_each_subterm(side, [&](const Term& part, std::uint32_t) {
    if (found) return false;
    if (part.is(term::Form::computed) || part.is(term::Form::test) || part.is(term::Form::either))
      return false;
    if (part.is(term::Kind::form) || part.is(term::Kind::meta) || part.is(term::Kind::meta_run) ||
        part.is(term::Kind::apply))
      return true;
    const bool has_run = std::ranges::count(part.children(), term::Kind::meta_run, &Term::kind) != 0;
    const bool has_word =
        has_run ? std::ranges::any_of(words, [&](const Word& word) { return part.is(word.symbol); })
                : find_word(words, part, part.arity()) != words.size();
    // Below the root of a left side, an operator with a unit need not be in the program.
    const Laws* laws =
        &side == &rule.left && &part != &side && part.arity() != 0 ? rule.laws_of(part.symbol()) : nullptr;
    if (!has_word && (laws == nullptr || !laws->unit)) found = part;
    return !found;
  });
  return found;
}

}  // namespace

std::size_t find_word(std::span<const Word> words, const Term& term, std::size_t arity) {
  std::size_t fallback = words.size();
  for (std::size_t index = 0; index < words.size(); ++index) {
    const Word& word = words[index];
    if (!term.is(word.kind) || (word.arity != any_arity && word.arity != arity)) continue;
    if (term.is(word.symbol)) return index;
    if (word.symbol.empty() && fallback == words.size()) fallback = index;
  }
  return fallback;
}

bool may_match(const Rule& rule, std::span<const Word> words) {
  if (first_foreign_part(rule.left, rule, words)) return false;
  const std::string refusal = "rule '" + rule.name + "' cannot rewrite this kind of tree: ";
  if (const Term part = first_foreign_part(rule.right, rule, words)) {
    throw support::InputError(rule.place_of(part, rule.place),
                              refusal + "the mapping has no node for " + term::print(part),
                              "add it to the mapping, or leave the rule out");
  }
  for (const auto& function : rule.functions) {
    if (function->reads_context && function->needs_scope)
      throw support::InputError(rule.place, refusal + "its condition '" + std::string(function->name.name()) +
                                                "' reads a term's scope");
  }
  return true;
}

}  // namespace hoist::pack::detail
