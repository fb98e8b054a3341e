#include "hoist/match/detail/skeleton.hpp"

#include <algorithm>
#include <unordered_map>

#include "hoist/match/detail/compiled_rule.hpp"
#include "hoist/term/binders.hpp"

namespace hoist::pack::engine {
namespace {

using term::Kind;

/// Larger patterns and right sides are left to the general matcher, which keeps compiling shallow.
constexpr std::size_t most_tests = 2000;
constexpr std::uint32_t largest_compiled_term = 50'000;

bool is_plain_variable(const Term& pattern) {
  return pattern.is(Kind::meta) && pattern.arity() == 0 && !pattern.has_attributes();
}

/// A test of the kind of a plain variable.
bool is_kind_test(const Term& pattern) {
  return pattern.is(term::Form::test) && !pattern.has_attributes() && is_plain_variable(pattern[0]) &&
         matching::kinds_named(pattern[1].name()) != 0;
}

bool has_computed_part(const Term& side) {
  bool found = false;
  term::for_each_part(
      side, [&](const Term& part, std::uint32_t) { return !(found = found || part.is(Kind::form)); });
  return found;
}

Depth height_of(const Term& pattern) {
  Depth height = 0;
  for (std::vector<std::pair<const Term*, Depth>> pending{{&pattern, 1}}; !pending.empty();) {
    const auto [part, level] = pending.back();
    pending.pop_back();
    height = std::max(height, level);
    for (const Term& child : part->children()) pending.emplace_back(&child, level + 1);
  }
  return height;
}

/// The shape that whatever matches the pattern has, if there is one.
std::optional<Shape> required_shape(const Term& pattern, bool is_root, const Rule& rule) {
  if (pattern.is(Kind::meta) || pattern.is(Kind::meta_run) || pattern.is(Kind::form)) return std::nullopt;
  if (pattern.is(Kind::apply) &&
      (pattern[0].is(Kind::meta) || pattern[0].is(Kind::meta_run) || pattern[0].is(Kind::form)))
    return std::nullopt;
  const Laws* laws =
      pattern.is(Kind::call) && pattern.arity() != 0 ? rule.laws_of(pattern.symbol()) : nullptr;
  // Below the root, `x + 0` matches what `x` does, and `x` may match a sum.
  if (!is_root && rule.has_units()) return std::nullopt;
  const bool has_run =
      std::ranges::any_of(pattern.children(), [](const Term& child) { return child.is(Kind::meta_run); });
  // Any other head might match a symbol, and the whole then a call.
  if (has_run && pattern.is(Kind::apply) && !pattern[0].is(Kind::lambda)) return std::nullopt;
  if (has_run || laws != nullptr) return Shape{pattern.head(), true, 0};
  return Shape::of(pattern);
}

/// How many children each node of this shape is sure to have in the pattern's places.
std::size_t placed_children(const Term& pattern, const Shape& shape) {
  if (!shape.any_arity) return pattern.arity();
  return pattern.is(Kind::apply) ? 1 : 0;
}

}  // namespace

std::uint32_t Positions::add_child(std::uint32_t parent, std::uint32_t index) {
  const auto [entry, is_new] = numbers_.try_emplace({parent, index}, positions_.size());
  if (is_new) positions_.push_back({parent, index});
  return entry->second;
}

std::optional<std::uint32_t> Positions::find_child(std::uint32_t parent, std::uint32_t index) const {
  const auto found = numbers_.find({parent, index});
  return found == numbers_.end() ? std::nullopt : std::optional(found->second);
}

Skeleton::Skeleton(const Rule& rule, Positions& positions) {
  struct Pending {
    const Term* pattern;
    std::uint32_t position;
    std::size_t parent_test;
    Depth level;
  };
  std::vector<Pending> pending{{&rule.left, Positions::root, 0, 1}};
  std::unordered_map<term::Symbol, std::uint32_t> first_positions;
  for (std::size_t next = 0; next < pending.size(); ++next) {
    const auto [pattern, position, parent_test, level] = pending[next];
    if (is_kind_test(*pattern) || (pattern->is(term::Form::alias) && !pattern->has_attributes())) {
      has_forms = true;
      for (const Term& part : pattern->children().first(pattern->is(term::Form::test) ? 1 : 2))
        pending.push_back({&part, position, parent_test, level});
      continue;
    }
    if (is_plain_variable(*pattern)) {
      if (pattern->symbol().empty()) continue;
      const auto [first, is_new] = first_positions.try_emplace(pattern->symbol(), position);
      if (is_new) {
        variables.emplace_back(pattern->symbol(), position);
      } else {
        repeats.emplace_back(first->second, position);
      }
      continue;
    }
    const std::optional<Shape> shape = tests.size() < most_tests
                                           ? required_shape(*pattern, position == Positions::root, rule)
                                           : std::nullopt;
    const Kind kind = pattern->kind();
    is_exact = is_exact && !pattern->has_attributes() && shape && !shape->any_arity &&
               (kind == Kind::call || kind == Kind::list || kind == Kind::integer || kind == Kind::real);
    if (!shape) continue;
    if (!tests.empty()) tests[parent_test].children.push_back(static_cast<std::uint32_t>(tests.size()));
    tests.push_back({position, *shape, pattern});
    tested_depth = std::max(tested_depth, level);
    for (std::uint32_t i = 0; i < placed_children(*pattern, *shape); ++i) {
      pending.push_back({&(*pattern)[i], positions.add_child(position, i), tests.size() - 1, level + 1});
    }
  }
  // With laws, a repeated variable may stand for terms that are equal only by them.
  is_exact = is_exact && (repeats.empty() || rule.laws.empty());
  depth = rule.left.size() <= largest_compiled_term ? matching::reach_of(rule) : unbounded;
  if (!is_exact && rule.left.size() <= most_tests) tested_depth = height_of(rule.left);
  is_certain =
      is_exact && !has_forms && repeats.empty() && rule.conditions.empty() && !has_computed_part(rule.right);
}

bool is_first_order(const Term& term) {
  bool first_order = term.size() <= largest_compiled_term;
  term::for_each_subterm(term, [&](const Term& part, std::uint32_t) {
    const Kind kind = part.kind();
    first_order = first_order && !part.has_attributes() &&
                  (kind == Kind::call || kind == Kind::list || kind == Kind::integer || kind == Kind::real ||
                   kind == Kind::string || is_plain_variable(part));
    return first_order;
  });
  return first_order;
}

}  // namespace hoist::pack::engine
