#include "engine/program.hpp"

#include <set>

namespace hoist::pack::engine {
namespace {

bool is_binder(const Term& term) { return term.is(term::Kind::lambda) || term.is(term::Kind::let); }

/// What tells apart the nodes that a head and an arity do not; else null.
Term label_of(const Term& term) {
  using term::Kind;
  if (term.is(Kind::call) || term.is(Kind::list) || term.is(Kind::apply) || term.is(Kind::let)) return {};
  if (term.arity() == 0) return term;
  std::vector<Term> blanks(term.arity(), Term::integer(0));
  return term.rebuild(blanks);
}

std::uint64_t head_and_arity(const Term& term) { return std::uint64_t{term.head()} << 32U | term.arity(); }

}  // namespace

Tags::Tags(const Tags* base)
    : base_(base), widths_(base != nullptr ? base->widths_ : std::vector<std::uint32_t>{0}) {
  first_ = static_cast<std::uint32_t>(widths_.size());
}

std::optional<std::uint32_t> Tags::find(const Term& term) const {
  if (const Term label = label_of(term)) {
    const auto found = by_label_.find(label);
    return found == by_label_.end() ? std::nullopt : std::optional(found->second);
  }
  const auto found = by_head_and_arity_.find(head_and_arity(term));
  return found == by_head_and_arity_.end() ? std::nullopt : std::optional(found->second);
}

std::uint32_t Tags::add(const Term& term) {
  if (const auto known = base_ != nullptr ? base_->find(term) : std::nullopt) return *known;
  if (const auto known = find(term)) return *known;
  const auto tag = static_cast<std::uint32_t>(widths_.size());
  if (const Term label = label_of(term)) {
    by_label_.emplace(label, tag);
  } else {
    by_head_and_arity_.emplace(head_and_arity(term), tag);
  }
  // A binder holds its name in one more value.
  widths_.push_back(static_cast<std::uint32_t>(term.arity() + (is_binder(term) ? 1 : 0)));
  examples_.push_back(term);
  return tag;
}

const Term& Tags::example(std::uint32_t tag) const {
  return tag < first_ ? base_->example(tag) : examples_[tag - first_];
}

void find_live_slots(Procedure& procedure) {
  using Operation = Instruction::Operation;
  std::unordered_map<std::uint32_t, std::set<std::uint32_t>> live_at_label;
  std::set<std::uint32_t> live;
  const auto may_jump_to = [&](std::uint32_t label) {
    const std::set<std::uint32_t>& there = live_at_label.at(label);
    live.insert(there.begin(), there.end());
  };
  for (auto instruction = procedure.code.rbegin(); instruction != procedure.code.rend(); ++instruction) {
    switch (instruction->operation) {
      case Operation::label:
        live_at_label.emplace(instruction->label, live);
        break;
      case Operation::jump:
        live = live_at_label.at(instruction->label);
        break;
      case Operation::expect:
        for (std::uint32_t i = 0; i < instruction->count; ++i) live.erase(instruction->result + i);
        [[fallthrough]];
      case Operation::expect_equal:
      case Operation::expect_different:
        may_jump_to(instruction->label);
        break;
      case Operation::dispatch:
        for (const auto& [tag, label] : instruction->targets) may_jump_to(label);
        break;
      case Operation::constant:
      case Operation::make:
      case Operation::call:
        live.erase(instruction->result);
        break;
      case Operation::tail_call:
      case Operation::finish:
        live.clear();
        break;
    }
    if (instruction->operation == Operation::call) instruction->live.assign(live.begin(), live.end());
    live.insert(instruction->operands.begin(), instruction->operands.end());
    if (instruction->operation == Operation::make) instruction->live.assign(live.begin(), live.end());
  }
}

}  // namespace hoist::pack::engine
