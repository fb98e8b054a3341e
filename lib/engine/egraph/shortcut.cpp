#include "shortcut.hpp"

#include <deque>
#include <unordered_map>

#include "hoist/core/context.hpp"

namespace hoist::egraph {
namespace {

class LazyWalk {
 public:
  struct GaveUp {};

  LazyWalk(const Proof& proof, std::size_t steps_to_beat)
      : proof_(proof), terms_(proof.explainer.terms()), steps_left_(steps_to_beat) {}

  /// Throws `GaveUp`.
  std::vector<Move> moves(Id from, Id to) {
    turn_into(exactly(from), exactly(to));
    return std::move(moves_);
  }

 private:
  /// A subterm of the program as it now is.
  struct Subterm {
    Term term;
    /// A term of the forest with the same root, whose children are equal to this one's.
    Id anchor;
    /// Empty if it is its anchor.
    std::vector<const Subterm*> children = {};
  };
  struct Match {
    /// Null if nothing is known of the rule's sides.
    const CutRule* rule;
    std::unordered_map<term::Symbol, const Subterm*> bindings = {};

    [[nodiscard]] bool is_free(const Term& part) const {
      return rule != nullptr && rule->takes_anything(part);
    }
    [[nodiscard]] bool is_node(const Term& part) const {
      return rule != nullptr && (part.is(term::Kind::call) || part.is(term::Kind::list)) && part.arity() != 0;
    }
  };

  const Subterm* exactly(Id id) { return &all_.emplace_back(Subterm{proof_.explainer.term(id), id}); }

  const Subterm* over(Id anchor, std::vector<const Subterm*> children) {
    std::vector<Term> terms;
    terms.reserve(children.size());
    for (const Subterm* child : children) terms.push_back(child->term);
    Term term = terms_.operators().make(terms_.op(anchor), terms, terms_.binder_name(anchor));
    return &all_.emplace_back(Subterm{std::move(term), anchor, std::move(children)});
  }

  std::vector<const Subterm*> children_of(const Subterm* parent) {
    // An application takes another shape when its head becomes a symbol, which only the literal walk follows.
    if (terms_.operators().form(terms_.op(parent->anchor)).is(term::Kind::apply)) throw GaveUp();
    std::vector<const Subterm*> children = parent->children;
    for (const Id child : terms_.children(parent->anchor).subspan(children.size()))
      children.push_back(exactly(child));
    return children;
  }

  /// Goes to each child, and lets `change` make its moves there.
  template <class Change>
  const Subterm* change_children(const Subterm* parent, const Change& change) {
    std::vector<const Subterm*> children = children_of(parent);
    for (std::uint32_t index = 0; index < children.size(); ++index) {
      moves_.push_back({Move::Kind::down, index});
      children[index] = change(children[index], index);
      if (moves_.back().kind == Move::Kind::down) {
        moves_.pop_back();
      } else {
        moves_.push_back({Move::Kind::up});
      }
    }
    return over(parent->anchor, std::move(children));
  }

  [[nodiscard]] hoist::detail::Override<std::size_t> deeper() {
    constexpr std::size_t deepest = 200;
    proof_.pulse.beat();
    if (depth_ == deepest) throw GaveUp();
    return {depth_, depth_ + 1};
  }

  /// Gives the subterm the root of `target`.
  const Subterm* lead(const Subterm* here, Id target) {
    while (here->anchor != target) here = lead_towards(here, target);
    return here;
  }

  const Subterm* lead_towards(const Subterm* here, Id target) {
    for (const Hop& hop : proof_.forest.path(here->anchor, target)) {
      const PreparedRule* rule = hop.equation->rule;
      if (rule == nullptr) {
        if (terms_.op(hop.from) != terms_.op(hop.to)) throw GaveUp();
        here = over(hop.to, children_of(here));
        continue;
      }
      Match match{hop.equation->sides};
      const pack::Rule& sides = *rule->source;
      fit(here, hop.is_backwards ? sides.right : sides.left, hop.from, match);
      here = build(hop.is_backwards ? sides.left : sides.right, hop.to, match);
      if (steps_left_-- <= 1) throw GaveUp();
      moves_.push_back(proof_.move_for(hop, here->term));
      // A side that is a variable has left the path.
      if (here->anchor != hop.to) break;
    }
    return here;
  }

  const Subterm* turn_into(const Subterm* here, const Subterm* wanted) {
    if (here->term == wanted->term) return wanted;
    const auto level = deeper();
    const std::vector<const Subterm*> children = children_of(wanted);
    change_children(lead(here, wanted->anchor), [&](const Subterm* child, std::size_t index) {
      return turn_into(child, children[index]);
    });
    return wanted;
  }

  /// Changes the subterm until it matches `pattern`, of which `noted` is the instance in the equation.
  const Subterm* fit(const Subterm* here, const Term& pattern, Id noted, Match& match) {
    if (match.is_free(pattern)) {
      if (pattern.symbol().empty()) return here;
      return turn_into(here, match.bindings.try_emplace(pattern.symbol(), here).first->second);
    }
    if (!match.is_node(pattern)) return turn_into(here, exactly(noted));
    const auto level = deeper();
    return change_children(lead(here, noted), [&](const Subterm* child, std::size_t index) {
      return fit(child, pattern[index], terms_.children(noted)[index], match);
    });
  }

  const Subterm* build(const Term& pattern, Id noted, const Match& match) {
    if (match.is_free(pattern) && match.bindings.contains(pattern.symbol()))
      return match.bindings.at(pattern.symbol());
    if (!match.is_node(pattern)) return exactly(noted);
    const auto level = deeper();
    std::vector<const Subterm*> children;
    for (const Id child : terms_.children(noted))
      children.push_back(build(pattern[children.size()], child, match));
    return over(noted, std::move(children));
  }

  const Proof& proof_;
  const Graph& terms_;
  std::size_t steps_left_;
  std::size_t depth_ = 0;
  std::deque<Subterm> all_;
  std::vector<Move> moves_;
};

}  // namespace

std::optional<std::vector<Move>> shortcut(const Proof& proof, Id from, Id to, std::size_t steps_to_beat) try {
  return LazyWalk(proof, steps_to_beat).moves(from, to);
} catch (const LazyWalk::GaveUp&) {
  return std::nullopt;
}

}  // namespace hoist::egraph
