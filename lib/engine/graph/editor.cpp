#include "editor.hpp"

#include <algorithm>

namespace hoist::graph {

std::vector<Op> Editor::operations() {
  std::vector<Op> all = ir_.operations();
  if (!buried_.empty()) std::erase_if(all, [this](Op op) { return is_buried(op); });
  return all;
}

std::vector<Use> Editor::uses(Value value) {
  std::vector<Use> all;
  ir_.uses(value, all, SIZE_MAX);
  std::erase_if(all, [this](Use use) { return is_buried(use.user); });
  return all;
}

std::size_t Editor::count_uses(Value value, std::size_t most) {
  if (!buried_.empty()) return use_count(value);
  few_uses_.clear();
  ir_.uses(value, few_uses_, most);
  return few_uses_.size();
}

std::size_t Editor::use_count(Value value) {
  constexpr std::size_t large = 32;
  if (!large_counts_.empty()) {
    if (const auto known = large_counts_.find(value); known != large_counts_.end()) return known->second;
  }
  few_uses_.clear();
  ir_.uses(value, few_uses_, large);
  if (few_uses_.size() >= large) return large_counts_[value] = uses(value).size();
  return static_cast<std::size_t>(
      std::ranges::count_if(few_uses_, [this](Use use) { return !is_buried(use.user); }));
}

void Editor::note_uses(Value value, std::ptrdiff_t change) {
  if (!large_counts_.empty()) {
    if (const auto known = large_counts_.find(value); known != large_counts_.end())
      known->second += static_cast<std::size_t>(change);
  }
  if (facts_ && facts_read_counts_) facts_->invalidate(value);
}

void Editor::forget_results(Op op) {
  readings_.forget(ir_, op);
  if (!facts_ && large_counts_.empty()) return;
  for (std::size_t i = ir_.result_count(op); i-- > 0;) {
    large_counts_.erase(ir_.result(op, i));
    if (facts_) facts_->invalidate(ir_.result(op, i));
  }
}

void Editor::start_step() {
  ++steps_;
  edits_.time = erasures_;
  for (std::vector<Op>* list : {&edits_.created, &edits_.modified, &edits_.erased, &edits_.last_users})
    list->clear();
}

void Editor::adopt(Op op) {
  ++growth_;
  edits_.created.push_back(op);
  if (open_transactions_ > 0) journal_.push_back({Entry::Kind::created, {op}});
  if (!facts_ && large_counts_.empty()) return;
  for (std::size_t i = ir_.operand_count(op); i-- > 0;) note_uses(ir_.operand(op, i), 1);
}

void Editor::discard(Op op) {
  readings_.forget(ir_, op);
  ir_.erase(op);
}

void Editor::replace(Value from, Value to) {
  few_uses_.clear();
  ir_.uses(from, few_uses_, SIZE_MAX);
  std::ptrdiff_t count = 0;
  for (const Use use : few_uses_) {
    if (is_buried(use.user)) continue;
    ++count;
    edits_.modified.push_back(use.user);
    for (std::size_t i = facts_ ? ir_.result_count(use.user) : 0; i-- > 0;)
      facts_->invalidate(ir_.result(use.user, i));
    if (open_transactions_ == 0) continue;
    journal_.push_back({Entry::Kind::set_operand, use, from});
    ir_.set_operand(use, to);
  }
  note_uses(from, -count);
  note_uses(to, count);
  if (open_transactions_ > 0) {
    journal_.push_back({Entry::Kind::replaced, {}, from, to});
  } else {
    ir_.replace(from, to);
  }
}

bool Editor::is_dead(Op op) {
  for (std::size_t i = ir_.result_count(op); i-- > 0;) {
    if (count_uses(ir_.result(op, i), 1) != 0) return false;
  }
  return ir_.effects(op) != Effects::writes;
}

/// Lets go of an operation's operands, before it is erased.
void Editor::release(Op op, Entry::Kind kind) {
  for (std::size_t i = ir_.operand_count(op); i-- > 0;) {
    const Value value = ir_.operand(op, i);
    note_uses(value, -1);
    if (const Op source = ir_.definition(value)) released_.emplace_back(source, erasures_);
  }
  forget_results(op);
  --growth_;
  edits_.erased.push_back(op);
  if (open_transactions_ == 0) return;
  buried_.insert(op);
  journal_.push_back({kind, {op}});
}

void Editor::erase_together(std::span<const Op> ops) {
  const std::size_t first = edits_.erased.size();
  std::vector<Op> inner;
  for (const Op op : ops) {
    ir_.nested(op, inner);
    release(op, Entry::Kind::buried);
  }
  for (const Op op : inner) {
    if (!is_buried(op)) release(op, Entry::Kind::buried_with_parent);
  }
  ++erasures_;
  for (const Op op : std::span(edits_.erased).subspan(first)) erased_at_.set(op, erasures_);
  if (open_transactions_ > 0) return;
  for (const Op op : ops) ir_.erase(op);
}

void Editor::erase_if_dead(std::span<const Op> candidates) {
  for (const Op op : candidates) released_.emplace_back(op, erasures_);
  while (!released_.empty()) {
    const auto [op, time] = released_.back();
    released_.pop_back();
    if (was_erased_since(op, time) || is_buried(op) || std::ranges::count(spared, op) != 0) continue;
    const std::size_t count = ir_.result_count(op) == 1 ? count_uses(ir_.result(op, 0), 2) : 0;
    if (count == 1 && buried_.empty()) edits_.last_users.push_back(few_uses_.front().user);
    if (count == 0 && is_dead(op)) erase_together({&op, 1});
  }
}

std::vector<Op> Editor::dead_cycle_through(Op phi) {
  constexpr std::size_t longest = 64;
  std::vector<Op> reached{phi};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const Op op = reached[next];
    if (reached.size() > longest || ir_.effects(op) == Effects::writes) return {};
    std::vector<Op> inner;
    if (ir_.nested(op, inner); !inner.empty()) return {};
    for (std::size_t i = ir_.result_count(op); i-- > 0;) {
      if (count_uses(ir_.result(op, i), longest) >= longest) return {};
      for (const Use use : uses(ir_.result(op, i))) {
        if (std::ranges::find(reached, use.user) == reached.end()) reached.push_back(use.user);
      }
    }
  }
  return reached;
}

void Editor::commit() {
  for (const Entry& entry : journal_) {
    if (entry.kind == Entry::Kind::replaced) ir_.replace(entry.from, entry.to);
    if (entry.kind == Entry::Kind::buried) ir_.erase(entry.use.user);
  }
  journal_.clear();
  if (!buried_.empty()) buried_ = {};
}

void Editor::Transaction::undo() {
  Editor& editor = editor_;
  if (editor.journal_.size() == length_) return;
  editor.facts_.reset();
  editor.large_counts_.clear();
  editor.steps_ = steps_;
  editor.growth_ = growth_;
  for (; editor.journal_.size() > length_; editor.journal_.pop_back()) {
    const Entry& entry = editor.journal_.back();
    if (entry.kind == Entry::Kind::set_operand) {
      editor.ir_.set_operand(entry.use, entry.from);
    } else if (entry.kind == Entry::Kind::created) {
      editor.erased_at_.set(entry.use.user, ++editor.erasures_);
      editor.discard(entry.use.user);
    } else if (entry.kind != Entry::Kind::replaced) {
      editor.buried_.erase(entry.use.user);
      editor.erased_at_.set(entry.use.user, 0);
    }
  }
}

}  // namespace hoist::graph
