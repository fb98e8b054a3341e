#include "obligations.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "hoist/term/binders.hpp"

namespace hoist::pack::proving {
namespace {

/// Writes the subject down as a term.
class Describer {
 public:
  Describer(Obligation& obligation, const soundness::Meanings& meanings)
      : obligation_(obligation), meanings_(meanings) {}

  Term describe(Node* node) {
    node = Execution::resolved(node);
    if (const auto found = described_.find(node); found != described_.end()) return found->second;
    Term term;
    if (node->kind == Node::Kind::tree) {
      std::vector<Term> children;
      for (Node* child : node->children) children.push_back(describe(child));
      term = (node->label.is(term::Kind::string) ? node->label : node->label.rebuild(children))
                 .with_attributes({});
    } else {
      const Node* value = node->number ? node : node->value.value_or(nullptr);
      const std::string stem(node->variable.name().empty() ? "x" : node->variable.name());
      const term::Symbol name(names_.insert(stem).second ? stem
                                                         : stem + "_" + std::to_string(described_.size()));
      // What is no variable, or has a sample, is not to be shrunk.
      const bool is_fixed =
          (node->position.empty() || meanings_.sample_for(node->variable) != nullptr) && node->number;
      obligation_.leaves.push_back({is_fixed ? term::Symbol("=" + std::string(name.name())) : name,
                                    value != nullptr ? value->number : std::nullopt,
                                    node->kind == Node::Kind::unknown});
      term = Term::meta(obligation_.leaves.back().name);
    }
    for (const auto& [name, value] : node->attributes)
      term = term.with_attribute(term::Symbol(name), describe(value));
    return described_[node] = term;
  }

 private:
  Obligation& obligation_;
  const soundness::Meanings& meanings_;
  std::map<const Node*, Term> described_;
  std::set<std::string> names_;
};

void oblige(Execution& run, const soundness::Meanings& meanings, const z3::expr& goes_wrong,
            std::span<Node* const> parameters, Node* subject, std::vector<Obligation>& found) {
  Obligation& obligation = found.emplace_back(Obligation{run.path().facts(), goes_wrong});
  Describer describer(obligation, meanings);
  std::vector<Term> parts;
  for (Node* parameter : parameters) parts.push_back(describer.describe(parameter));
  parts.push_back(describer.describe(subject));
  obligation.subject = Term::list(parts);
}

std::vector<Term> choices_of(const Sample& sample, term::Symbol variable) {
  constexpr std::int64_t widest_range = 128;
  const Term& choices = sample.choices;
  std::vector<Term> all;
  if (!sample.is_range) all.assign(choices.children().begin(), choices.children().end());
  if (sample.is_range && choices[0].is(term::Kind::integer) && choices[1].is(term::Kind::integer) &&
      choices[0].as_integer() >= -widest_range && choices[1].as_integer() <= widest_range) {
    for (std::int64_t value = choices[0].as_integer(); value <= choices[1].as_integer(); ++value)
      all.push_back(Term::integer(value));
  }
  const auto is_open = [](const Term& part) {
    return part.is(term::Kind::meta) || part.is(term::Kind::meta_run);
  };
  if (all.empty() || soundness::has_part(choices, is_open))
    throw Undecided{"`?" + std::string(variable.name()) +
                    "` must be a constant, but its sample is no short list of constants"};
  return all;
}

}  // namespace

soundness::Instance Obligation::instance(const z3::model& model, bool names_leaves) const {
  std::vector<soundness::Instance::Binding> bindings;
  for (const Leaf& leaf : leaves)
    bindings.push_back({leaf.name, leaf.number ? value_in(model, *leaf.number) : Term::integer(0),
                        leaf.is_open && names_leaves});
  const auto filled = [&](const Term& term, bool all) {
    return term::replace_parts(term, [&](const Term& part, std::uint32_t) {
      if (!part.is(term::Kind::meta) || (!all && !part.name().starts_with('=')) || part.has_attributes())
        return Term();
      return std::ranges::find(bindings, part.symbol(), &soundness::Instance::Binding::name)->value;
    });
  };
  soundness::Instance instance{subject.children().back(), {}};
  // A parameter that is shrunk would no longer be the one in the term.
  for (const Term& parameter : subject.children().first(subject.arity() - 1))
    instance.bindings.push_back({term::Symbol(), filled(parameter, true)});
  instance.before = filled(instance.before, false);
  for (const auto& binding : bindings) {
    if (!binding.name.name().starts_with('=') ||
        soundness::has_part(instance.before, [&](const Term& part) { return part.symbol() == binding.name; }))
      instance.bindings.push_back(binding);
  }
  return instance;
}

/// Explores all paths, and starts again whenever one shows that the setting will not do.
std::vector<Obligation> Translator::cover(Session& session, Setting setting, Grounds& grounds,
                                          const Visit& visit) {
  for (;;) {
    std::vector<Obligation> found;
    try {
      explore(session, [&](Path& path) {
        Execution run(path, meanings_, setting, shapes_, grounds);
        visit(run, found);
      });
      return found;
    } catch (const NeedsSort& need) {
      setting.sorts[need.position] = need.sort;
    } catch (const NeedsBits& need) {
      constexpr unsigned narrowest = 8;
      setting.bits = std::max({need.width, setting.bits + 1, narrowest});
    } catch (const NeedsShapes& need) {
      infer_shapes(session, *need.analysis);
    } catch (const NeedsSample& need) {
      found.clear();
      for (const Term& choice : choices_of(*meanings_.sample_for(need.variable), need.variable)) {
        setting.fixed[need.key] = choice;
        setting.bits = 0;
        for (Obligation& obligation : cover(session, setting, grounds, visit))
          found.push_back(std::move(obligation));
      }
      return found;
    }
  }
}

/// The least set of shapes that the clauses keep to, for all the analyses that ask each other.
void Translator::infer_shapes(Session& session, const Clauses& analysis) {
  constexpr std::size_t most_shapes = 12;
  shapes_[&analysis] = {Term::call("<none>")};
  inferring_.push_back(&analysis);
  if (inferring_.size() > 1) return;
  try {
    for (bool grows = true; grows;) {
      const Shapes before = shapes_;
      for (std::size_t next = 0; next < inferring_.size(); ++next) {
        const Clauses& one = *inferring_[next];
        std::vector<Term> seen = shapes_[&one];
        bool is_total = false;
        for (const auto& clause : one.rules()) {
          Grounds grounds;
          const Term& pattern = clause->left[0];
          static_cast<void>(
              cover(session, {.domain = meanings_.clauses_of(one.name()).front()->domain, .unfolds = true},
                    grounds, [&](Execution& run, auto&) {
                      run.forget_claims();
                      Node* fact = run.apply(*clause, run.call_of(one.name(), {run.unknown("term")}), true);
                      if (const Term shape = Execution::shape_of(fact); std::ranges::count(seen, shape) == 0)
                        seen.push_back(shape);
                    }));
          is_total = is_total || (clause->conditions.empty() && pattern.is(term::Kind::meta) &&
                                  !pattern.has_attributes() && clause->right.arity() == 0);
        }
        if (is_total) std::erase(seen, Term::call("<none>"));
        if (seen.size() > most_shapes)
          throw Undecided{"the facts of `" + std::string(one.name().name()) + "` have too many forms"};
        shapes_[&one] = seen;
      }
      grows = shapes_ != before;
    }
  } catch (...) {
    for (const Clauses* one : std::exchange(inferring_, {})) shapes_.erase(one);
    throw;
  }
  inferring_.clear();
}

void Translator::visit_clause(const Statement& statement, bool is_thorough, Execution& run,
                              std::vector<Obligation>& found) const {
  const std::span<const soundness::Claim> claims = meanings_.claims_of(term::Symbol(statement.clause->name));
  const Clauses& analysis = *claims.front().analyses.front()->clauses;
  Node* root = run.unknown("term");
  Node* call = run.call_of(analysis.name(), {root});
  run.begin_induction(analysis, root);
  Node* fact = run.apply(*analysis.rules()[statement.index], call, true);
  if (fact == nullptr ||
      (is_thorough && run.apply_first(analysis.rules().first(statement.index), call) != nullptr))
    return;
  run.set_fact(analysis, root, fact);
  const soundness::Claim& claim = claims[run.path().choose(claims.size())];
  std::vector<Node*> facts;
  for (const auto& asked : claim.analyses) facts.push_back(run.fact(*asked->clauses, root));
  Node* value = run.value_of(root);
  if (const auto holds = value != nullptr ? run.claimed(claim, value, facts) : std::nullopt)
    oblige(run, meanings_, !*holds, {}, root, found);
}

void Translator::visit_merge(const Statement& statement, Execution& run,
                             std::vector<Obligation>& found) const {
  const std::span<const soundness::Claim> claims = meanings_.claims_of(term::Symbol(statement.clause->name));
  Node* value = run.value_of(run.unknown("term"));
  const soundness::Claim& claim = claims[run.path().choose(claims.size())];
  std::array<std::vector<Node*>, 2> facts;
  for (std::vector<Node*>& side : facts) {
    for (const auto& asked : claim.analyses) side.push_back(run.any_fact(*asked->clauses));
    // The analysis's other claims about itself alone hold too.
    for (const soundness::Claim& given : claims) {
      if (&given != &claim && given.analyses.size() > 1) continue;
      const auto holds = run.claimed(given, value, &given == &claim ? side : std::vector{side.front()});
      if (holds) run.path().assume(*holds);
    }
    if (std::ranges::count(side, nullptr) != 0) return;
  }
  std::vector<Node*> merged;
  for (std::size_t i = 0; i < claim.analyses.size(); ++i) {
    const Clauses& analysis = *claim.analyses[i]->clauses;
    const auto merges = i == 0 ? analysis.merges().subspan(statement.index, 1) : analysis.merges();
    Node* call = run.call_of(analysis.name(), {facts[0][i], facts[1][i]});
    if (i == 0 && run.apply_first(analysis.merges().first(statement.index), call) != nullptr) return;
    Node* result = run.apply_first(merges, call);
    if (i == 0 && result == nullptr) return;
    merged.push_back(result != nullptr ? result : facts[0][i]);
  }
  if (const auto holds = run.claimed(claim, value, merged))
    oblige(run, meanings_, !*holds, {}, run.list({value, run.list(facts[0]), run.list(facts[1])}), found);
}

std::vector<Obligation> Translator::translate(Session& session, const Statement& statement, const Rule* rule,
                                              bool is_thorough, Grounds& grounds) {
  const Setting setting{.domain = statement.rule->domain, .unfolds = is_thorough};
  return cover(session, setting, grounds, [&](Execution& run, std::vector<Obligation>& found) {
    if (statement.is_merge()) return visit_merge(statement, run, found);
    if (statement.clause != nullptr) return visit_clause(statement, is_thorough, run, found);
    std::vector<Node*> parameters;
    for (const std::string& name : statement.rule->parameters)
      parameters.push_back(run.add_parameter(parameter_symbol(name)));
    Node* subject = run.unknown("term");
    Node* result = run.apply(*rule, subject, true);
    Node* before = result != nullptr ? run.value_of(subject) : nullptr;
    if (before == nullptr) return;
    Node* after = run.value_of(result);
    oblige(run, meanings_,
           after != nullptr ? !run.same_value(before, after) : run.path().context().bool_val(true),
           parameters, subject, found);
  });
}

}  // namespace hoist::pack::proving
