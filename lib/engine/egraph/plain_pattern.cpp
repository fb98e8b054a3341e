#include "plain_pattern.hpp"

#include "outline.hpp"

namespace hoist::egraph {
namespace {

using pack::matching::Pattern;

bool is_plain(const pack::matching::CompiledRule& rule) {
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

}  // namespace

std::optional<PlainPattern> PlainPattern::of(const pack::matching::CompiledRule& rule, Operators& operators) {
  if (!is_plain(rule)) return std::nullopt;
  PlainPattern plain;
  plain.variable_count_ = static_cast<std::uint32_t>(rule.variables.size());
  std::vector<const Pattern*> nodes{&rule.left};
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    const Pattern& node = *nodes[index];
    Atom atom{operators.shape_of(root_met_by(node.source), node.children.size()), plain.class_column(index)};
    atom.operands.resize(node.children.size());
    std::vector<const Pattern*> children(node.children.size());
    for (const Pattern& child : node.children) children[child.position] = &child;
    for (const Pattern* child : children) {
      if (!child->is_variable()) continue;
      const bool binds = std::ranges::count(plain.slots_, child->slot) == 0;
      if (binds) plain.slots_.push_back(child->slot);
      const std::uint32_t kinds = child->kinds & rule.variables[child->slot].kinds;
      atom.operands[child->position] = {child->slot, binds, child->only_leaves, kinds};
      atom.has_key = atom.has_key || (child->position == 0 && !binds);
      plain.tests_kinds_ = plain.tests_kinds_ || kinds != pack::matching::all_kinds;
      plain.has_predicates_ = plain.has_predicates_ || child->predicate != nullptr;
    }
    // A leaf is cheap to look for, and rules most matches out.
    std::ranges::stable_sort(children, {}, [](const Pattern* child) { return !child->children.empty(); });
    for (const Pattern* child : children) {
      if (child->is_variable()) continue;
      atom.operands[child->position] = {plain.class_column(nodes.size())};
      nodes.push_back(child);
    }
    plain.atoms_.push_back(std::move(atom));
  }
  return plain;
}

}  // namespace hoist::egraph
