#include "loops.hpp"

#include <algorithm>
#include <deque>
#include <limits>
#include <unordered_set>

#include "hoist/match/matcher.hpp"
#include "hoist/term/binders.hpp"
#include "hoist/term/printer.hpp"
#include "hoist/verify/detail/meanings.hpp"

namespace hoist::pack::ordering {
namespace {

constexpr std::size_t largest_term = 60;

/// `terms` has one more than `rules`.
Termination loop_of(const std::vector<Term>& terms, const std::vector<std::string>& rules) {
  Termination found{Termination::Answer::no, {term::print(terms.front())}, terms.front()};
  for (std::size_t i = 0; i < rules.size(); ++i) {
    found.lines.push_back("=> " + term::print(terms[i + 1]) + "    by " + rules[i]);
    if (std::ranges::count(found.rules, rules[i]) == 0) found.rules.push_back(rules[i]);
  }
  return found;
}

class Narrower {
 public:
  explicit Narrower(const System& system) : system_(system) {
    for (const Equation& rule : system.rules) {
      if (rule.is_exact) rules_.push_back(&rule);
    }
  }

  std::optional<Termination> search(std::size_t most_tries, const std::function<bool()>& must_stop) {
    for (const Equation* rule : rules_) offer({{rule->left, rule->right}, {rule->rule->name}});
    for (std::size_t tries = 0; tries < most_tries && !pending_.empty() && !must_stop(); ++tries) {
      const Run run = std::move(pending_.extract(pending_.begin()).mapped());
      if (std::optional<Termination> found = closes(run, run.terms.back())) return found;
      std::vector<std::size_t> position;
      extend(run, run.terms.back(), position);
    }
    return std::nullopt;
  }

 private:
  /// Each term rewrites to the next.
  struct Run {
    std::vector<Tree> terms;
    std::vector<std::string> rules;
    std::size_t variables = 0;
    /// Of its steps: one that guesses at a variable costs more.
    std::size_t cost = 0;
  };

  static std::size_t renumber(Tree& tree, std::map<std::size_t, std::size_t>& numbers, std::string& key) {
    if (tree.is_variable) tree.id = numbers.try_emplace(tree.id, numbers.size()).first->second;
    key += (tree.is_variable ? "?" : " ") + std::to_string(tree.id);
    std::size_t size = 1;
    for (Tree& argument : tree.arguments) size += renumber(argument, numbers, key);
    return size;
  }

  void offer(Run run) {
    std::map<std::size_t, std::size_t> numbers;
    std::string key;
    const std::size_t size =
        renumber(run.terms.front(), numbers, key) + renumber(run.terms.back(), numbers, key);
    if (size > largest_term || !seen_.insert(key).second) return;
    for (std::size_t i = 1; i + 1 < run.terms.size(); ++i) renumber(run.terms[i], numbers, key);
    run.variables = numbers.size();
    const std::size_t priority = size + run.cost;
    pending_.emplace(priority, std::move(run));
  }

  std::optional<Termination> closes(const Run& run, const Tree& part) const {
    Substitution unifier;
    const bool is_instance = Substitution().match(run.terms.front(), part);
    if (is_instance || (!part.is_variable && unifier.unify(run.terms.front(), part))) {
      std::vector<Term> terms;
      for (const Tree& tree : run.terms) terms.push_back(system_.term_of(unifier.applied(tree)));
      return loop_of(terms, run.rules);
    }
    for (const Tree& argument : part.arguments) {
      if (std::optional<Termination> found = closes(run, argument)) return found;
    }
    return std::nullopt;
  }

  void extend(const Run& run, const Tree& part, std::vector<std::size_t>& position) {
    constexpr std::size_t cost_of_guess = 8;
    for (const Equation* rule : rules_) {
      if (!part.is_variable && part.id != rule->left.id) continue;
      const Tree left = shifted(rule->left, run.variables);
      Substitution unifier;
      if (!unifier.unify(part, left)) continue;
      Run longer{run.terms, run.rules, 0, run.cost + (part.is_variable ? cost_of_guess : 1)};
      Tree* place = &longer.terms.emplace_back(run.terms.back());
      for (const std::size_t index : position) place = &place->arguments[index];
      *place = shifted(rule->right, run.variables);
      for (Tree& tree : longer.terms) tree = unifier.applied(tree);
      longer.rules.push_back(rule->rule->name);
      offer(std::move(longer));
    }
    for (std::size_t i = 0; i < part.arguments.size(); ++i) {
      position.push_back(i);
      extend(run, part.arguments[i], position);
      position.pop_back();
    }
  }

  const System& system_;
  std::vector<const Equation*> rules_;
  std::multimap<std::size_t, Run> pending_;
  std::unordered_set<std::string> seen_;
};

/// A term that the pattern is likely to match. Its variables take the `values` in turn; a null one is a
/// symbol.
Term instance_of(const Term& pattern, std::span<const Term> values, std::map<std::string, Term>& chosen) {
  return term::replace_parts(pattern, [&](const Term& part, std::uint32_t) {
    if (part.is(term::Kind::form))
      return instance_of(part[part.is(term::Form::alias) ? 1 : 0], values, chosen);
    if (!part.is(term::Kind::meta) && !part.is(term::Kind::meta_run)) return Term();
    const std::string name(part.name().empty() ? "x" : part.name());
    if (part.arity() != 0) return Term::call(term::Symbol(name), part.children());
    const Term& next = values[chosen.size() % values.size()];
    return chosen.try_emplace(name, next ? next : Term::call(name)).first->second;
  });
}

class Runner {
 public:
  explicit Runner(std::span<const std::shared_ptr<const Rule>> rules) {
    // A step is sure to happen again only if it depends on the term alone.
    const auto is_plain = [](const auto& function) { return function->pure && !function->reads_context; };
    for (const auto& rule : rules) {
      if (std::ranges::all_of(rule->functions, is_plain)) matchers_.emplace_back(rule);
    }
  }

  std::optional<Termination> search(const Term& seed, const std::function<bool()>& must_stop) {
    constexpr std::size_t most_terms = 60;
    if (seed.size() > largest_term || seed.loose() != 0) return std::nullopt;
    std::deque<Step> steps{{seed}};
    std::unordered_set<Term> seen{seed};
    for (std::size_t next = 0; next < std::min(steps.size(), most_terms) && !must_stop(); ++next) {
      for (auto& [term, rule] : successors(steps[next].term)) {
        Step step{std::move(term), rule, &steps[next]};
        if (step.term.size() > 2 * largest_term) continue;
        if (std::optional<Termination> found = comes_back(step)) return found;
        if (seen.insert(step.term).second) steps.push_back(std::move(step));
      }
    }
    return std::nullopt;
  }

 private:
  struct Step {
    Term term;
    const Rule* rule = nullptr;
    const Step* before = nullptr;
  };

  std::vector<std::pair<Term, const Rule*>> successors(const Term& term) const {
    constexpr std::uint64_t fuel = 2'000;
    std::vector<std::pair<Term, const Rule*>> all;
    for (const Matcher& matcher : matchers_) {
      const Term& left = matcher.rule().left;
      if (left.is(term::Kind::call) && left.head() != term.head()) continue;
      const auto result =
          run(hoist::rule<Term>("step", [&](const Term& subject) { return matcher.apply(subject); }), term,
              {.fuel = fuel});
      if (result) all.emplace_back(*result, &matcher.rule());
    }
    for (std::size_t i = 0; i < term.arity(); ++i) {
      for (const auto& [child, rule] : successors(term[i])) all.emplace_back(term.with_child(i, child), rule);
    }
    return all;
  }

  static std::optional<Termination> comes_back(const Step& last) {
    std::vector<Term> terms{last.term};
    std::vector<std::string> rules;
    for (const Step* step = &last; step->before != nullptr; step = step->before) {
      terms.insert(terms.begin(), step->before->term);
      rules.insert(rules.begin(), step->rule->name);
      bool holds_it = false;
      term::for_each_subterm(last.term, [&](const Term& part, std::uint32_t) {
        return !(holds_it = holds_it || part == terms.front());
      });
      if (holds_it) return loop_of(terms, rules);
    }
    return std::nullopt;
  }

  std::vector<Matcher> matchers_;
};

}  // namespace

std::optional<Termination> loop_by_narrowing(const System& system, std::size_t most_tries,
                                             const std::function<bool()>& must_stop) {
  return Narrower(system).search(most_tries, must_stop);
}

std::optional<Termination> loop_by_running(std::span<const std::shared_ptr<const Rule>> rules,
                                           std::span<const Term> seeds, bool integers_only,
                                           const std::function<bool()>& must_stop) {
  Runner runner(rules);
  const auto whole = [](std::int64_t value) { return Term::integer(value); };
  std::vector<std::vector<Term>> assignments{
      {Term()},    {whole(1)},         {whole(0)},         {whole(2), whole(1)}, {whole(1), whole(2)},
      {whole(-1)}, {Term(), whole(2)}, {whole(2), Term()}, {whole(100)}};
  if (!integers_only) assignments.push_back({Term::real(std::numeric_limits<double>::infinity())});
  for (const std::vector<Term>& values : assignments) {
    for (const auto& rule : rules) {
      std::map<std::string, Term> chosen;
      if (!soundness::is_small_enough(rule->left)) continue;
      if (auto found = runner.search(instance_of(rule->left, values, chosen), must_stop)) return found;
    }
  }
  for (const Term& seed : seeds) {
    if (auto found = runner.search(seed, must_stop)) return found;
  }
  return std::nullopt;
}

}  // namespace hoist::pack::ordering
