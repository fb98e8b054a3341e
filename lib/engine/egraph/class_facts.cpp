#include "class_facts.hpp"

#include <algorithm>

#include "class_subject.hpp"
#include "hoist/core/context.hpp"
#include "outline.hpp"
#include "propagate.hpp"

namespace hoist::egraph {

void ClassFacts::keep(const pack::Clauses& analysis, bool is_reference) {
  is_reference_ = is_reference;
  if (std::ranges::count(tables_, &analysis, &Table::analysis) != 0) return;
  std::uint32_t depth = 1;
  for (const auto& clause : analysis.rules()) depth = std::max(depth, depth_of_patterns(*clause) - 1);
  tables_.push_back({&analysis, depth, !analysis.merges().empty()});
}

void ClassFacts::update(const Graph& graph, Changes& changes, Pulse& pulse) {
  // Round a cycle, a fact may improve for ever. The next update goes on from where this one leaves it.
  constexpr std::uint32_t most_rounds = 32;
  if (tables_.empty()) return;
  const Epoch since = is_reference_ ? 0 : snapshot_.epoch() - (are_settled_ ? 0 : 1);
  std::uint32_t depth = 1;
  for (Table& table : tables_) {
    table.facts.resize(snapshot_.size());
    table.is_begun.make_room(snapshot_.size());
    depth = std::max(depth, table.depth);
  }
  const std::span<const Epoch> below = changes.within(depth - 1, Changes::Of::terms);
  const std::span<const Epoch> of_class = changes.within(0, Changes::Of::terms);

  // The clock ticks at each look at a member. A new class's first look is at 1.
  struct Times {
    const Member* member = nullptr;
    std::uint64_t looked_at = 0;
    std::uint64_t improved_at = 0;
    std::uint32_t rounds = 0;
  };
  LargeVector<Times> times(snapshot_.size());
  std::uint64_t clock = 1;
  for (const Member& member : snapshot_.all()) times[member.node].member = &member;

  has_changed_ = false;
  bool is_cut_short = false;
  representatives_.for_each_class_upwards([&](Id owner) {
    pulse.beat();
    if (!tables_.back().is_begun[owner]) times[representatives_.member(owner).node].looked_at = 1;
    for (Table& table : tables_) begin(table, owner);
  });
  propagate(graph, pulse, [&](Id node) {
    const Member& member = *times[node].member;
    const std::uint64_t looked_at = times[node].looked_at;
    bool is_due = looked_at == 0 &&
                  (changes.at(member, below) >= since || (has_far_reads_ && of_class[member.owner] >= since));
    for (const Id child : graph.children(node)) is_due = is_due || times[child].improved_at > looked_at;
    if (!is_due) return false;
    times[node].looked_at = ++clock;
    bool is_news = false;
    for (Table& table : tables_) is_news |= learn_from(member, table);
    if (!is_news) return false;
    times[member.owner].improved_at = ++clock;
    const bool goes_on = ++times[member.owner].rounds <= most_rounds;
    is_cut_short = is_cut_short || !goes_on;
    return goes_on;
  });
  pulse.check();
  are_settled_ = !is_cut_short && !(has_changed_ && has_far_reads_);
  changes.forget();
}

void ClassFacts::begin(Table& table, Id owner) {
  if (table.is_begun[owner]) return;
  table.is_begun.set(owner);
  learn_from(representatives_.member(owner), table);
}

const ClassFacts::Known* ClassFacts::of(const pack::Clauses& analysis, Id owner) {
  const auto table = std::ranges::find(tables_, &analysis, &Table::analysis);
  if (table == tables_.end()) return nullptr;
  if (asking_ != nullptr) {
    has_far_reads_ = has_far_reads_ || std::ranges::count(snapshot_.children(*asking_), owner) == 0;
    begin(*table, owner);
  }
  return &table->facts[owner];
}

bool ClassFacts::learn_from(const Member& member, Table& table) {
  Known& known = table.facts[member.owner];
  const bool is_smallest = &member == &representatives_.member(member.owner);
  // With no `merge`, the fact of the smallest term stands, or else the first.
  if (known.value && !table.merges && !is_smallest) return false;
  const hoist::detail::Override<const Member*> asking(asking_, &member);
  const ClassSubject::Attempt attempt(subject_);
  const pack::Subject::Node node = subject_.at(member, table.depth);
  const std::optional<Term> value = table.analysis->of(subject_, node);
  if (!value) return false;
  Term merged = known.value && table.merges && known.value != *value
                    ? table.analysis->merge(known.value, *value)
                    : *value;
  const bool is_news = merged != known.value;
  if (explainer_ != nullptr && (is_news || (is_smallest && *value == merged)))
    note_witness(known, node, *value != merged);
  if (!is_news) return false;
  known.value = std::move(merged);
  representatives_.note_new_fact(member.owner);
  return has_changed_ = true;
}

void ClassFacts::note_witness(Known& known, pack::Subject::Node node, bool needs_earlier) {
  const Id witness = subject_.ground(node);
  Explainer::EvidenceId evidence = subject_.evidence();
  if (needs_earlier) evidence = explainer_->add({{{known.witness, witness}}, {known.evidence, evidence}});
  known.witness = witness;
  known.evidence = evidence;
}

}  // namespace hoist::egraph
