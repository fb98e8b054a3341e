#include "sketch.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "hoist/match/detail/attempt.hpp"
#include "hoist/match/functions.hpp"
#include "hoist/support/diagnostic.hpp"
#include "hoist/term/binders.hpp"
#include "propagate.hpp"

namespace hoist::egraph {
namespace {

constexpr std::size_t largest_sketch = 1000;
constexpr std::size_t most_alternatives = 256;

bool is_contains(const Term& part) {
  static const term::Symbol name("contains");
  return part.is(name, 1);
}

/// The patterns that `pattern` stands for, with no choice outside a `contains`.
std::vector<Term> alternatives_of(const Term& pattern, const support::Place& place) {
  if (pattern.arity() == 0 || is_contains(pattern)) return {pattern};
  const bool is_choice = pattern.is(term::Form::either);
  std::vector<Term> all;
  if (!is_choice) all.push_back(pattern);
  for (std::size_t index = 0; index < pattern.arity(); ++index) {
    const std::vector<Term> choices = alternatives_of(pattern[index], place);
    if (is_choice) {
      all.insert(all.end(), choices.begin(), choices.end());
    } else if (choices.size() > 1) {
      for (const Term& whole : std::exchange(all, {})) {
        for (const Term& choice : choices) all.push_back(whole.with_child(index, choice));
      }
    }
    if (all.size() > most_alternatives)
      throw support::InputError(
          place, "this sketch has more than " + std::to_string(most_alternatives) + " alternatives");
  }
  return all;
}

}  // namespace

/// Makes a piece of one alternative.
class Sketch::Cutter {
 public:
  Cutter(Sketch& sketch, const Term& source)
      : sketch_(sketch), source_(source), counts_(count_variables(source)) {}

  void cut(Piece& piece) {
    piece.rule = {.name = "the sketch",
                  .place = sketch_.place_,
                  .left = pattern_of(source_).share(),
                  .functions = pack::standard_functions()};
    piece.rule.right = Term::list(variables_).share();
    piece.compiled.emplace(piece.rule, 2 * largest_sketch);
    // The holes are places too, so that they can be told apart.
    piece.depth = depth_of_patterns(piece.rule) + 1;
    piece.holes = std::move(holes_);
  }

 private:
  Term new_variable() { return Term::meta(term::Symbol("<" + std::to_string(variable_count_++) + ">")); }

  Term hole(std::optional<std::size_t> part) {
    holes_.push_back(part);
    return variables_.emplace_back(new_variable());
  }

  Term pattern_of(const Term& part) {
    if (is_contains(part)) return hole(part_for(part[0]));
    if (part.is(term::Kind::meta_run) || part.is(term::Form::test)) return part;
    if (part.is(term::Kind::meta)) {
      if (!part.has_attributes() && (part.symbol().empty() || counts_.at(part.symbol()) == 1))
        return hole(std::nullopt);
      return Term::meta(part.symbol()).with_attributes(part.attributes());
    }
    if (part.is(term::Form::alias)) return part.with_child(1, pattern_of(part[1]));
    // The matcher would compare a large term without variables whole, and so see only one term of each class.
    if (part.arity() == 0) return Term::form(term::Form::alias, std::array{new_variable(), part});
    std::vector<Term> children;
    for (const Term& child : part.children()) {
      const bool is_head = part.is(term::Kind::apply) && children.empty() && child.is(term::Kind::meta);
      children.push_back(is_head ? Term::meta(child.symbol()) : pattern_of(child));
    }
    return outline_node(part, children);
  }

  std::size_t part_for(const Term& inner) {
    if (inner.loose() != 0)
      throw support::InputError(sketch_.place_,
                                "in a sketch, 'contains' cannot name a variable that is bound outside it",
                                "write '?' in its place");
    for (const auto& [name, count] : count_variables(inner)) {
      if (count == counts_.at(name)) continue;
      throw support::InputError(
          sketch_.place_,
          "in this sketch, '?" + std::string(name.name()) + "' stands both inside and outside one 'contains'",
          "a 'contains' has variables of its own: give them other names");
    }
    return sketch_.add_part(inner);
  }

  Sketch& sketch_;
  const Term& source_;
  std::unordered_map<term::Symbol, std::size_t> counts_;
  std::size_t variable_count_ = 0;
  std::vector<Term> variables_;
  std::vector<std::optional<std::size_t>> holes_;
};

Sketch::Sketch(const Term& source, support::Place place) : place_(std::move(place)) {
  if (source.size() > largest_sketch)
    throw support::InputError(place_,
                              "this sketch has more than " + std::to_string(largest_sketch) + " nodes",
                              "write '?' for the parts that do not matter");
  add_part(source);
}

std::size_t Sketch::add_part(const Term& source) {
  if (const auto known = part_numbers_.find(source); known != part_numbers_.end()) return known->second;
  Part part;
  for (const Term& alternative : alternatives_of(source, place_)) {
    Piece& piece = pieces_.emplace_back();
    Cutter(*this, alternative).cut(piece);
    part.push_back(&piece);
  }
  parts_.push_back(std::move(part));
  return part_numbers_[source] = parts_.size() - 1;
}

class Sketch::Finder {
 public:
  Finder(Egraph& egraph, const Cost& cost)
      : egraph_(egraph), graph_(egraph.graph), price_(cost, egraph.pulse) {
    if (cost) cheapest_.emplace(cheapest_terms(graph_, cost, egraph.pulse));
  }

  /// Finds, for each class, the cheapest term that contains the next part.
  void add_containing(const Part& part) {
    Offers offers(graph_.size());
    bool is_found = false;
    for (const Piece* piece : part) {
      if (!may_match(*piece)) continue;
      for_each_start(piece->compiled->left, piece->depth, 0, egraph_, [&](pack::Subject::Node root) {
        is_found |= offers.offer(ClassSubject::class_of(root), cheapest_at(*piece, root));
        return true;
      });
    }
    if (is_found) propagate(graph_, egraph_.pulse, [&](Id node) { return pass_up(node, offers); });
    containing_.push_back(is_found ? std::optional(std::move(offers)) : std::nullopt);
  }

  Term fitting(const Part& part, Id root) {
    Priced best;
    for (const Piece* piece : part) {
      const ClassSubject::Attempt attempt(egraph_.subject);
      Priced found =
          may_match(*piece) ? cheapest_at(*piece, egraph_.subject.at(root, piece->depth)) : Priced();
      if (found.is_cheaper_than(best)) best = std::move(found);
    }
    return best.term;
  }

 private:
  [[nodiscard]] bool may_match(const Piece& piece) const {
    return std::ranges::all_of(piece.holes,
                               [&](std::optional<std::size_t> part) { return !part || containing_[*part]; });
  }

  const Term& any_term(Id owner) {
    return cheapest_ ? (*cheapest_)[owner].term : egraph_.representatives.term(owner);
  }

  Priced cheapest_at(const Piece& piece, pack::Subject::Node root) {
    ClassSubject& subject = egraph_.subject;
    Priced best;
    std::vector<std::pair<pack::Subject::Node, const Term*>> fillings;
    pack::matching::for_each_result(*piece.compiled, subject, root, [&](pack::Subject::Node holes) {
      fillings.clear();
      for (const std::optional<std::size_t> part : piece.holes) {
        const pack::Subject::Node hole = subject.child(holes, fillings.size());
        const Id owner = ClassSubject::class_of(hole);
        fillings.emplace_back(hole, part ? &(*containing_[*part])[owner].term : &any_term(owner));
        if (!*fillings.back().second) return egraph_.context.poll();
      }
      Priced found = price_(subject.term_with(root, [&](pack::Subject::Node place) {
        const auto filling =
            std::ranges::find(fillings, place, &std::pair<pack::Subject::Node, const Term*>::first);
        return filling == fillings.end() ? Term() : *filling->second;
      }));
      if (found.is_cheaper_than(best)) best = std::move(found);
      return egraph_.context.poll();
    });
    if (egraph_.context.stopped()) throw Stopped();
    return best;
  }

  /// Offers the node, over one child that contains the part and the cheapest of the others.
  bool pass_up(Id node, Offers& offers) {
    const std::span<const Id> children = graph_.children(node);
    const Id owner = graph_.class_of(node);
    bool is_taken = false;
    std::optional<double> plain_size;
    for (std::size_t index = 0; index < children.size(); ++index) {
      const Priced& inner = offers[children[index]];
      if (!inner.term) continue;
      if (!cheapest_ && offers[owner].term) {
        if (!plain_size) {
          plain_size = 1;
          for (const Id child : children) *plain_size += any_term(child).size();
        }
        if (*plain_size - any_term(children[index]).size() + inner.cost >= offers[owner].cost) continue;
      }
      std::vector<Term> terms;
      for (const Id child : children) terms.push_back(terms.size() == index ? inner.term : any_term(child));
      is_taken |= offers.offer(
          owner, price_(egraph_.operators.make(graph_.op(node), terms, graph_.binder_name(node))));
    }
    return is_taken;
  }

  Egraph& egraph_;
  const Graph& graph_;
  Pricer price_;
  std::optional<Offers> cheapest_;
  /// For each part so far, unless it is nowhere.
  std::vector<std::optional<Offers>> containing_;
};

Term Sketch::cheapest(Egraph& egraph, Id root, const Cost& cost) const {
  Finder finder(egraph, cost);
  for (const Part& part : std::span(parts_).first(parts_.size() - 1)) finder.add_containing(part);
  return finder.fitting(parts_.back(), root);
}

}  // namespace hoist::egraph
