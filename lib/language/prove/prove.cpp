#include "hoist/prove/prove.hpp"

#include <algorithm>
#include <map>

#include "cache.hpp"
#include "obligations.hpp"
#include "solver.hpp"
#include "suggestions.hpp"

namespace hoist::pack {
namespace proving {
namespace {

template <class Names>
std::string listed(const Names& names, const char* quote = "") {
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "" : ", ") + (quote + name + quote);
  return text;
}

class Prover {
 public:
  Prover(const Library& library, const Pack& pack, const ProveOptions& options)
      : library_(library),
        options_(options),
        tester_(library, pack, options.sampling),
        translator_(tester_.meanings()),
        cache_(options.cache_folder, pack, options.seconds) {}

  std::vector<Proof> run(const Pack& pack) {
    std::vector<Proof> proofs;
    for (const Statement& statement : statements_of(pack, tester_.meanings())) {
      Proof& proof = proofs.emplace_back(Proof{statement});
      Result& result = result_of(statement);
      proof.reason = result.outcome.reason;
      proof.never_applies = result.outcome.kind == Outcome::Kind::never_applies;
      if (result.outcome.kind == Outcome::Kind::proved) {
        std::set<std::string> seen;
        const std::string gap = unproved_ground(result.outcome, seen);
        if (gap.empty()) proof.status = Proof::Status::proved;
        if (gap.empty()) continue;
        proof.reason = "it rests on " + gap + ", which is not proved";
      }
      proof.tested = result.refutation ? result.refutation : tester_.test(statement);
      if (proof.tested->status != RuleVerdict::Status::refuted) continue;
      proof.status = Proof::Status::refuted;
      proof.reason.clear();
      proof.never_applies = false;
      if (result.refutation && statement.rule->domain == Domain::all)
        proof.tested->fix = tester_.test(statement).fix;
      if (options_.suggests && statement.clause == nullptr && !statement.rule->native)
        proof.suggestion = suggest(statement);
    }
    return proofs;
  }

 private:
  struct Result {
    Outcome outcome;
    std::optional<RuleVerdict> refutation = {};
  };

  /// What becomes of a model.
  enum class OnModel : bool { replay, give_up };

  Result& result_of(const Statement& statement) {
    const std::pair key(statement.rule->pack, statement.rule->name);
    if (const auto found = results_.find(key); found != results_.end()) return found->second;
    if (std::optional<Outcome> kept = cache_.find(statement)) return results_[key] = {std::move(*kept)};
    const Result& result = results_[key] = decide(statement);
    const bool is_cancelled = options_.sampling.cancel != nullptr && *options_.sampling.cancel;
    if (!result.refutation && !is_cancelled) cache_.keep(statement, result.outcome);
    return results_[key];
  }

  /// The first clause that is not proved, among those whose claims the outcome assumes, directly or not.
  std::string unproved_ground(const Outcome& outcome, std::set<std::string>& seen) {
    for (const std::string& analysis : outcome.claims) {
      if (!seen.insert(analysis).second) continue;
      const Pack& home = *tester_.meanings().clauses_of(term::Symbol(analysis)).front()->pack;
      for (const Statement& statement : statements_of(home, tester_.meanings())) {
        if (statement.clause == nullptr || statement.clause->name != analysis || statement.is_merge())
          continue;
        const Outcome& ground = result_of(statement).outcome;
        if (ground.kind == Outcome::Kind::unknown) return statement.title();
        if (std::string gap = unproved_ground(ground, seen); !gap.empty()) return gap;
      }
    }
    return {};
  }

  std::shared_ptr<const Rule> rule_of(const Statement& statement) const {
    if (statement.clause != nullptr) return nullptr;
    if (statement.rule->native) throw Undecided{"it is written in C++"};
    if (!soundness::is_small_enough(Term::list({statement.rule->left, statement.rule->right})))
      throw Undecided{"it is too large"};
    std::vector<Term> arguments;
    for (const std::string& name : statement.rule->parameters)
      arguments.push_back(Term::call(parameter_symbol(name)));
    return library_.instantiate(*statement.rule, arguments);
  }

  /// Turns every way of not getting an answer into a reason.
  template <class Work>
  Result within_limit(const Work& work) {
    Session session(options_.seconds, options_.sampling.cancel);
    try {
      try {
        return work(session);
      } catch (const z3::exception& error) {
        session.check();
        throw Undecided{std::string("the solver failed: ") + error.msg()};
      }
    } catch (const Undecided& undecided) {
      return {{.reason = undecided.reason}};
    } catch (const support::InputError& error) {
      return {{.reason = error.diagnostics().front().message}};
    }
  }

  Result decide(const Statement& statement) {
    Grounds grounds;
    Result result = within_limit([&](Session& session) {
      const std::shared_ptr<const Rule> rule = rule_of(statement);
      Result first = attempt(session, statement, rule.get(), false, OnModel::replay, grounds);
      const bool has_more = statement.clause != nullptr ? !statement.is_merge() && statement.index > 0
                                                        : !grounds.choices.empty();
      if (first.outcome.kind != Outcome::Kind::unknown || first.refutation || !has_more) return first;
      try {
        return attempt(session, statement, rule.get(), true, OnModel::replay, grounds = {});
      } catch (const Undecided&) {
        return first;
      }
    });
    if (result.outcome.kind != Outcome::Kind::proved) return result;
    if (std::string broken = broken_law(*statement.rule, grounds.laws); !broken.empty())
      return {{.reason = std::move(broken)}};
    return result;
  }

  Result attempt(Session& session, const Statement& statement, const Rule* rule, bool is_thorough,
                 OnModel on_model, Grounds& grounds) {
    constexpr unsigned rounds = 4;
    const std::vector<Obligation> all = translator_.translate(session, statement, rule, is_thorough, grounds);
    std::vector<const Obligation*> open;
    for (const Obligation& obligation : all) open.push_back(&obligation);
    std::size_t false_alarms = 0;
    for (unsigned round = 0; round < rounds && !open.empty() && false_alarms == 0; ++round) {
      for (const Obligation* obligation : std::exchange(open, {})) {
        std::vector<z3::expr> facts = obligation->facts;
        facts.push_back(obligation->goes_wrong);
        const Answer answer = solve(session, facts, round);
        if (answer.result == z3::unsat) continue;
        if (answer.model && on_model == OnModel::give_up) return {};
        const Answer small = solve_with_small_numbers(session, facts, round);
        if (small.model && on_model == OnModel::give_up) return {};
        for (const auto& model : {small.model, answer.model}) {
          if (auto refutation = model ? replay(statement, *obligation, *model) : std::nullopt)
            return {{}, std::move(refutation)};
        }
        open.push_back(obligation);
        constexpr std::size_t most_false_alarms = 12;
        if ((answer.model || small.model) && ++false_alarms == most_false_alarms) break;
      }
    }
    session.check();
    if (false_alarms > 0) return {{.reason = why_not_replayed(grounds)}};
    if (!open.empty()) return {{.reason = "the solver gave up"}};
    const auto may_happen = [&](const Obligation& obligation) {
      return solve(session, obligation.facts, 0).result != z3::unsat;
    };
    if (std::ranges::none_of(all, may_happen))
      return {{Outcome::Kind::never_applies, "its conditions never hold on a term that has a value",
               grounds.claims}};
    return {{Outcome::Kind::proved, scope_of(grounds), grounds.claims}};
  }

  std::optional<RuleVerdict> replay(const Statement& statement, const Obligation& obligation,
                                    const z3::model& model) const {
    std::optional<RuleVerdict> verdict = tester_.replay(statement, obligation.instance(model, false));
    return verdict ? verdict : tester_.replay(statement, obligation.instance(model, true));
  }

  static std::string why_not_replayed(const Grounds& grounds) {
    std::set<std::string> opaque = grounds.opaque;
    opaque.insert(grounds.choices.begin(), grounds.choices.end());
    if (!opaque.empty())
      return "it may depend on the result of " + listed(opaque, "`") + ", which the solver does not know";
    if (!grounds.claims.empty())
      return "it does not follow from the claims of " + listed(grounds.claims, "`");
    return "the solver's counterexample is none when it is evaluated";
  }

  static std::string scope_of(const Grounds& grounds) {
    std::vector<std::string> parts;
    for (const auto& entry : grounds.samples) parts.push_back("for " + entry.second);
    if (!grounds.valued.empty())
      parts.push_back("where the terms from " + listed(grounds.valued, "`") + " have values");
    return listed(parts);
  }

  /// A rule that is right as it is written is right modulo laws, if those hold of the meanings.
  std::string broken_law(const Definition& rule, const std::set<std::string>& used) {
    const Term x = Term::meta(term::Symbol("first"));
    const Term y = Term::meta(term::Symbol("second"));
    const Term z = Term::meta(term::Symbol("third"));
    for (const Laws& laws : rule.pack->laws) {
      const std::string name(laws.symbol.name());
      if (!used.contains(name) && !(used.contains("*") && tester_.meanings().find(laws.symbol, 2) != nullptr))
        continue;
      const auto of = [&](const Term& a, const Term& b) { return Term::call(laws.symbol, {a, b}); };
      const auto holds = [&](const char* law, const Term& left, const Term& right) {
        const auto [entry, is_new] =
            laws_.try_emplace({rule.pack, name + " " + law + std::to_string(static_cast<int>(rule.domain))});
        if (is_new)
          entry->second =
              follows(rule, {.left = left, .right = right}) && follows(rule, {.left = right, .right = left});
        return entry->second;
      };
      const char* broken =
          laws.commutative && !holds("comm", of(x, y), of(y, x))                  ? "comm"
          : laws.associative && !holds("assoc", of(of(x, y), z), of(x, of(y, z))) ? "assoc"
          : laws.unit && !(holds("unit", of(x, laws.unit), x) && holds("left unit", of(laws.unit, x), x))
              ? "unit"
              : nullptr;
      if (broken != nullptr)
        return "it matches modulo the law `" + std::string(broken) + "` of `" + name +
               "`, which is not proved";
    }
    return {};
  }

  /// Whether a law is proved, in the file and the domain of this one.
  bool follows(const Definition& rule, const Rule& other) {
    Definition plain;
    plain.pack = rule.pack;
    plain.domain = rule.domain;
    const Result result = within_limit([&](Session& session) {
      Grounds grounds;
      return attempt(session, {&plain}, &other, false, OnModel::give_up, grounds);
    });
    return result.outcome.kind == Outcome::Kind::proved;
  }

  std::string suggest(const Statement& statement) {
    const Result found = within_limit([&](Session& session) {
      for (const std::vector<Term>& tests : candidate_conditions(*statement.rule)) {
        Rule mended = *rule_of(statement);
        std::vector<std::string> texts;
        for (const Term& test : tests) {
          mended.conditions.push_back({.value = test.share(), .place = mended.place});
          texts.push_back(condition_text(test));
        }
        Grounds grounds;
        std::set<std::string> seen;
        const Outcome outcome =
            attempt(session, statement, library_.resolve(std::move(mended), statement.rule->pack).get(),
                    false, OnModel::give_up, grounds)
                .outcome;
        if (outcome.kind == Outcome::Kind::proved && unproved_ground(outcome, seen).empty() &&
            broken_law(*statement.rule, grounds.laws).empty())
          return Result{{Outcome::Kind::proved, listed(texts)}};
      }
      return Result();
    });
    return found.outcome.kind == Outcome::Kind::proved ? found.outcome.reason : "";
  }

  const Library& library_;
  const ProveOptions& options_;
  soundness::Tester tester_;
  Translator translator_;
  Cache cache_;
  std::map<std::pair<const Pack*, std::string>, Result> results_;
  std::map<std::pair<const Pack*, std::string>, bool> laws_;
};

}  // namespace
}  // namespace proving

std::vector<Proof> prove(const Library& library, const Pack& pack, const ProveOptions& options) {
  return proving::Prover(library, pack, options).run(pack);
}

}  // namespace hoist::pack
