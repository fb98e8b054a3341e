#include "explainer.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>
#include <string>

#include "forest.hpp"
#include "hoist/match/detail/attempt.hpp"
#include "shortcut.hpp"

namespace hoist::egraph {
namespace {

using Equation = Explainer::Equation;

/// Writes out the moves between two terms of a forest.
class Narrator {
 public:
  Narrator(Explainer& explainer, const Forest& forest, Pulse& pulse)
      : explainer_(explainer), terms_(explainer.terms()), forest_(forest), pulse_(pulse) {}

  std::vector<Move> moves(Id from, Id to) {
    for (tasks_.push_back({{}, from, to}); !tasks_.empty();) {
      pulse_.beat();
      Task task = std::move(tasks_.back());
      tasks_.pop_back();
      if (task.from != no_id) {
        const std::size_t first = tasks_.size();
        connect(task.from, task.to);
        std::reverse(tasks_.begin() + static_cast<std::ptrdiff_t>(first), tasks_.end());
      } else {
        moves_.push_back(std::move(task.move));
      }
    }
    return std::move(moves_);
  }

  [[nodiscard]] Move move_for(const Hop& hop, Term after) {
    const Name name = hop.equation->rule != nullptr ? hop.equation->rule->name : Name();
    return {.rule = hop.is_backwards ? Name(backwards_mark + std::string(name.text())) : name,
            .after = std::move(after),
            .lemmas = lemmas_for(*hop.equation)};
  }

 private:
  /// A move to make, or else two terms to connect.
  struct Task {
    Move move;
    Id from = no_id;
    Id to = no_id;
  };

  void connect(Id from, Id to) {
    const std::vector<Hop> path = forest_.path(from, to);
    for (std::size_t at = 0; at < path.size(); ++at) {
      const Hop& hop = path[at];
      if (hop.equation->rule != nullptr) {
        step(hop, hop.to);
      } else if (is_congruence(hop)) {
        // Congruences in a row are made as one, so that no child takes a detour.
        while (at + 1 < path.size() && is_congruence(path[at + 1])) ++at;
        connect_children(hop.from, path[at].to);
      }
    }
  }

  [[nodiscard]] bool is_congruence(const Hop& hop) const {
    return hop.equation->rule == nullptr && terms_.op(hop.from) == terms_.op(hop.to);
  }

  void step(const Hop& hop, Id after) { tasks_.push_back({move_for(hop, explainer_.term(after))}); }

  [[nodiscard]] bool needs_lemmas(const Equation& equation) {
    return equation.evidence != Explainer::no_evidence && !explainer_.is_instance(equation);
  }

  /// All the equations between the terms that its facts came from, oldest first.
  std::vector<Lemma> lemmas_for(const Equation& step) {
    if (!needs_lemmas(step)) return {};
    std::set<const Equation*> needed;
    std::set<Explainer::EvidenceId> seen_evidence;
    std::set<std::pair<Id, Id>> seen_pairs;
    std::vector<Explainer::EvidenceId> evidence{step.evidence};
    std::vector<std::pair<Id, Id>> pairs;
    const auto follow = [&](const Hop& hop) {
      if (hop.equation->rule != nullptr) {
        if (needed.insert(hop.equation).second && needs_lemmas(*hop.equation))
          evidence.push_back(hop.equation->evidence);
      } else if (is_congruence(hop)) {
        for (std::size_t child = 0; child < terms_.children(hop.from).size(); ++child)
          pairs.emplace_back(terms_.children(hop.from)[child], terms_.children(hop.to)[child]);
      }
    };
    while (!evidence.empty() || !pairs.empty()) {
      pulse_.beat();
      if (pairs.empty()) {
        const Explainer::EvidenceId next = evidence.back();
        evidence.pop_back();
        if (!seen_evidence.insert(next).second) continue;
        const Explainer::Evidence& more = explainer_.evidence(next);
        pairs = more.equal_terms;
        evidence.insert(evidence.end(), more.earlier.begin(), more.earlier.end());
      } else {
        const std::pair<Id, Id> next = pairs.back();
        pairs.pop_back();
        if (seen_pairs.insert(next).second)
          std::ranges::for_each(forest_.path(next.first, next.second), follow);
      }
    }
    std::vector<Lemma> lemmas;
    lemmas.reserve(needed.size());
    for (const Equation* equation : needed)
      lemmas.push_back(
          {equation->rule->name, explainer_.term(equation->from), explainer_.term(equation->to)});
    return lemmas;
  }

  void connect_children(Id from, Id to) {
    const std::span<const Id> before = terms_.children(from);
    const std::span<const Id> after = terms_.children(to);
    const auto descend = [&](std::size_t child, std::size_t index) {
      if (before[child] == after[child]) return;
      tasks_.push_back({{Move::Kind::down, static_cast<std::uint32_t>(index)}});
      tasks_.push_back({{}, before[child], after[child]});
      tasks_.push_back({{Move::Kind::up}});
    };
    if (!terms_.operators().form(terms_.op(from)).is(term::Kind::apply)) {
      for (std::size_t child = 0; child < before.size(); ++child) descend(child, child);
      return;
    }
    // While its head is a bare symbol, an application is that symbol's node, in which the head has no place.
    const bool lacks_head = explainer_.term(before[0]).is_symbol();
    for (std::size_t child = 1; child < before.size(); ++child)
      descend(child, lacks_head ? child - 1 : child);
    if (!lacks_head) return descend(0, 0);
    if (before[0] != after[0]) step(forest_.path(before[0], after[0]).front(), to);
  }

  Explainer& explainer_;
  const Graph& terms_;
  const Forest& forest_;
  Pulse& pulse_;
  std::vector<Task> tasks_;
  std::vector<Move> moves_;
};

}  // namespace

/// `f(x)` is also the application of `f` to `x`, which is how an e-graph has it once a head has turned out to
/// be `f`.
std::vector<Equation> Explainer::spellings_of_calls() {
  Operators& operators = terms_.operators();
  std::unordered_map<Term, Id> symbols;
  Term application;
  for (Id id = 0; id < terms_.size(); ++id) {
    const Term& form = operators.form(terms_.op(id));
    if (form.is_symbol()) symbols.emplace(form, id);
    if (form.is(term::Kind::apply)) application = form.with_attributes({});
  }
  std::vector<Equation> spellings;
  for (Id id = 0, count = application ? terms_.size() : 0; id < count; ++id) {
    const Term form = operators.form(terms_.op(id));
    if (!form.is(term::Kind::call) || terms_.children(id).empty()) continue;
    const auto head = symbols.find(form.rebuild({}));
    if (head == symbols.end()) continue;
    std::vector<Id> children{head->second};
    children.insert(children.end(), terms_.children(id).begin(), terms_.children(id).end());
    spellings.push_back({nullptr, id, terms_.add(operators.of(application, children.size()), children)});
  }
  return spellings;
}

std::vector<Equation> Explainer::close(Id from, Id to, Pulse& pulse) {
  const std::vector<Equation> spellings = spellings_of_calls();
  Graph classes = terms_;
  std::vector<Equation> edges;
  const auto add = [&](const Equation& equation) {
    pulse.beat();
    if (classes.unite(equation.from, equation.to)) edges.push_back(equation);
  };
  std::ranges::for_each(spellings, add);
  for (auto next = equations_.begin();;) {
    classes.rebuild(pulse, [&](Id node, Id twin) { edges.push_back({nullptr, node, twin}); });
    if (classes.find(from) == classes.find(to)) return edges;
    if (next == equations_.end())
      throw std::logic_error("a saturation has united two terms for no reason that it noted");
    for (const Epoch epoch = next->epoch; next != equations_.end() && next->epoch == epoch; ++next)
      add(*next);
  }
}

bool Explainer::is_instance(const Equation& equation) {
  bool found = false;
  pack::matching::for_each_result(equation.rule->compiled, term(equation.from),
                                  [&](const Term& result) { return !(found = result == term(equation.to)); });
  return found;
}

Explainer::EvidenceId Explainer::add(Evidence evidence) {
  std::erase(evidence.earlier, no_evidence);
  if (evidence.equal_terms.empty() && evidence.earlier.size() <= 1)
    return evidence.earlier.empty() ? no_evidence : evidence.earlier.front();
  evidence_.push_back(std::move(evidence));
  return static_cast<EvidenceId>(evidence_.size() - 1);
}

std::vector<Move> Explainer::explain(const Term& from, const Term& to, Pulse& pulse) {
  const Id start = terms_.import(from, pulse);
  const Id goal = terms_.import(to, pulse);
  std::vector<Equation> edges = close(start, goal, pulse);
  const Forest forest(terms_.size(), std::move(edges));
  Narrator narrator(*this, forest, pulse);
  std::vector<Move> moves = narrator.moves(start, goal);
  const auto move_for = [&](const Hop& hop, Term after) { return narrator.move_for(hop, std::move(after)); };
  const auto steps = static_cast<std::size_t>(std::ranges::count(moves, Move::Kind::step, &Move::kind));
  std::optional<std::vector<Move>> shorter = shortcut({*this, forest, move_for, pulse}, start, goal, steps);
  return shorter ? std::move(*shorter) : std::move(moves);
}

}  // namespace hoist::egraph
