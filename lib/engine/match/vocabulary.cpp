#include "hoist/match/detail/vocabulary.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "hoist/match/as_term.hpp"
#include "hoist/match/clauses.hpp"
#include "hoist/support/diagnostic.hpp"
#include "hoist/support/nearest_name.hpp"
#include "hoist/term/binders.hpp"
#include "hoist/term/printer.hpp"

namespace hoist::pack::detail {
namespace {

/// Finds the parts of a rule's patterns for which there is no word.
class ForeignParts {
 public:
  ForeignParts(const Rule& rule, const Vocabulary& vocabulary) : rule_(rule), vocabulary_(vocabulary) {}

  /// The first, or null. Unless the vocabulary is strict, one alternative that has none is enough.
  [[nodiscard]] Term first_in(const Term& side, int alternatives_around = 0) const {
    constexpr int deepest_alternatives = 100;
    for (std::vector<const Term*> pending{&side}; !pending.empty();) {
      const Term& part = *pending.back();
      pending.pop_back();
      if (part.is(term::Form::computed)) continue;
      if (part.is(term::Form::either) && !vocabulary_.is_strict) {
        const auto is_foreign = [&](const Term& one) { return bool(first_in(one, alternatives_around + 1)); };
        if (alternatives_around < deepest_alternatives && std::ranges::all_of(part.children(), is_foreign))
          return part;
        continue;
      }
      if (lacks_word(part)) return part;
      for (std::size_t i = part.is(term::Form::test) ? 1 : part.arity(); i-- > 0;)
        pending.push_back(&part[i]);
    }
    return {};
  }

  /// The side is built, not matched, and so cannot leave out an operator.
  bool is_built = false;

 private:
  [[nodiscard]] bool lacks_word(const Term& part) const {
    if (part.is(term::Kind::meta) || part.is(term::Kind::meta_run) || part.is(term::Kind::apply) ||
        part.is(term::Kind::form) || vocabulary_.has_word_for(part)) {
      return false;
    }
    // Below the root of a left side, an operator with a unit need not be in the program.
    const bool may_be_absent =
        !is_built && !vocabulary_.is_strict && &part != &rule_.left && part.arity() != 0;
    const Laws* laws = may_be_absent ? rule_.laws_of(part.symbol()) : nullptr;
    return laws == nullptr || !laws->unit;
  }

  const Rule& rule_;
  const Vocabulary& vocabulary_;
};

[[noreturn]] void refuse_rule(const Rule& rule, const Term& part, const std::string& why, std::string fix) {
  const std::string what =
      rule.is_clause ? "'" + rule.name + "' cannot be used on" : "rule '" + rule.name + "' cannot rewrite";
  throw support::InputError(part ? rule.place_of(part, rule.place) : rule.place,
                            what + " this kind of tree: " + why, std::move(fix));
}

void refuse_foreign_part(const Rule& rule, const Term& part) {
  if (part) {
    refuse_rule(rule, part, "the mapping has no node for " + term::print(part),
                "add it to the mapping, or leave the rule out");
  }
}

[[noreturn]] void refuse_name(const Rule& rule, const Term& part, const std::string& kind, term::Symbol name,
                              std::span<const term::Symbol> known) {
  std::vector<std::string> names;
  for (const term::Symbol each : known) names.emplace_back(each.name());
  const std::string guess = support::did_you_mean(name.name(), names);
  refuse_rule(rule, part, "the mapping has no " + kind + " '" + std::string(name.name()) + "'",
              guess.empty() ? "add it to the mapping" : guess);
}

template <class Visit>
void for_each_part_of_rule(const Rule& rule, const Visit& visit) {
  const auto walk = [&](const Term& whole) {
    if (!whole) return;
    term::for_each_part(whole, [&](const Term& part, std::uint32_t) { return visit(part), true; });
  };
  walk(rule.left);
  for (const Condition& condition : rule.conditions) {
    walk(condition.pattern);
    walk(condition.value);
  }
  walk(rule.right);
}

}  // namespace

std::size_t Vocabulary::add(Word word) {
  by_head_.add(word.head(), words_.size());
  words_.push_back(word);
  return words_.size() - 1;
}

std::size_t Vocabulary::find(const Term& term, std::size_t arity) const {
  for (const std::uint32_t head : {term.head(), term::Symbol().id()}) {
    for (const std::size_t word : by_head_.find(head)) {
      if (words_[word].arity == any_arity || words_[word].arity == arity) return word;
    }
    if (!term.is(term::Kind::call) || (is_strict && AsTerm<bool>::read(term).has_value())) break;
  }
  return words_.size();
}

bool Vocabulary::has_word_for(const Term& pattern) const {
  if (std::ranges::count(pattern.children(), term::Kind::meta_run, &Term::kind) != 0)
    return !by_head_.find(pattern.head()).empty();
  return find(pattern, pattern.arity()) != words_.size();
}

bool Survey::admits(const Rule& rule) {
  ForeignParts foreign(rule, vocabulary_);
  if (const Term part = foreign.first_in(rule.left)) {
    if (vocabulary_.is_strict) refuse_foreign_part(rule, part);
    return false;
  }
  foreign.is_built = true;
  refuse_foreign_part(rule, foreign.first_in(rule.right));
  check_names(rule);
  while (!pending_.empty()) add(*pending_.back());
  return true;
}

void Survey::add(const Clauses& clauses) {
  pending_.push_back(&clauses);
  while (!pending_.empty()) {
    const Clauses& next = *pending_.back();
    pending_.pop_back();
    if (!seen_.insert(&next).second) continue;
    for (const std::shared_ptr<const Rule>& clause : next.rules()) {
      // The arguments of a function may be terms that the pack has built.
      const Term part =
          next.is_analysis() ? ForeignParts(*clause, vocabulary_).first_in(clause->left[0]) : Term();
      if (vocabulary_.is_strict) refuse_foreign_part(*clause, part);
      if (!part) check_names(*clause);
    }
  }
}

void Survey::check_names(const Rule& rule) {
  for_each_part_of_rule(rule, [&](const Term& part) {
    // A symbol that is no node is the pack's own data.
    if (!part.has_attributes() || (part.is(term::Kind::call) && !vocabulary_.has_word_for(part))) return;
    for (const Term& attribute : part.attributes()) {
      if (std::ranges::count(vocabulary_.attributes, attribute.symbol()) == 0)
        refuse_name(rule, part, "attribute", attribute.symbol(), vocabulary_.attributes);
    }
  });
  for (const std::shared_ptr<const Function>& function : rule.functions) {
    if (function->clauses != nullptr) {
      pending_.push_back(function->clauses);
    } else if (function->on_subject) {
      const auto own = std::ranges::find(vocabulary_.functions, function->name, &Function::name);
      if (own != vocabulary_.functions.end()) {
        reads_context_ = reads_context_ || own->reads_context;
        continue;
      }
      Term call;
      for_each_part_of_rule(rule, [&](const Term& part) {
        if (!call && part.is(function->name)) call = part;
      });
      std::vector<term::Symbol> known;
      for (const Function& each : vocabulary_.functions) known.push_back(each.name);
      refuse_name(rule, call, "predicate or analysis", function->name, known);
    } else if (function->reads_context && function->needs_scope) {
      refuse_rule(rule, {}, "its condition '" + std::string(function->name.name()) + "' reads a term's scope",
                  {});
    }
  }
}

term::Symbol recent_symbol(std::string_view name) {
  thread_local std::array<term::Symbol, 256> recent;
  term::Symbol& slot = recent[std::hash<std::string_view>()(name) % recent.size()];
  if (slot.name() != name) slot = term::Symbol(name);
  return slot;
}

bool holds_value(const Term& kept, const Term& given) {
  if (!kept || kept == given) return bool(kept);
  return kept.is(term::Kind::real) && given.is(term::Kind::real) &&
         kept.as_real() == static_cast<double>(static_cast<float>(given.as_real()));
}

}  // namespace hoist::pack::detail
