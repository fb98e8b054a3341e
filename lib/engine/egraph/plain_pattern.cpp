#include "plain_pattern.hpp"

#include "outline.hpp"

namespace hoist::egraph {

using pack::matching::Pattern;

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
  std::vector<std::pair<const Pattern*, std::uint32_t>> nodes{{&rule.left, 1}};
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    const Pattern& node = *nodes[index].first;
    levels_ = nodes[index].second;
    Atom atom{operators.shape_of(root_met_by(node.source), node.children.size()), class_column(index)};
    atom.operands.resize(node.children.size());
    std::vector<const Pattern*> children(node.children.size());
    for (const Pattern& child : node.children) children[child.position] = &child;
    const std::vector<std::uint32_t> known = slots_;
    for (const Pattern* child : children) {
      if (!child->is_variable()) continue;
      const bool binds = std::ranges::count(slots_, child->slot) == 0;
      if (binds) slots_.push_back(child->slot);
      const std::uint32_t kinds = child->kinds & rule.variables[child->slot].kinds;
      const bool is_watched =
          kinds != pack::matching::all_kinds || (binds && std::ranges::count(watched, child->slot) != 0);
      atom.operands[child->position] = {child->slot, binds, child->only_leaves, is_watched, kinds};
      if (std::ranges::count(known, child->slot) != 0) atom.key = std::min(atom.key, child->position);
      atom.is_watched = atom.is_watched || is_watched;
    }
    // A leaf is cheap to look for, and rules most matches out.
    std::ranges::stable_sort(children, {}, [](const Pattern* child) { return !child->children.empty(); });
    for (const Pattern* child : children) {
      if (child->is_variable()) continue;
      atom.operands[child->position] = {class_column(nodes.size())};
      nodes.emplace_back(child, levels_ + 1);
    }
    reads_terms_ = reads_terms_ || atom.is_watched;
    atom.is_simple = atom.operands.size() == 2 && !atom.is_watched && atom.operands[1].binds;
    atoms_.push_back(std::move(atom));
  }
  atoms_.back().is_last = true;
}

}  // namespace hoist::egraph
