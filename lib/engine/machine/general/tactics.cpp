#include "machine.hpp"

namespace hoist::pack::general {

Machine::Result Machine::apply_strategy(Value node) {
  const Result result = state_ == State::running ? apply(0, node) : Result();
  // Only the combinators can say which part is to blame for a failure.
  if (result.value == 0) end(State::gave_up);
  pay();
  return result;
}

/// Whoever makes a node keeps it as a root while a tactic is applied to it.
Machine::Result Machine::apply(std::uint32_t number, Value node) {
  using Kind = Tactic::Kind;
  if (!may_go_on()) return {};
  const Tactic& tactic = program_.tactics[number];
  const std::uint32_t own = program_.tactic_numbers[number];
  switch (tactic.kind) {
    case Kind::rules:
      return {step(program_.choices[own], own, node), true};
    case Kind::innermost: {
      const Value normal = normal_form(own, node);
      return {normal, normal != node};
    }
    case Kind::sequence:
      return in_sequence(tactic, node);
    case Kind::choice:
      for (const std::uint32_t operand : tactic.operands) {
        if (const Result result = apply(operand, node); result.value != 0) return result;
      }
      return {};
    case Kind::if_then_else:
      return apply(tactic.operands[apply(tactic.operands[0], node).value != 0 ? 1 : 2], node);
    case Kind::repeat:
    case Kind::repeat_n:
      return repeatedly(tactic, node);
    case Kind::is_call:
      return {!is_small(node) && cell_of(node).shape == own ? node : 0};
    case Kind::recursion:
      return recursively(tactic.operands[0], node);
    case Kind::remembered:
      return remembered(tactic, own, node);
    default:
      return on_children(tactic, node);
  }
}

Machine::Result Machine::in_sequence(const Tactic& tactic, Value node) {
  Result all{node};
  const Roots roots(*this, {&all.value, 1});
  for (const std::uint32_t operand : tactic.operands) {
    const Result next = apply(operand, all.value);
    if (next.value == 0) return {};
    all = {next.value, all.changed || next.changed};
  }
  return all;
}

Machine::Result Machine::repeatedly(const Tactic& tactic, Value node) {
  const bool is_counted = tactic.kind == Tactic::Kind::repeat_n;
  std::array<Value, 2> held{node};
  auto& [current, anchor] = held;
  const Roots roots(*this, held);
  CycleFinder cycles{anchor};
  std::size_t done = 0;
  for (; !is_counted || done < tactic.count; ++done) {
    if (store_->wants_collection()) collect();
    const Result next = apply(tactic.operands[0], current);
    if (next.value == 0 && is_counted) return {};
    if (next.value == 0 || !next.changed) break;
    current = next.value;
    // What is remembered costs nothing, but a long count must still run out of fuel.
    if (is_counted) ++spent;
    if (!is_counted && cycles.closes_cycle(current)) end(State::gave_up);
  }
  return {current, done != 0};
}

Machine::Result Machine::on_children(const Tactic& tactic, Value node) {
  using Kind = Tactic::Kind;
  const std::span<const Value> children = children_of(node);
  const auto visit = [&](std::span<Value> results) -> Result {
    std::ranges::copy(children, results.begin());
    const Roots roots(*this, results);
    const bool is_single = tactic.kind == Kind::child;
    bool succeeded = tactic.kind == Kind::all;
    bool changed = false;
    for (std::size_t index = is_single ? tactic.count : 0; index < children.size(); ++index) {
      const Result result = apply(tactic.operands[0], children[index]);
      if (result.value == 0 && (tactic.kind == Kind::all || is_single)) return {};
      if (result.value == 0) continue;
      results[index] = result.value;
      succeeded = true;
      changed = changed || result.changed;
      if (tactic.kind == Kind::one || is_single) break;
    }
    return changed ? Result{rebuild(node, results), true} : Result{succeeded ? node : 0};
  };
  if (std::array<Value, cells::inline_children> few{}; children.size() <= few.size())
    return visit(std::span(few).first(children.size()));
  std::vector<Value> many(children.size());
  return visit(many);
}

/// A shared subterm is rewritten once. Only a large one is worth an entry, and so none has a note for it.
Machine::Result Machine::recursively(std::uint32_t body, Value node) {
  constexpr std::uint32_t least_size_to_remember = 128;
  ++spent;
  if (is_small(node) || cell_of(node).size < least_size_to_remember) return apply(body, node);
  if (const auto known = calls_.find({body, node}); known != calls_.end()) return known->second;
  const Result result = apply(body, node);
  return calls_[{body, node}] = result;
}

Machine::Result Machine::remembered(const Tactic& tactic, std::uint32_t note, Value node) {
  if (is_small(node)) return apply(tactic.operands[0], node);
  Value& known = cells::notes_of(node)[note];
  if (known == cells::known_to_fail) return {};
  if (known == changed_to_itself) return {node, true};
  if (known != 0) return {known, known != node};
  const Result result = apply(tactic.operands[0], node);
  known = result.value == 0                        ? cells::known_to_fail
          : result.changed && result.value == node ? changed_to_itself
                                                   : result.value;
  return result;
}

}  // namespace hoist::pack::general
