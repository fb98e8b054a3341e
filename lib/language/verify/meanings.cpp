#include "hoist/verify/detail/meanings.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "hoist/match/clauses.hpp"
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
    for (const char* name : {"scan", "scatter", "scatterBy"})
      (*senses)[term::Symbol(name)].front().needs_all_arguments = true;
    return senses;
  }();
  return *table;
}

bool is_named_variable(const Term& part) {
  return (part.is(term::Kind::meta) || part.is(term::Kind::meta_run)) && !part.name().empty();
}

/// The parameters become loose variables.
Term body_over(const Term& text, std::span<const Term> parameters, const support::Place& place,
               const char* what) {
  if (!is_small_enough(text)) throw support::InputError(place, std::string("this ") + what + " is too large");
  return term::replace_parts(text, [&](const Term& part, std::uint32_t depth) {
    if (!part.is(term::Kind::meta) && !part.is(term::Kind::meta_run)) return Term();
    const auto found = std::ranges::find(parameters, part);
    if (found == parameters.end())
      throw support::InputError(place, "`?" + std::string(part.name()) + "` is no parameter of this " + what);
    return Term::variable(depth + static_cast<std::uint32_t>(parameters.end() - found) - 1);
  });
}

Matcher matcher_of(const Library& library, const Pack& pack, const support::Place& place, const Term& left,
                   const Term& right, std::vector<Condition> conditions = {}) {
  return Matcher(library.resolve({.name = "meaning",
                                  .place = place,
                                  .left = left.share(),
                                  .right = right.share(),
                                  .conditions = std::move(conditions)},
                                 &pack));
}

bool works_on_bits(const Term& part) {
  const std::string_view name = part.is(term::Kind::call) ? part.name() : "";
  return name == "wrap" || name == "signed" || name == "shiftLeft" || name.starts_with("bit") ||
         (name == "pow" && part.arity() == 2 && part[0] == Term::integer(2));
}

/// The nearest comes first, and so wins.
std::vector<const Pack*> with_imports(const Pack& pack, bool builtin_too) {
  std::vector<const Pack*> packs{&pack};
  for (std::size_t i = 0; i < packs.size(); ++i) {
    for (const Import& import : packs[i]->imports) {
      if (import.pack == nullptr || (import.pack->builtin && !builtin_too)) continue;
      if (std::ranges::count(packs, import.pack) == 0) packs.push_back(import.pack);
    }
  }
  return packs;
}

template <class Table>
std::span<const typename Table::mapped_type::value_type> entries_of(const Table& table, term::Symbol name) {
  const auto found = table.find(name);
  if (found == table.end()) return {};
  return found->second;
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

bool has_part(const Term& term, const std::function<bool(const Term&)>& test) {
  bool found = false;
  term::for_each_part(term, [&](const Term& part, std::uint32_t) { return !(found = found || test(part)); });
  return found;
}

Sense sense_of(const Meaning& meaning, bool standard) {
  Sense sense{.arity = meaning.left.arity(), .standard = standard, .left = meaning.left};
  std::vector<Term> parameters(meaning.left.children().begin(), meaning.left.children().end());
  for (const Term& attribute : meaning.left.attributes()) {
    sense.attributes.push_back(attribute);
    const auto is_open = [](const Term& part) {
      return part.is(term::Kind::meta) || part.is(term::Kind::form);
    };
    if (has_part(attribute, is_open)) parameters.push_back(attribute[0]);
  }
  const auto is_parameter = [&](const Term& term) {
    return term.is(term::Kind::meta) && term.arity() == 0 &&
           (term.name().empty() || std::ranges::count(parameters, term) == 1);
  };
  if (!meaning.left.is(term::Kind::call) || !std::ranges::all_of(parameters, is_parameter)) {
    throw support::InputError(meaning.place,
                              "the left side of a meaning is a symbol over distinct variables");
  }
  sense.body = body_over(meaning.right, parameters, meaning.place, "meaning").share();
  return sense;
}

Meanings::Meanings(const Library& library, const Pack& pack) {
  const std::vector<const Pack*> packs = with_imports(pack, true);
  for (const Pack* from : packs) {
    for (const Clause& clause : from->clauses) {
      if (clause.kind != Clause::Kind::function && clause.kind != Clause::Kind::analysis) continue;
      std::vector<const Clause*>& clauses = clauses_[term::Symbol(clause.name)];
      if (clauses.empty() || clauses.front()->pack == clause.pack) clauses.push_back(&clause);
      has_bits_ = has_bits_ || has_part(clause.right, works_on_bits);
    }
    for (const Meaning& meaning : from->meanings) {
      own_[meaning.left.symbol()];
      has_bits_ = has_bits_ || has_part(meaning.right, works_on_bits);
    }
  }
  for (const Pack* from : packs) {
    for (const Meaning& meaning : from->meanings) {
      Sense sense = sense_of(meaning, false);
      sense.body = linked(library, *from, meaning.place, sense.body);
      own_[meaning.left.symbol()].push_back(std::move(sense));
    }
    for (const Clause& clause : from->clauses) {
      if (clause.kind == Clause::Kind::claim) add_claim(library, clause);
    }
  }
  // A built-in pack's samples would be a surprise under a name that its user happens to choose.
  for (const Pack* from : with_imports(pack, false)) {
    for (const Sample& sample : from->samples) {
      if (sample.choices.arity() != 0) samples_.push_back(&sample);
    }
  }
}

/// Compiles each `$( )`. A call of one of the pack's functions becomes one too, over the arguments' values.
Term Meanings::linked(const Library& library, const Pack& pack, const support::Place& place,
                      const Term& body) {
  const auto link = [&](const Term& part, std::uint32_t /*depth*/) {
    if (part.is(term::Kind::call) && part.arity() != 0 && clauses_.contains(part.symbol()) &&
        !own_.contains(part.symbol())) {
      std::vector<Term> arguments;
      std::vector<Term> variables;
      for (const Term& child : part.children()) {
        variables.push_back(Term::variable(static_cast<std::uint32_t>(part.arity() - 1 - arguments.size())));
        arguments.push_back(linked(library, pack, place, child));
      }
      const Term value = Term::form(term::Form::computed, {Term::call(part.symbol(), variables)});
      const term::Symbol hidden(pack.name + " " + std::string(part.name()));
      if (own(hidden).empty()) {
        Sense sense{.arity = part.arity(), .body = linked(library, pack, place, value), .standard = false};
        own_[hidden].push_back(std::move(sense));
      }
      return Term::call(hidden, arguments);
    }
    if (!part.is(term::Form::computed)) return Term();
    std::vector<std::uint32_t> indices;
    std::vector<Term> variables;
    const Term right = term::replace_parts(part, [&](const Term& inner, std::uint32_t depth) {
      if (!inner.is(term::Kind::variable) || inner.index() < depth) return Term();
      Term variable = Term::meta(term::Symbol("v" + std::to_string(inner.index() - depth)));
      if (std::ranges::count(variables, variable) != 0) return variable;
      indices.push_back(inner.index() - depth);
      return variables.emplace_back(std::move(variable));
    });
    computations_.insert_or_assign(
        part.identity(),
        Computation{indices, matcher_of(library, pack, place, Term::list(variables), right)});
    return part;
  };
  return term::replace_parts(body, link).share();
}

void Meanings::add_claim(const Library& library, const Clause& claim) {
  const std::span<const Clause* const> clauses = clauses_of(term::Symbol(claim.name));
  if (clauses.empty() || clauses.front()->kind != Clause::Kind::analysis)
    throw support::InputError(claim.place, "`" + claim.name + "` is no analysis, so it can have no claim");
  if (claim.left.arity() != 1 || !claim.left[0].is(term::Kind::meta))
    throw support::InputError(claim.place, "a claim is about any term",
                              "write `claim " + claim.name + "(?t): …`");
  std::vector<std::shared_ptr<const Function>> analyses;
  std::vector<Term> inputs{claim.left[0]};
  const auto fact_variable = [&](const Term& part, std::uint32_t /*depth*/) {
    const auto asked =
        part.is(term::Kind::call) && part.arity() == 1 ? clauses_of(part.symbol()) : clauses.first(0);
    if (asked.empty() || asked.front()->kind != Clause::Kind::analysis || part[0] != claim.left[0])
      return Term();
    Term variable = Term::meta(term::Symbol("fact " + std::string(part.name())));
    if (std::ranges::count(inputs, variable) != 0) return variable;
    analyses.push_back(library.function(part.name(), claim.pack));
    return inputs.emplace_back(std::move(variable));
  };
  fact_variable(claim.left, 0);
  std::vector<Condition> conditions = claim.conditions;
  for (Condition& condition : conditions)
    condition.value = term::replace_parts(condition.value, fact_variable).share();
  const Term text = term::replace_parts(claim.right, fact_variable);
  std::vector<Term> parameters = inputs;
  for (const Condition& condition : conditions) {
    if (!condition.pattern || condition.negated) continue;
    static_cast<void>(has_part(condition.pattern, [&](const Term& part) {
      if (is_named_variable(part) && part.is(term::Kind::meta) && std::ranges::count(parameters, part) == 0)
        parameters.push_back(part);
      return false;
    }));
  }
  claims_[term::Symbol(claim.name)].push_back(
      {&claim, analyses,
       matcher_of(library, *claim.pack, claim.place, Term::list(inputs), Term::list(parameters), conditions),
       linked(library, *claim.pack, claim.place, body_over(text, parameters, claim.place, "claim"))});
}

std::span<const Sense> Meanings::own(term::Symbol symbol) const { return entries_of(own_, symbol); }

std::span<const Claim> Meanings::claims_of(term::Symbol analysis) const {
  return entries_of(claims_, analysis);
}

std::span<const Clause* const> Meanings::clauses_of(term::Symbol name) const {
  return entries_of(clauses_, name);
}

const Computation* Meanings::computation(const Term& computed) const {
  const auto found = computations_.find(computed.identity());
  return found == computations_.end() ? nullptr : &found->second;
}

const Sample* Meanings::sample_for(term::Symbol variable) const {
  const auto found = std::ranges::find_if(samples_, [&](const Sample* sample) {
    return std::ranges::count(sample->variables, variable.name()) != 0;
  });
  return found == samples_.end() ? nullptr : *found;
}

term::Symbol Meanings::sampled_parameter(const Term& call, std::size_t index) const {
  const Term& argument = call[index].is(term::Form::test) ? call[index][0] : call[index];
  if (!call.is(term::Kind::call) || !argument.is(term::Kind::meta) || !argument.name().empty()) return {};
  for (const Sense& sense : own(call.symbol())) {
    if (sense.arity == call.arity() && sample_for(sense.left[index].symbol()) != nullptr)
      return sense.left[index].symbol();
  }
  return {};
}

bool Meanings::knows(const Term& call) const {
  const Sense* sense = find(call);
  return sense != nullptr && sense->arity >= call.arity();
}

const Sense* Meanings::find(const Term& call, bool standard) const {
  if (!call.has_attributes()) return find(call.symbol(), call.arity(), standard);
  const auto is_met = [&](const Term& wanted) {
    const Term& given = call.attribute(wanted.symbol());
    return given && (wanted[0].is(term::Kind::meta) || wanted[0] == given);
  };
  for (const Sense& sense : own(call.symbol())) {
    if (sense.arity == call.arity() && std::ranges::all_of(sense.attributes, is_met)) return &sense;
  }
  return nullptr;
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
      if (sense.needs_all_arguments && sense.arity != arguments) continue;
      if (sense.attributes.empty() && (best == nullptr || distance(sense) < distance(*best))) best = &sense;
    }
  }
  return best;
}

}  // namespace hoist::pack::soundness
