// Only counted loops are reordered. They are never empty, and their guard has ruled out errors.
#include <algorithm>
#include <optional>

#include "analysis.hpp"
#include "rules/rules.hpp"

namespace hoist::tym::rules {
namespace {

/// Whether each scalar that `statement` reads is either left alone by the nest, or already set in the same
/// iteration; and whether it has no branch, effect or error. This rules out sums, whose rounding has an
/// order.
bool is_self_contained(const Tree& statement, const Changes& nest, Names& set) {
  const Node& node = *statement;
  const auto is_ready = [&](const Tree& expression) {
    return is_harmless(expression) && !any_node(expression, [&](const Node& part) {
             return part.kind == Kind::variable && part.type != index_type &&
                    nest.assigned.contains(part.name) && !set.contains(part.name);
           });
  };
  switch (node.kind) {
    case Kind::block:
      return std::all_of(node.children.begin(), node.children.end(),
                         [&](const Tree& inner) { return is_self_contained(inner, nest, set); });
    case Kind::store:
      return is_ready(node[0]) && is_ready(node[1]);
    case Kind::assign:
      if (!node[0]->type.is_scalar() || !is_ready(node[1])) return false;
      set.insert(node[0]->name);
      return true;
    case Kind::counted:
      set.insert(node[0]->name);
      return is_self_contained(node[4], nest, set);
    default:
      return false;
  }
}

bool is_self_contained(const Tree& loop) {
  Names set;
  return is_self_contained(loop, Changes(loop), set);
}

/// How far apart in `counter` the iterations are in which two accesses meet, if their subscripts tell.
std::optional<double> distance_in(const std::string& counter, const Node& first, const Node& second) {
  if (first.children.size() != second.children.size()) return std::nullopt;
  for (std::size_t position = 1; position < first.children.size(); ++position) {
    const ShiftedCounter one = as_shifted_counter(first[position]);
    const ShiftedCounter other = as_shifted_counter(second[position]);
    if (one.counter == counter && other.counter == counter) return one.shift - other.shift;
  }
  return std::nullopt;
}

/// Whether `test` holds of each store in the loop, paired with each access to the same array.
template <class Test>
bool all_dependences(const Tree& loop, const Test& test) {
  const Trees accesses = proved_elements(loop);
  return !any_node(loop, [&](const Node& node) {
    return node.kind == Kind::store && std::any_of(accesses.begin(), accesses.end(), [&](const Tree& access) {
             return access->name == node[0]->name && !test(*node[0], *access);
           });
  });
}

/// The accesses that the loop moves down a column, less those that it moves across columns.
int column_affinity(const Node& loop, const Trees& accesses) {
  int affinity = 0;
  const Names counter = {loop.name};
  for (const Tree& access : accesses) {
    if (access->children.size() == 2) continue;  // one subscript shows no order
    const auto later = access->after_first().subspan(1);
    if (std::any_of(later.begin(), later.end(),
                    [&](const Tree& offset) { return mentions_any(offset, counter); })) {
      --affinity;
    } else if (mentions_any(access->children[1], counter)) {
      ++affinity;
    }
  }
  return affinity;
}

Tree with_body(const Tree& loop, Trees statements) {
  return with_child(loop, 4, block(std::move(statements)));
}

}  // namespace

Tree interchange_loops(const Tree& tree) {
  if (tree->kind != Kind::counted) return nullptr;
  const Node& outer = *tree;
  const Trees& body = outer[4]->children;
  if (body.size() != 1 || body[0]->kind != Kind::counted) return nullptr;
  const Node& inner = *body[0];
  const Trees accesses = proved_elements(tree);
  if (column_affinity(outer, accesses) <= column_affinity(inner, accesses) || !is_self_contained(tree))
    return nullptr;
  const bool keeps_order = all_dependences(tree, [&](const Node& store, const Node& access) {
    const std::optional<double> across = distance_in(outer.name, store, access);
    const std::optional<double> along = distance_in(inner.name, store, access);
    if (across == 0 || along == 0) return true;
    // The order changes only where one loop goes forwards from the first access and the other back.
    const bool steps_are_known = outer[2]->kind == Kind::number && inner[2]->kind == Kind::number;
    return across && along && steps_are_known && *across * outer[2]->number * *along * inner[2]->number > 0;
  });
  return keeps_order ? with_body(body[0], {with_body(tree, inner[4]->children)}) : nullptr;
}

Tree distribute_loop(const Tree& tree) {
  if (tree->kind != Kind::counted) return nullptr;
  const Trees& body = tree->children[4]->children;
  const auto nested = std::find_if(body.begin(), body.end(), [&](const Tree& statement) {
    return statement->kind == Kind::counted && interchange_loops(with_body(tree, {statement}));
  });
  if (body.size() < 2 || nested == body.end()) return nullptr;

  const Changes changes(tree);
  Trees loops;
  for (const Trees& part : {Trees(body.begin(), nested), Trees{*nested}, Trees(nested + 1, body.end())}) {
    if (part.empty()) continue;
    loops.push_back(with_body(tree, part));
    Names set;
    if (!is_self_contained(loops.back(), changes, set)) return nullptr;
  }
  const bool iterations_are_apart = all_dependences(tree, [&](const Node& store, const Node& access) {
    return distance_in(tree->name, store, access) == 0;
  });
  return iterations_are_apart ? block(std::move(loops)) : nullptr;
}

}  // namespace hoist::tym::rules
