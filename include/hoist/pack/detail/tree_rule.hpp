#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "hoist/core/protocol.hpp"
#include "hoist/match/mapping.hpp"
#include "hoist/match/matcher.hpp"
#include "hoist/match/rule.hpp"

namespace hoist::pack::detail {

/// A side of a rule, with its symbols looked up.
struct Shape {
  static constexpr std::size_t none = ~std::size_t{0};

  std::size_t slot = none;  // of a variable
  std::size_t word = none;
  Term label = {};
  std::vector<Shape> children = {};
};

/// A rule of a pack, prepared for a user's tree.
struct TreeRule {
  Name name;
  Properties properties;
  /// The word of every node that it can match, or `Shape::none` for any node.
  std::size_t root_word = Shape::none;

  /// Whether it is matched on the tree itself. If not, `matcher` is the whole rule, for the redex as a term.
  bool direct = false;
  Shape left = {};
  Shape right = {};
  /// The variables of the left side come first, then those that conditions bind.
  std::size_t left_slots = 0;
  /// The slots that conditions read, and those of them that only a leaf can satisfy.
  std::vector<std::size_t> read_slots = {};
  std::vector<std::size_t> leaf_slots = {};
  /// The conditions alone, from a list of what they read to a list of what they bind.
  std::optional<Matcher> matcher = {};
};

/// Nothing if no node of the tree can match it. Throws `support::InputError` if one can, but the tree has
/// nothing that its right side could build.
[[nodiscard]] std::optional<TreeRule> prepare(const std::shared_ptr<const Rule>& rule,
                                              std::span<const Word> words);

}  // namespace hoist::pack::detail
