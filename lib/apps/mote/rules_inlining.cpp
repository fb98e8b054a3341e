#include <map>
#include <memory>

#include "rules.hpp"

namespace hoist::mote::detail {
namespace {

/// Whether moving it could change what it does: it makes a call, or uses a variable at a fixed address.
bool is_tied_to_its_place(const Tree& tree) {
  return any_part(tree, [](const Tree& part) {
    return part->kind == Kind::call || part->kind == Kind::foreign_call ||
           (part->kind == Kind::variable && part->symbol->address);
  });
}

/// `tree` with `value` for `array`, if the whole array is an operand whose elements are read once each.
Rewrite with_operand_inlined(const Tree& tree, const Symbol* array, const Tree& value) {
  if (tree->kind == Kind::variable && tree->symbol == array) return value;
  if (tree->kind == Kind::index || tree->kind == Kind::address) return std::nullopt;
  for (std::size_t index = 0; index < tree->children.size(); ++index) {
    if (is_reread(tree, index)) continue;
    if (const Rewrite child = with_operand_inlined(tree[index], array, value))
      return with_child(tree, index, *child);
  }
  return std::nullopt;
}

/// `t = a + b; u = t * w` needs no `t`, if the program mentions it nowhere else.
Rewrite inline_array(const std::map<const Symbol*, int>& mentions, const Tree& tree) {
  if (tree->kind != Kind::block) return std::nullopt;
  for (std::size_t index = 0; index + 1 < tree->children.size(); ++index) {
    const Tree& first = tree[index];
    const Tree& second = tree[index + 1];
    if (first->kind != Kind::assign || second->kind != Kind::assign || first[0]->kind != Kind::variable)
      continue;
    const Symbol* array = first[0]->symbol;
    if (!array->is_in_arena() || mentions.at(array) != 2 || !first[1]->type.is_array()) continue;
    if (first->depth + second->depth > max_nesting || is_tied_to_its_place(first) ||
        is_tied_to_its_place(second))
      continue;
    const Rewrite value = with_operand_inlined(second[1], array, first[1]);
    if (!value) continue;
    Trees statements = tree->children;
    statements[index + 1] = with_child(second, 1, *value);
    statements.erase(statements.begin() + static_cast<std::ptrdiff_t>(index));
    return with_children(tree, std::move(statements));
  }
  return std::nullopt;
}

}  // namespace

Strategy<Tree> inlining_rules(const Tree& root) {
  const auto mentions = std::make_shared<std::map<const Symbol*, int>>();
  for_each_part(root, [&](const Tree& part) {
    if (part->kind == Kind::variable) ++(*mentions)[part->symbol];
  });
  return named_rule("inlineArray", [mentions](const Tree& tree) { return inline_array(*mentions, tree); });
}

}  // namespace hoist::mote::detail
