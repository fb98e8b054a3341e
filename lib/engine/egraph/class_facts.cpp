#include "class_facts.hpp"

#include <algorithm>

#include "class_subject.hpp"
#include "outline.hpp"

namespace hoist::egraph {

void ClassFacts::update(const Graph& graph) {
  have_changed_ = false;
  for (Table& table : tables_) {
    for (Id id = 0; id < table.facts.size(); ++id) {
      if (!table.facts[id].value || graph.is_class(id)) continue;
      const Known lost = std::exchange(table.facts[id], {});
      Known& known = table.facts[graph.class_of(id)];
      Term merged = known.value ? table.analysis->merge(known.value, lost.value) : lost.value;
      if (merged != known.value) known = {std::move(merged), lost.witness};
    }
    table.facts.resize(snapshot_.size());
  }
}

ClassFacts::Table& ClassFacts::table_of(const pack::Clauses& analysis) {
  if (const auto known = std::ranges::find(tables_, &analysis, &Table::analysis); known != tables_.end())
    return *known;
  std::uint32_t depth = 1;
  for (const auto& clause : analysis.rules()) depth = std::max(depth, depth_of_patterns(*clause) - 1);
  tables_.push_back({&analysis, depth, std::vector<Known>(snapshot_.size())});
  return tables_.back();
}

ClassFacts::Known ClassFacts::of(const pack::Clauses& analysis, Id owner) {
  Table& table = table_of(analysis);
  if (std::exchange(table.facts[owner].computed, snapshot_.epoch()) == snapshot_.epoch())
    return table.facts[owner];
  // With no `merge`, the first fact stands: that of the smallest term, if it has one.
  const bool merges = !analysis.merges().empty();
  const Member& smallest = representatives_.member(owner);
  bool is_found = learn_from(smallest, table);
  for (const Member& member : snapshot_.members(owner)) {
    if (is_found && !merges) break;
    if (&member != &smallest) is_found = learn_from(member, table);
  }
  return table.facts[owner];
}

bool ClassFacts::learn_from(const Member& member, Table& table) {
  const ClassSubject::Attempt attempt(subject_);
  const pack::Subject::Node node = subject_.at(member, table.depth);
  const std::optional<Term> value = table.analysis->of(subject_, node);
  if (!value) return false;
  Known& known = table.facts[member.owner];
  Term merged =
      known.value && !table.analysis->merges().empty() ? table.analysis->merge(known.value, *value) : *value;
  const bool is_news = merged != known.value;
  if (finds_witnesses_ &&
      (is_news || (*value == merged && &member == &representatives_.member(member.owner))))
    known.witness = subject_.ground(node);
  have_changed_ = have_changed_ || is_news;
  known.value = std::move(merged);
  return true;
}

}  // namespace hoist::egraph
