#include "hoist/core/choice.hpp"
#include "operators.hpp"
#include "rules.hpp"

namespace hoist::mote::detail {
namespace {

/// A loop over the first dimension of `array`, whose body is made from its counter.
Tree loop_over(Program& program, const Tree& array, const std::function<Trees(const Tree&)>& body) {
  const Place& place = array->place;
  const Symbol& counter = program.add_temporary({"int"}, place, Role::counter);
  Trees parts = {integer_literal(0, place), integer_literal(array->type.shape.front(), place),
                 integer_literal(1, place), block_of(body(variable(counter, place)), place)};
  return make({Kind::for_loop, place, std::move(parts), {}, {}, &counter});
}

Tree element_or_scalar(const Tree& value, const Tree& subscript) {
  return value->type.is_array() ? element_of(value, subscript) : value;
}

/// `v = e` is `for i: v[i] = e[i]`.
Rewrite assign_to_loop(Program& program, const Tree& tree) {
  if (tree->kind != Kind::assign || !tree[0]->type.is_array()) return std::nullopt;
  const Tree loop = loop_over(program, tree[0], [&](const Tree& i) -> Trees {
    return {assignment(element_of(tree[0], i), element_or_scalar(tree[1], i))};
  });
  if (tree[0]->kind != Kind::variable) return loop;
  return make({Kind::overwrite, tree->place, {tree[0], loop}});
}

/// `(a + b)[i]` is `a[i] + b[i]`.
Rewrite fuse_elementwise(const Tree& tree) {
  if (tree->kind != Kind::index || !is_elementwise(tree[0])) return std::nullopt;
  Node node = *tree[0];
  node.type = tree->type;
  for (Tree& operand : node.children) operand = element_or_scalar(operand, tree[1]);
  return make(std::move(node));
}

/// `(m * x)[i]` is `m[i] * x`, and `(v * m)[i]` is `v * transpose(m)[i]`.
Rewrite fuse_product(const Tree& tree) {
  if (tree->kind != Kind::index || tree[0]->kind != Kind::product) return std::nullopt;
  Node node = *tree[0];
  node.type = tree->type;
  Tree& left = node.children[0];
  Tree& right = node.children[1];
  if (left->type.shape.size() == 2) {
    left = element_of(left, tree[1]);
  } else {
    const Type transposed{right->type.element, {right->type.shape[1], right->type.shape[0]}};
    right = element_of(make({Kind::transpose, right->place, {right}, transposed}), tree[1]);
  }
  return make(std::move(node));
}

/// `transpose(m)[i][j]` is `m[j][i]`.
Rewrite fuse_transpose(const Tree& tree) {
  if (tree->kind != Kind::index || tree[0]->kind != Kind::index || tree[0][0]->kind != Kind::transpose)
    return std::nullopt;
  return element_of(element_of(tree[0][0][0], tree[1]), tree[0][1]);
}

/// `a * b` of two vectors is `sum(a (*) b)`.
Rewrite dot_to_sum(const Tree& tree) {
  if (tree->kind != Kind::product || tree->type.is_array()) return std::nullopt;
  const Tree terms =
      make({Kind::binary, tree->place, tree->children, {tree->type.element, tree[0]->type.shape}, "*"});
  return make({Kind::reduce, tree->place, {terms}, tree->type, "sum"});
}

/// The `i`th term of a reduction: an element, or the same reduction of a row.
Tree reduction_term(const Tree& reduction, const Tree& i) {
  const Tree row = element_of(reduction[0], i);
  return row->type.is_array() ? with_child(reduction, 0, row) : row;
}

Rewrite sum_to_loop(Program& program, const Tree& tree) {
  if (tree->kind != Kind::reduce || tree->text != "sum") return std::nullopt;
  const Place& place = tree->place;
  const Tree total = variable(program.add_temporary(tree->type, place), place);
  const Tree loop = loop_over(program, tree[0], [&](const Tree& i) -> Trees {
    return {assignment(total, binary_operator("+", total, reduction_term(tree, i), place))};
  });
  return after(
      block_of({assignment(total, convert(integer_literal(0, place), tree->type.element)), loop}, place),
      total);
}

/// `min`, `max` and `argmax`; the first of equal elements wins.
Rewrite extreme_to_loop(Program& program, const Tree& tree) {
  if (tree->kind != Kind::reduce || tree->text == "sum") return std::nullopt;
  const Place& place = tree->place;
  const Type type{common_element(tree[0]->type, tree[0]->type)};
  const Tree term = variable(program.add_temporary(type, place), place);
  const Tree best = variable(program.add_temporary(type, place), place);
  const Tree position =
      tree->text == "argmax" ? variable(program.add_temporary({"int"}, place), place) : Tree();
  const Tree loop = loop_over(program, tree[0], [&](const Tree& i) -> Trees {
    const Tree is_first = binary_operator("==", i, integer_literal(0, place), place);
    const Tree is_better = binary_operator(tree->text == "min" ? "<" : ">", term, best, place);
    Trees keep = {assignment(best, term)};
    if (position) keep.push_back(assignment(position, i));
    return {assignment(term, reduction_term(tree, i)),
            branch_of(binary_operator("||", is_first, is_better, place), block_of(keep, place))};
  });
  return after(loop, position ? position : best);
}

}  // namespace

Strategy<Tree> fusion_rules(Program& program) {
  const auto making_names = [&program](std::string_view name, Rewrite (*rewrite)(Program&, const Tree&)) {
    return named_rule(name, [&program, rewrite](const Tree& tree) { return rewrite(program, tree); });
  };
  return named_rule("fuseElementwise", fuse_elementwise) | named_rule("fuseProduct", fuse_product) |
         named_rule("fuseTranspose", fuse_transpose) | named_rule("dotToSum", dot_to_sum) |
         making_names("assignToLoop", assign_to_loop) | making_names("sumToLoop", sum_to_loop) |
         making_names("extremeToLoop", extreme_to_loop);
}

}  // namespace hoist::mote::detail
