#include "plain_pattern.hpp"

#include "outline.hpp"

namespace hoist::egraph {

using pack::matching::Pattern;

namespace {

/// How much a node of a pattern is likely to narrow a search, once these variables are bound.
int promise_of(const Pattern& node, const std::vector<bool>& is_bound,
               const pack::matching::Variables& variables) {
  if (node.children.empty()) return 4;
  const auto is_known = [&](const Pattern& part) { return part.is_variable() && is_bound[part.slot]; };
  if (std::ranges::any_of(node.children, is_known)) return 3;
  int promise = 0;
  node.for_each_part([&](const Pattern& part) {
    if (is_known(part) || part.has_test() || (!part.is_variable() && part.children.empty())) promise = 2;
    if (part.is_variable() && variables[part.slot].occurrences > 1) promise = std::max(promise, 1);
  });
  return promise;
}

/// The nodes of the left side, each after its parent. Those that only multiply the matches come last.
std::vector<const Pattern*> join_order(const pack::matching::CompiledRule& rule) {
  std::vector<const Pattern*> order;
  std::vector<bool> is_bound(rule.variables.size());
  for (std::vector<const Pattern*> ready{&rule.left}; !ready.empty();) {
    // Among equals, the deepest is first, since it is nearest to binding a variable.
    const auto next = std::ranges::max_element(
        ready, {}, [&](const Pattern* node) { return promise_of(*node, is_bound, rule.variables); });
    order.push_back(*next);
    ready.erase(next);
    std::ptrdiff_t added = 0;
    for (const Pattern& child : order.back()->children) {
      if (child.is_variable()) {
        is_bound[child.slot] = true;
      } else {
        ready.insert(ready.begin() + added++, &child);
      }
    }
  }
  return order;
}

}  // namespace

bool PlainPattern::suits(const pack::matching::CompiledRule& rule) {
  bool plain = !rule.has_units && rule.left.form != Pattern::Form::variable;
  rule.left.for_each_part([&](const Pattern& part) {
    // Under laws, two classes may hold the same value for a variable.
    const bool is_plain_variable = part.form == Pattern::Form::variable &&
                                   (rule.rule.laws.empty() || rule.variables[part.slot].occurrences == 1);
    const bool is_plain_node =
        part.form == Pattern::Form::node || (part.form == Pattern::Form::ground && part.source.arity() == 0);
    plain = plain && (is_plain_variable || is_plain_node) && part.aliases.empty() &&
            part.attributes.empty() && !part.source.has_attributes();
  });
  return plain;
}

PlainPattern::PlainPattern(const pack::matching::CompiledRule& rule, std::span<const std::uint32_t> watched,
                           Operators& operators)
    : variable_count_(static_cast<std::uint32_t>(rule.variables.size())) {
  const std::vector<const Pattern*> nodes = join_order(rule);
  std::vector<std::uint32_t> levels(nodes.size(), 1);
  for (std::uint32_t index = 0; index < nodes.size(); ++index) {
    const Pattern& node = *nodes[index];
    levels_ = std::max(levels_, levels[index]);
    Atom atom{operators.shape_of(root_met_by(node.source), node.children.size()), class_column(index)};
    atom.operands.resize(node.children.size());
    std::vector<const Pattern*> children(node.children.size());
    for (const Pattern& child : node.children) children[child.position] = &child;
    const std::vector<std::uint32_t> known = slots_;
    for (const Pattern* child : children) {
      if (!child->is_variable()) {
        const auto place = static_cast<std::uint32_t>(std::ranges::find(nodes, child) - nodes.begin());
        atom.operands[child->position] = {class_column(place)};
        levels[place] = levels[index] + 1;
        if (place != index + 1) atom.later_children.push_back(place - index);
        continue;
      }
      const bool binds = std::ranges::count(slots_, child->slot) == 0;
      if (binds) slots_.push_back(child->slot);
      const std::uint32_t kinds = child->kinds & rule.variables[child->slot].kinds;
      const bool is_watched =
          kinds != pack::matching::all_kinds || (binds && std::ranges::count(watched, child->slot) != 0);
      atom.operands[child->position] = {child->slot, binds, child->only_leaves, is_watched, kinds};
      if (std::ranges::count(known, child->slot) != 0) atom.key = std::min(atom.key, child->position);
      atom.is_watched = atom.is_watched || is_watched;
    }
    reads_terms_ = reads_terms_ || atom.is_watched;
    atom.is_simple = atom.operands.size() == 2 && !atom.is_watched && atom.operands[1].binds;
    atoms_.push_back(std::move(atom));
  }
  atoms_.back().is_last = true;
}

}  // namespace hoist::egraph
