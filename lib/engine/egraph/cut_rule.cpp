#include "cut_rule.hpp"

#include <algorithm>

#include "outline.hpp"

namespace hoist::egraph {

CutRule::CutRule(const pack::matching::CompiledRule& whole)
    : whole_(whole.rule), is_read_(whole.variables.size()) {
  whole.left.for_each_part([&](const pack::matching::Pattern& part) {
    if (!part.is_variable()) return;
    if (part.has_test() || whole.variables[part.slot].is_read) is_read_[part.slot] = true;
    if (!part.is_wildcard() && !slot_of(part.source))
      variables_.emplace_back(part.source.symbol(), part.slot);
    if (part.predicate != nullptr) add_premise({.inputs = {part.slot}}, {&part.written, 1}, {});
  });
  // A condition after one that binds a variable may need that variable.
  std::vector<pack::Condition> joined;
  for (std::size_t index = 0; index < whole_.conditions.size(); ++index) {
    const pack::Condition& condition = whole_.conditions[index];
    const Term& test = condition.value;
    if (condition.pattern || !joined.empty()) {
      joined.push_back(condition);
    } else if (whole_.standard_name(test) == "ne" && slot_of(test[0]) && slot_of(test[1])) {
      distinct.emplace_back(slot_of(test[0]).value_or(0), slot_of(test[1]).value_or(0));
    } else if (!whole.conditions[index].tests_kind) {
      add_premise({condition}, {});
    }
  }
  result = cut(whole_.right);
  if (!joined.empty() || !holes.empty()) add_premise(std::move(joined), holes);
}

bool CutRule::takes_anything(const Term& part) const {
  const std::optional<std::uint32_t> slot = slot_of(part);
  return slot ? !is_read_[*slot] : part.is(term::Kind::meta) && part.symbol().empty();
}

std::optional<std::uint32_t> CutRule::slot_of(const Term& part) const {
  if (!part.is(term::Kind::meta) || part.arity() != 0 || part.has_attributes()) return std::nullopt;
  const auto found =
      std::ranges::find(variables_, part.symbol(), [](const auto& entry) { return entry.first; });
  return found == variables_.end() ? std::nullopt : std::optional(found->second);
}

CutRule::Part CutRule::cut(const Term& part) {
  if (const std::optional<std::uint32_t> slot = slot_of(part)) return {Part::Kind::variable, *slot};
  if (const auto known = parts_.find(part); known != parts_.end()) return known->second;
  const bool is_node = (part.is(term::Kind::call) || part.is(term::Kind::list) ||
                        (part.arity() == 0 && pack::matching::is_ground(part))) &&
                       std::ranges::all_of(part.attributes(), pack::matching::is_ground);
  if (!is_node) {
    holes.push_back(part);
    return parts_[part] = {Part::Kind::hole, static_cast<std::uint32_t>(holes.size() - 1)};
  }
  Node node{part, {}};
  for (const Term& child : part.children()) node.children.push_back(cut(child));
  nodes.push_back(std::move(node));
  return parts_[part] = {Part::Kind::node, static_cast<std::uint32_t>(nodes.size() - 1)};
}

void CutRule::add_premise(std::vector<pack::Condition> conditions, std::span<const Term> outputs) {
  std::vector<Term> read(outputs.begin(), outputs.end());
  for (const pack::Condition& condition : conditions) {
    read.push_back(condition.value);
    if (condition.pattern) read.push_back(condition.pattern);
  }
  const auto counts = count_variables(Term::list(read));
  Premise premise{.rule = {.conditions = std::move(conditions)}};
  std::vector<Term> operands;
  for (const auto& [name, slot] : variables_) {
    if (!counts.contains(name)) continue;
    premise.inputs.push_back(slot);
    operands.push_back(Term::meta(name));
  }
  add_premise(std::move(premise), operands, outputs);
}

void CutRule::add_premise(Premise premise, std::span<const Term> operands, std::span<const Term> outputs) {
  static const term::Symbol tuple("<values>");
  pack::Rule rule = whole_;
  rule.conditions = std::move(premise.rule.conditions);
  rule.left = Term::call(tuple, operands).share();
  // Giving back a variable makes no node.
  const bool has_variable = !operands.empty() && slot_of(operands.front());
  rule.right = outputs.empty() && has_variable ? rule.left[0] : Term::call(tuple, outputs).share();
  Premise& added = premises.emplace_back(std::move(premise));
  added.rule = std::move(rule);
  for (const std::uint32_t slot : added.inputs) is_read_[slot] = true;
  added.outputs = static_cast<std::uint32_t>(outputs.size());
  added.compiled.emplace(added.rule);
}

}  // namespace hoist::egraph
