#include "class_subject.hpp"

#include <algorithm>
#include <unordered_map>

#include "hoist/match/views.hpp"
#include "outline.hpp"

namespace hoist::egraph {

ClassSubject::Place& ClassSubject::new_place(Place::Kind kind, Id owner, std::uint32_t depth) {
  if (used_ == places_.size()) places_.emplace_back();
  Place& place = places_[used_++];
  place.parts.clear();
  place = {kind, depth, owner, 0, {}, 0, nullptr, nullptr, nullptr, nullptr, std::move(place.parts)};
  return place;
}

ClassSubject::Place& ClassSubject::place_for(const Member& member, std::uint32_t depth, Place* above) {
  Place& place = new_place(Place::Kind::member, member.owner, depth);
  place.op = member.op;
  place.member = &member;
  place.above = above;
  return place;
}

ClassSubject::Place& ClassSubject::smallest_at(Place& whole_class) {
  if (whole_class.smallest == nullptr)
    whole_class.smallest =
        &place_for(representatives_.member(whole_class.owner), whole_class.depth, &whole_class);
  return *whole_class.smallest;
}

auto ClassSubject::at(Id owner, std::uint32_t depth) -> Node {
  return depth == 0 ? Node{owner} * 2 + 1 : node_of(new_place(Place::Kind::whole_class, owner, depth));
}

auto ClassSubject::at(const Member& member, std::uint32_t depth) -> Node {
  return node_of(place_for(member, std::max(depth, 1U), nullptr));
}

Id ClassSubject::class_of(Node node) {
  const Place* place = place_of(node);
  return place != nullptr ? place->owner : static_cast<Id>(node / 2);
}

ClassSubject::Place* ClassSubject::shown(Node node) {
  Place* place = place_of(node);
  return place != nullptr && place->kind == Place::Kind::whole_class ? place->shown : place;
}

Op ClassSubject::op(Node node) {
  Place* place = shown(node);
  if (place == nullptr) return representatives_.member(class_of(node)).op;
  if (place->above != nullptr) place->above->shown = place;
  return place->op;
}

auto ClassSubject::children(Place& place) -> std::span<const Node> {
  if (place.member != nullptr && place.parts.empty()) {
    for (const Id child : snapshot_.children(*place.member))
      place.parts.push_back(at(child, place.depth - 1));
  }
  return place.parts;
}

auto ClassSubject::child(Node node, std::size_t index) -> Node {
  if (place_of(node) == nullptr)
    return at(snapshot_.first_child(representatives_.member(class_of(node)))[index], 0);
  Place& place = shown(node) != nullptr ? *shown(node) : smallest_at(*place_of(node));
  if (place.above != nullptr) place.above->shown = &place;
  return children(place)[index];
}

auto ClassSubject::members(Node node) -> std::span<const Node> {
  Place* place = place_of(node);
  if (place == nullptr || place->kind != Place::Kind::whole_class) return {};
  if (place->parts.empty()) {
    const Place& smallest = smallest_at(*place);
    for (const Member& member : snapshot_.members(place->owner)) {
      if (&member != smallest.member) place->parts.push_back(node_of(place_for(member, place->depth, place)));
    }
    // It comes last, so that a class which the search has finished with shows it again.
    place->parts.push_back(node_of(smallest));
  }
  return place->parts;
}

Term ClassSubject::label(Node node) {
  const Term& like = form(node);
  if (like.is(term::Kind::call) && arity(node) != 0) return Term::call(like.symbol());
  return like.with_attributes({});
}

bool ClassSubject::answers_to(Node node, const Term& pattern) {
  const Term& like = operators_.form(operators_.shape(op(node)));
  // The matcher can go under the binders of terms alone, so only an outline meets one here.
  if (is_binder(like)) return !is_binder(pattern) && head_met_by(pattern) == like.head();
  if (like.head() != pattern.head()) return false;
  return like.is(term::Kind::call) || like.is(term::Kind::list) || like.arity() != 0 ||
         like == pattern.with_attributes({});
}

std::vector<Term> ClassSubject::attributes(Node node) {
  const std::span<const Term> all = form(node).attributes();
  return {all.begin(), all.end()};
}

bool ClassSubject::equal(Node left, Node right) {
  if (class_of(left) != no_id && class_of(right) != no_id) return class_of(left) == class_of(right);
  return left == right || as_term(left) == as_term(right);
}

std::optional<Term> ClassSubject::fact(const pack::Clauses& analysis, Node node) {
  const Id owner = class_of(node);
  const ClassFacts::Known* known = owner == no_id ? nullptr : facts_.of(analysis, owner);
  if (known == nullptr) return Subject::fact(analysis, node);
  if (!known->value) return std::nullopt;
  const auto is_same = [&](const Witness& other) {
    return other.node == node && other.term == known->witness;
  };
  if (explainer_ != nullptr && std::ranges::none_of(std::span(witnesses_).subspan(first_witness_), is_same))
    witnesses_.push_back({node, known->witness, known->evidence});
  return known->value;
}

Explainer::EvidenceId ClassSubject::evidence() {
  Explainer::Evidence all;
  for (const Witness& witness : std::span(witnesses_).subspan(first_witness_)) {
    for (const Id shown :
         {ground(witness.node), representatives_.ground(class_of(witness.node), explainer_->terms())}) {
      if (shown != witness.term) all.equal_terms.emplace_back(shown, witness.term);
    }
    all.earlier.push_back(witness.evidence);
  }
  return explainer_->add(std::move(all));
}

Explainer::EvidenceId ClassSubject::evidence_with_members() {
  Explainer::Evidence all{{}, {evidence()}};
  for (std::size_t index = first_place_, end = used_; index < end; ++index) {
    if (const Place& place = places_[index]; place.kind == Place::Kind::member)
      all.equal_terms.emplace_back(ground(node_of(place)),
                                   representatives_.ground(place.owner, explainer_->terms()));
  }
  return explainer_->add(std::move(all));
}

auto ClassSubject::made(Op op, term::Symbol binder_name, std::span<const Node> children) -> Node {
  Place& place = new_place(Place::Kind::made, no_id, 0);
  place.op = op;
  place.binder_name = binder_name;
  place.parts.assign(children.begin(), children.end());
  for (const Node child : children) {
    if (class_of(child) == no_id) ++place_of(child)->uses;
  }
  return node_of(place);
}

auto ClassSubject::make(const Term& label, std::span<const Node> children) -> std::optional<Node> {
  if (pack::Views::is_boundary(label)) return made(operators_.of(label, 0), {}, {});
  if (children.empty() || label.arity() != 0 || label.is(term::Kind::call))
    return made(operators_.of(label, children.size()), is_binder(label) ? label.symbol() : term::Symbol(),
                children);
  if (label.is(term::Kind::list) && label.arity() == 0)
    return made(operators_.of(label, children.size()), {}, children);
  // A leaf that is no symbol, such as a bound variable, is applied to the children.
  std::vector<Node> all{made(operators_.of(label, 0), {}, {})};
  all.insert(all.end(), children.begin(), children.end());
  return made(operators_.of(Term::apply(label, {label}), all.size()), {}, all);
}

auto ClassSubject::rebuild(Node like, std::span<const Node> children) -> Node {
  return made(op(like), {}, children);
}

bool ClassSubject::shows_smallest(Node node) const {
  const Place* place = shown(node);
  return place == nullptr ||
         (place->member == &representatives_.member(place->owner) &&
          std::ranges::all_of(place->parts, [this](Node part) { return shows_smallest(part); }));
}

/// `whole` gives the value of a node, or nothing if `combine` is to make it from those of the children.
template <class Value, class Whole, class Combine>
Value ClassSubject::fold(Node root, const Whole& whole, const Combine& combine) {
  if (std::optional<Value> value = whole(root)) return std::move(*value);
  std::unordered_map<const Place*, Value> shared;
  std::vector<Value> done;
  for (std::vector<std::pair<Place*, std::size_t>> path{{shown(root), 0}}; !path.empty();) {
    Place& place = *path.back().first;
    const std::span<const Node> below = children(place);
    if (const std::size_t next = path.back().second++; next < below.size()) {
      if (std::optional<Value> value = whole(below[next])) {
        done.push_back(std::move(*value));
      } else if (const auto known = shared.find(shown(below[next])); known != shared.end()) {
        done.push_back(known->second);
      } else {
        path.emplace_back(shown(below[next]), 0);
      }
      continue;
    }
    Value value =
        combine(place.op, std::span(done).last(below.size()),
                place.member != nullptr ? graph_.binder_name(place.member->node) : place.binder_name);
    done.resize(done.size() - below.size());
    if (place.uses > 1) shared.emplace(&place, value);
    done.push_back(std::move(value));
    path.pop_back();
  }
  return std::move(done.back());
}

auto ClassSubject::in_host(Node node) -> std::optional<Node> {
  using Made = std::optional<Node>;
  return fold<Made>(
      node,
      [this](Node part) {
        return class_of(part) != no_id ? std::optional<Made>(std::in_place, host_->of(class_of(part)))
                                       : std::optional<Made>();
      },
      [this](Op& op, std::span<Made> children, term::Symbol /*name*/) { return host_->make(op, children); });
}

std::optional<Term> ClassSubject::call(term::Symbol name, Node node) {
  if (host_ == nullptr) {
    const Term written = attribute(node, name);
    return written ? std::optional(written) : std::nullopt;
  }
  const std::optional<Node> own = in_host(node);
  return own ? host_->subject().call(name, *own) : std::nullopt;
}

Id ClassSubject::commit(Node node, Id replaced) {
  if (host_ != nullptr) {
    host_->replace(replaced);
    if (!in_host(node)) return no_id;
  }
  return fold<Id>(
      node, [](Node part) { return class_of(part) != no_id ? std::optional(class_of(part)) : std::nullopt; },
      [this](Op op, std::span<Id> children, term::Symbol name) { return graph_.add(op, children, name); });
}

Id ClassSubject::ground(Node node) {
  const auto whole = [this](Node part) -> std::optional<Id> {
    if (place_of(part) != nullptr && place_of(part)->kind != Place::Kind::whole_class) return std::nullopt;
    for (const Witness& witness : std::span(witnesses_).subspan(first_witness_)) {
      if (class_of(witness.node) == class_of(part) && shows_smallest(part)) return witness.term;
    }
    if (shown(part) != nullptr) return std::nullopt;
    return representatives_.ground(class_of(part), explainer_->terms());
  };
  return fold<Id>(node, whole, [this](Op op, std::span<Id> children, term::Symbol name) {
    return explainer_->terms().add(op, children, name);
  });
}

Term ClassSubject::term_with(Node node, const std::function<Term(Node)>& replacement) {
  const auto whole = [&](Node part) -> std::optional<Term> {
    if (Term other = replacement ? replacement(part) : Term()) return other;
    if (shown(part) != nullptr) return std::nullopt;
    return representatives_.term(class_of(part));
  };
  return fold<Term>(node, whole, [this](Op op, std::span<Term> children, term::Symbol name) {
    return operators_.make(op, children, name);
  });
}

Term ClassSubject::as_term(Node node) { return term_with(node, {}); }

}  // namespace hoist::egraph
