#include "explainer.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <string>

namespace hoist::egraph {
namespace {

using Equation = Explainer::Equation;

/// An equation, as it is passed on the way from one term to another.
struct Hop {
  Name rule;
  Id from;
  Id to;
  bool is_backwards;
};

/// The path between two terms uses only equations that were there when the two became equal. So the paths
/// that explain a congruence on it are older than that congruence, and explaining comes to an end.
class Forest {
 public:
  Forest(Id size, std::vector<Equation> edges) : edges_(std::move(edges)), places_(size) {
    std::vector<std::uint32_t> starts(std::size_t{size} + 2);
    for (const Equation& edge : edges_) {
      ++starts[edge.from + 2];
      ++starts[edge.to + 2];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<std::uint32_t> touching(starts.back());
    for (std::uint32_t index = 0; index < edges_.size(); ++index) {
      touching[starts[edges_[index].from + 1]++] = index;
      touching[starts[edges_[index].to + 1]++] = index;
    }
    std::vector<Id> pending;
    for (Id root = 0; root < size; ++root) {
      if (places_[root].depth == 0) pending.push_back(root);
      while (!pending.empty()) {
        const Id term = pending.back();
        pending.pop_back();
        for (std::uint32_t at = starts[term]; at < starts[term + 1]; ++at) {
          if (touching[at] == places_[term].edge) continue;
          pending.push_back(other_end(touching[at], term));
          places_[pending.back()] = {touching[at], places_[term].depth + 1};
        }
      }
    }
  }

  [[nodiscard]] std::vector<Hop> path(Id from, Id to) const {
    std::vector<Hop> up;
    std::vector<Hop> down;
    while (from != to) {
      const bool climbs = places_[from].depth >= places_[to].depth;
      Id& end = climbs ? from : to;
      const std::uint32_t edge = places_[end].edge;
      const Id lower = std::exchange(end, other_end(edge, end));
      const Id start = climbs ? lower : end;
      (climbs ? up : down)
          .push_back({edges_[edge].rule, start, climbs ? end : lower, edges_[edge].from != start});
    }
    up.insert(up.end(), down.rbegin(), down.rend());
    return up;
  }

 private:
  struct Place {
    std::uint32_t edge = no_id;
    std::uint32_t depth = 0;
  };

  [[nodiscard]] Id other_end(std::uint32_t edge, Id end) const {
    return edges_[edge].from == end ? edges_[edge].to : edges_[edge].from;
  }

  std::vector<Equation> edges_;
  std::vector<Place> places_;
};

/// Writes out the moves between two terms of a forest.
class Narrator {
 public:
  Narrator(const Graph& terms, const Forest& forest) : terms_(terms), forest_(forest), term_of_(terms) {}

  std::vector<Move> moves(Id from, Id to, Pulse& pulse) {
    for (tasks_.push_back({{}, from, to}); !tasks_.empty();) {
      pulse.beat();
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
      if (!hop.rule.empty()) {
        step(hop, hop.to);
      } else if (is_congruence(hop)) {
        // Congruences in a row are made as one, so that no child takes a detour.
        while (at + 1 < path.size() && is_congruence(path[at + 1])) ++at;
        connect_children(hop.from, path[at].to);
      }
    }
  }

  [[nodiscard]] bool is_congruence(const Hop& hop) const {
    return hop.rule.empty() && terms_.op(hop.from) == terms_.op(hop.to);
  }

  void step(const Hop& hop, Id after) {
    const Name rule = hop.is_backwards ? Name(backwards_mark + std::string(hop.rule.text())) : hop.rule;
    tasks_.push_back({{.rule = rule, .after = term_of_(after)}});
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
    const bool lacks_head = term_of_(before[0]).is_symbol();
    for (std::size_t child = 1; child < before.size(); ++child)
      descend(child, lacks_head ? child - 1 : child);
    if (!lacks_head) return descend(0, 0);
    if (before[0] != after[0]) step(forest_.path(before[0], after[0]).front(), to);
  }

  const Graph& terms_;
  const Forest& forest_;
  TermMaker term_of_;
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
    spellings.push_back({Name(), id, terms_.add(operators.of(application, children.size()), children)});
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
    classes.rebuild(pulse, [&](Id node, Id twin) { edges.push_back({Name(), node, twin}); });
    if (classes.find(from) == classes.find(to)) return edges;
    if (next == equations_.end())
      throw std::logic_error("a saturation has united two terms for no reason that it noted");
    for (const Epoch epoch = next->epoch; next != equations_.end() && next->epoch == epoch; ++next)
      add(*next);
  }
}

std::vector<Move> Explainer::explain(const Term& from, const Term& to, Pulse& pulse) {
  const Id start = terms_.import(from, pulse);
  const Id goal = terms_.import(to, pulse);
  std::vector<Equation> edges = close(start, goal, pulse);
  const Forest forest(terms_.size(), std::move(edges));
  return Narrator(terms_, forest).moves(start, goal, pulse);
}

}  // namespace hoist::egraph
