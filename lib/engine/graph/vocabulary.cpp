#include "vocabulary.hpp"

#include <algorithm>
#include <bit>

#include "hoist/match/clauses.hpp"
#include "hoist/support/diagnostic.hpp"
#include "subject.hpp"

namespace hoist::graph {

Vocabulary::Vocabulary(std::span<const std::shared_ptr<const pack::Rule>> rules) {
  add_unsigned(Term::integer(1));
  for (const auto& rule : rules) {
    add(*rule, rule->left, true);
    add(*rule, rule->right, false);
    add_analyses(*rule);
  }
}

void Vocabulary::add_unsigned(const Term& literal) {
  const bool is_small = literal.is(term::Kind::integer);
  if (literal.is_negative() || (!is_small && literal.limbs().size() > 1)) return;
  const std::uint64_t bits =
      is_small ? static_cast<std::uint64_t>(literal.as_integer()) : literal.limbs().front();
  const Term written = literal.with_attributes({});
  if (bits == 0 || std::ranges::count(unsigned_literals_, written, &Unsigned::written) != 0) return;
  const int spare = std::countl_zero(bits);
  unsigned_literals_.push_back(
      {written.share(), static_cast<std::int64_t>(bits << spare) >> spare, 64 - spare});
}

void Vocabulary::add_analyses(const pack::Rule& rule) {
  for (const auto& function : rule.functions) {
    const pack::Clauses* clauses = function->clauses;
    if (clauses == nullptr || std::ranges::count(analyses_, clauses) != 0) continue;
    analyses_.push_back(clauses);
    for (const auto& clause : clauses->rules()) {
      if (clauses->is_analysis()) add(*clause, clause->left[0], true);
      add_analyses(*clause);
    }
  }
}

void Vocabulary::add(const pack::Rule& rule, const Term& part, bool is_left) {
  if (part.is(term::Form::computed)) return;
  for (const Term& child : part.is(term::Form::test) ? part.children().first(1) : part.children())
    add(rule, child, is_left);
  const term::Symbol operation = part.is(term::Kind::call) ? part.symbol() : term::Symbol();
  if (is_left && part.is_symbol()) bare_symbols_.push_back(part.symbol());
  if (is_left && part.is_integer()) add_unsigned(part);
  const auto mention = [&](term::Symbol attribute) {
    const auto is_same = [&](const Mention& other) {
      return other.operation == operation && other.attribute == attribute;
    };
    if (std::ranges::none_of(mentions_, is_same))
      mentions_.push_back({operation, attribute, rule.name, rule.place_of(part, rule.place)});
  };
  if (!operation.empty()) mention({});
  const CommonAttributes& common = CommonAttributes::get();
  for (const Term& entry : part.attributes()) {
    if (std::ranges::count(attributes_, entry.symbol()) == 0) attributes_.push_back(entry.symbol());
    if (!entry.is(common.type) && !entry.is(common.result) && !entry.is(common.use_count) &&
        !entry.is(common.all))
      mention(entry.symbol());
  }
}

std::vector<term::Symbol> Vocabulary::operations() const {
  std::vector<term::Symbol> all;
  for (const Mention& mention : mentions_) {
    if (mention.attribute.empty()) all.push_back(mention.operation);
  }
  return all;
}

bool Vocabulary::names(term::Symbol operation) const {
  return std::ranges::find(mentions_, operation, &Mention::operation) != mentions_.end();
}

void Vocabulary::check(Ir& ir) const {
  std::vector<support::Diagnostic> errors;
  for (const Mention& mention : mentions_) {
    if (ir.knows(mention.operation, mention.attribute)) continue;
    const std::string operation = "'" + std::string(mention.operation.name()) + "'";
    if (!mention.attribute.empty() && !mention.operation.empty() && !ir.knows(mention.operation, {}))
      continue;
    const std::string problem =
        mention.attribute.empty() ? "unknown operation " + operation
                                  : (mention.operation.empty() ? "no value has the" : operation + " has no") +
                                        " attribute '" + std::string(mention.attribute.name()) + "'";
    errors.push_back({.place = mention.place, .message = "in '" + mention.rule + "': " + problem});
  }
  if (!errors.empty()) throw support::InputError(std::move(errors));
}

}  // namespace hoist::graph
