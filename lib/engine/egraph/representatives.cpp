#include "representatives.hpp"

#include "extraction.hpp"

namespace hoist::egraph {

void Representatives::update(Pulse& pulse) {
  const LargeVector<Smallest> smallest = smallest_nodes(graph_, pulse);
  positions_.resize(snapshot_.size());
  choices_.resize(snapshot_.size());
  std::uint32_t position = 0;
  for (const Member& member : snapshot_.all()) {
    if (smallest[member.owner].node == member.node) {
      positions_[member.owner] = position;
      Choice& choice = choices_[member.owner];
      choice = {member.node,
                choice.node == member.node ? std::max(choice.since, member.stamp) : snapshot_.epoch()};
    }
    ++position;
  }
  terms_.clear();
  grounds_.clear();
  unlisted_.clear();
  classes_.clear();
}

const Term& Representatives::term(Id owner) {
  terms_.resize(snapshot_.size());
  std::vector<Term> children;
  fill(
      owner, [this](Id id) { return static_cast<bool>(terms_[id]); },
      [&](Id id) {
        children.clear();
        for (const Id child : snapshot_.children(member(id))) children.push_back(terms_[child]);
        terms_[id] = graph_.operators().make(member(id).op, children, graph_.binder_name(member(id).node));
        unlisted_.push_back(id);
      });
  return terms_[owner];
}

Id Representatives::ground(Id owner, Graph& terms) {
  grounds_.resize(snapshot_.size(), no_id);
  std::vector<Id> children;
  fill(
      owner, [this](Id id) { return grounds_[id] != no_id; },
      [&](Id id) {
        children.clear();
        for (const Id child : snapshot_.children(member(id))) children.push_back(grounds_[child]);
        grounds_[id] = terms.add(member(id).op, children, graph_.binder_name(member(id).node));
      });
  return grounds_[owner];
}

Id Representatives::class_of(const Term& term) {
  for (const Id owner : unlisted_) classes_.emplace(terms_[owner].identity(), owner);
  unlisted_.clear();
  const auto found = classes_.find(term.identity());
  return found == classes_.end() ? no_id : found->second;
}

}  // namespace hoist::egraph
