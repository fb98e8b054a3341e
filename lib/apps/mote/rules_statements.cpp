#include <algorithm>

#include "hoist/core/choice.hpp"
#include "operators.hpp"
#include "rules.hpp"

namespace hoist::mote::detail {
namespace {

bool is_with(const Tree& tree) { return tree->kind == Kind::with; }

/// `{a; {b; c}}` is `{a; b; c}`.
Rewrite flatten_block(const Tree& tree) {
  const auto is_block = [](const Tree& child) { return child->kind == Kind::block; };
  if (!is_block(tree) || std::ranges::none_of(tree->children, is_block)) return std::nullopt;
  Trees statements;
  for (const Tree& child : tree->children) {
    if (is_block(child)) {
      statements.insert(statements.end(), child->children.begin(), child->children.end());
    } else {
      statements.push_back(child);
    }
  }
  return with_children(tree, std::move(statements));
}

/// `x = (t = f(); t)` is `x = f()`.
Rewrite assign_directly(const Tree& tree) {
  if (tree->kind != Kind::assign || tree[0]->kind != Kind::variable || tree[0]->type.is_array() ||
      !is_with(tree[1]))
    return std::nullopt;
  const Tree& store = tree[1][0];
  const Tree& value = tree[1][1];
  if (store->kind != Kind::assign || value->kind != Kind::variable || store[0]->symbol != value->symbol)
    return std::nullopt;
  return with_child(tree, 1, store[1]);
}

/// `while (s; c): body` must run `s` before every test.
Rewrite test_inside_loop(const Tree& tree) {
  if (tree->kind != Kind::while_loop || !is_with(tree[0])) return std::nullopt;
  const Tree leave =
      branch_of(unary_operator("!", tree[0][1], tree->place), make({Kind::break_loop, tree->place}));
  return with_children(
      tree, {integer_literal(1, tree->place, "bool"), block_of({tree[0][0], leave, tree[1]}, tree->place)});
}

/// `a and (s; b)` must run `s` only if `a` holds; likewise `or` and `if … else`.
Rewrite guard_operand(Program& program, const Tree& tree) {
  if (!is_short_circuit(tree) && tree->kind != Kind::select) return std::nullopt;
  if (std::none_of(tree->children.begin() + 1, tree->children.end(), is_with)) return std::nullopt;
  const Type type = tree->type.element.empty() ? Type{"double"} : tree->type;
  const Tree result = variable(program.add_temporary(type, tree->place), tree->place);
  const auto set = [&](const Tree& value) { return assignment(result, value); };
  if (tree->kind == Kind::select) return after(branch_of(tree[0], set(tree[1]), set(tree[2])), result);
  const Tree undecided = tree->text == "&&" ? result : unary_operator("!", result, tree->place);
  return after(block_of({set(tree[0]), branch_of(undecided, set(tree[1]))}, tree->place), result);
}

/// `f((s; a), (t; b))` is `({s; t}; f(a, b))`. Tried after the two rules for operands that may not run.
Rewrite float_statements(const Tree& tree) {
  if (std::ranges::none_of(tree->children, is_with)) return std::nullopt;
  if (is_with(tree)) return after(block_of({tree[0], tree[1][0]}, tree->place), tree[1][1]);
  Trees statements;
  Trees values;
  for (const Tree& child : tree->children) {
    if (is_with(child)) statements.push_back(child[0]);
    values.push_back(is_with(child) ? child[1] : child);
  }
  const Tree rest = with_children(tree, std::move(values));
  if (!is_statement(tree)) return after(block_of(std::move(statements), tree->place), rest);
  statements.push_back(rest);
  return block_of(std::move(statements), tree->place);
}

}  // namespace

Strategy<Tree> statement_rules(Program& program) {
  return named_rule("flattenBlock", flatten_block) | named_rule("assignDirectly", assign_directly) |
         named_rule("testInsideLoop", test_inside_loop) |
         named_rule("guardOperand", [&program](const Tree& tree) { return guard_operand(program, tree); }) |
         named_rule("floatStatements", float_statements);
}

}  // namespace hoist::mote::detail
