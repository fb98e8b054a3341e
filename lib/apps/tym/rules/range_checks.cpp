#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "analysis.hpp"
#include "rules/rules.hpp"
#include "runtime/arithmetic.hpp"

namespace hoist::tym::rules {
namespace {

/// Deeper nests get their guards further in, which keeps the search for the best place cheap.
constexpr std::size_t deepest_guarded_nest = 6;

/// Works out which accesses of a loop nest one guard before it can cover.
class GuardPlan {
 public:
  explicit GuardPlan(const Tree& loop) : changes_(loop), resized_(changes_.assigned) {
    // The walk finds arrays that may grow or be shared, which an earlier part of it may have relied on.
    for (std::size_t known = 0; is_possible_ && known != resized_.size() + shared_.size();) {
      known = resized_.size() + shared_.size();
      checks_.clear();
      loops_.clear();
      elements_.clear();
      walk(loop, false);
    }
  }

  [[nodiscard]] bool is_useful() const { return is_possible_ && !elements_.empty(); }
  [[nodiscard]] bool covers(const GuardPlan& other) const {
    return std::all_of(other.elements_.begin(), other.elements_.end(),
                       [&](const auto& entry) { return elements_.contains(entry.first); });
  }

  [[nodiscard]] Tree apply(const Tree& loop) const {
    std::map<std::string, std::string> names;
    for (const Tree& check : checks_) {
      if (check->kind == Kind::counter_span)
        names[check->name] = fresh_name(check->name.substr(check->name.find(' ') + 1));
    }
    const auto replace = [&](const Tree& tree) -> Tree {
      const Node* key = tree.get();
      const Tree& found = loops_.contains(key)      ? loops_.at(key)
                          : elements_.contains(key) ? elements_.at(key)
                                                    : tree;
      if (!names.contains(found->name) || found->kind == Kind::string || found->kind == Kind::convert)
        return found == tree ? nullptr : found;
      Node named = *found;
      named.name = names.at(found->name);
      return make(std::move(named));
    };
    return make({.kind = Kind::guarded,
                 .children = {substitute(block(checks_), replace), block({substitute(loop, replace)}),
                              make({Kind::fallback, {}, "", {loop}})},
                 .line = loop->line});
  }

 private:
  [[nodiscard]] bool is_invariant(const Tree& tree) const {
    if (tree->kind == Kind::extent && tree->children[0]->kind == Kind::variable) {
      return !resized_.contains(tree->children[0]->name);
    }
    if (tree->kind == Kind::variable) return !changes_.touches(tree->name);
    return is_harmless(*tree) && std::all_of(tree->children.begin(), tree->children.end(),
                                             [this](const Tree& child) { return is_invariant(child); });
  }

  /// The expression in machine integers, which is the same wherever the guard finds it exact; or null.
  [[nodiscard]] Tree as_index(const Tree& tree) const {
    const Node& node = *tree;
    if (node.type != int_type && node.type != real_type) return nullptr;
    if (node.kind == Kind::number)
      return tymrt::equals_an_int(node.number) ? number(node.number, index_type) : nullptr;
    if (node.kind == Kind::variable && counters_.contains(node.name)) return counters_.at(node.name);
    if (is_invariant(tree)) return convert(tree, index_type);
    if (node.kind == Kind::convert || node.is_operation("range_bound")) return as_index(node[0]);
    const std::string name =
        node.name.substr(node.name.starts_with("wrapping_") ? node.name.find('_') + 1 : 0);
    if (node.kind != Kind::operation ||
        (name != "plus" && name != "minus" && name != "times" && name != "uminus")) {
      return nullptr;
    }
    const Trees operands = as_indices(node.children);
    return operands.empty() ? nullptr : operation(name, index_type, operands);
  }

  /// Empty unless all have that form.
  [[nodiscard]] Trees as_indices(std::span<const Tree> trees) const {
    Trees indices;
    for (const Tree& tree : trees) {
      indices.push_back(as_index(tree));
      if (!indices.back()) return {};
    }
    return indices;
  }

  void require(const Tree& check) {
    const auto is_same = [&](const Tree& other) { return same_expression(check, other); };
    if (std::none_of(checks_.begin(), checks_.end(), is_same)) checks_.push_back(check);
  }

  void walk(const Tree& tree, bool is_conditional) {
    const Node& node = *tree;
    if (node.kind == Kind::for_range) return walk_loop(tree, is_conditional);
    if (node.kind == Kind::variable) {
      if (changes_.stored.contains(node.name)) shared_.insert(node.name);
      return;
    }
    if (node.kind == Kind::element) cover(tree, is_conditional);
    const bool names_array =
        (node.kind == Kind::element || node.kind == Kind::extent) && node[0]->kind == Kind::variable;
    const bool branches =
        node.kind == Kind::if_ || node.kind == Kind::and_also || node.kind == Kind::or_else || node.is_loop();
    for (std::size_t position = names_array ? 1 : 0; position < node.children.size(); ++position) {
      walk(node[position], is_conditional || (branches && position > 0));
    }
    if (node.kind != Kind::store) return;
    const Tree& array = node[0]->children[0];
    if (elements_.contains(node[0].get())) {
      require(make({Kind::claim, {}, "", {array}}));
    } else if (node[0]->access == Access::checked) {
      resized_.insert(array->name);
    }
  }

  void walk_loop(const Tree& tree, bool is_conditional) {
    const Node& loop = *tree;
    const Tree& index = loop[0];
    // The bounds may use no counter: the nest must be a box.
    const std::map<std::string, Tree> outer = std::exchange(counters_, {});
    const Trees bounds = as_indices(loop.after_first().first(3));
    counters_ = outer;
    is_possible_ = is_possible_ && !bounds.empty() && (index->type == int_type || index->type == real_type) &&
                   outer.size() < deepest_guarded_nest && !Changes(loop[4]).touches(index->name);
    if (!is_possible_) return;
    const std::string counter = fmt::format("{} {}", loops_.size(), index->name);  // until `apply` names it
    checks_.push_back(make({Kind::counter_span, {}, counter, bounds}));
    loops_[tree.get()] = make({.kind = Kind::counted,
                               .name = counter,
                               .children = {index, bounds[0], bounds[1], bounds[2], loop[4]},
                               .line = loop.line});
    counters_[index->name] = variable(counter, index_type);
    walk(loop[4], is_conditional);
    counters_ = outer;
  }

  void cover(const Tree& tree, bool is_conditional) {
    const Node& element = *tree;
    const Tree& array = element[0];
    if (array->kind != Kind::variable || changes_.assigned.contains(array->name)) return;
    Trees offsets = as_indices(element.after_first());
    if (offsets.empty() || shared_.contains(array->name)) return;
    // In `if i > 1, x(i - 1)` the condition is what keeps the subscript in range; the guard would fail.
    const auto is_computed = [](const Tree& offset) { return offset->kind != Kind::variable; };
    if (is_conditional && std::any_of(offsets.begin(), offsets.end(), is_computed)) return;
    for (std::size_t position = 0; position < offsets.size(); ++position) {
      Tree& offset = offsets[position];
      if (element.origin == 1) offset = operation("minus", index_type, {offset, number(1, index_type)});
      require(make({Kind::bounds_check, {}, extent_name(position, offsets.size()), {array, offset}}));
    }
    offsets.insert(offsets.begin(), array);
    elements_[tree.get()] = make({Kind::element, element.type, element.name, offsets, 0, 0, Access::proved});
  }

  Changes changes_;
  /// The arrays whose size may change in the nest.
  Names resized_;
  /// The arrays that are written, and also used as a whole, which may share their storage.
  Names shared_;
  /// The counters of the loops around the node that is being walked, by their variables.
  std::map<std::string, Tree> counters_;
  Trees checks_;
  /// What replaces each loop, and each element that the guard covers.
  std::map<const Node*, Tree> loops_;
  std::map<const Node*, Tree> elements_;
  bool is_possible_ = true;
};

/// Whether `check` must hold once `span` is exact: the counter runs up from the start of an array to its
/// extent.
bool implies(const Node& span, const Node& check) {
  const Tree& offset = check[1];
  const bool is_simple = offset->kind == Kind::variable ||
                         (offset->kind == Kind::operation && offset->children[0]->kind == Kind::variable);
  const ShiftedCounter shifted = as_shifted_counter(offset);
  if (!is_simple || shifted.counter != span.name || span[0]->kind != Kind::number ||
      span[1]->kind != Kind::number || span[1]->number <= 0 || span[0]->number + shifted.shift < 0 ||
      span[2]->kind != Kind::convert) {
    return false;
  }
  Tree last = span[2]->children[0];
  double highest = shifted.shift;  // as a distance from the extent
  if (last->is_operation("minus") && last->children[1]->kind == Kind::number) {
    highest -= last->children[1]->number;
    last = last->children[0];
  }
  const bool is_bound = last->name == check.name || (last->name == "length" && check.name == "count");
  return highest <= -1 && last->kind == Kind::extent && is_bound &&
         same_expression(last->children[0], check[0]);
}

}  // namespace

Tree hoist_range_checks(const Tree& tree) {
  if (tree->kind != Kind::for_range) return nullptr;
  const GuardPlan plan(tree);
  if (!plan.is_useful()) return nullptr;
  bool is_best_place = true;
  visit(tree->children.back(), [&](const Tree& inner) {
    if (is_best_place && inner->kind == Kind::for_range) is_best_place = plan.covers(GuardPlan(inner));
  });
  return is_best_place ? plan.apply(tree) : nullptr;
}

Tree prove_range_checks(const Tree& tree) {
  if (tree->kind != Kind::guarded) return nullptr;
  const Trees& checks = tree->children[0]->children;
  Trees needed = checks;
  std::erase_if(needed, [&](const Tree& check) {
    return check->kind == Kind::bounds_check &&
           std::any_of(checks.begin(), checks.end(), [&](const Tree& span) {
             return span->kind == Kind::counter_span && implies(*span, *check);
           });
  });
  return needed.size() == checks.size() ? nullptr : with_child(tree, 0, block(std::move(needed)));
}

}  // namespace hoist::tym::rules
