#pragma once

// The part of a rule's left side that a decision tree can test.

#include <bit>
#include <cstdint>
#include <map>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "hoist/core/protocol.hpp"
#include "hoist/match/rule.hpp"

namespace hoist::pack::engine {

/// What one test sees of a node: its head, with the value of a number or else the arity.
struct Shape {
  std::uint32_t head = 0;
  bool any_arity = false;
  std::uint64_t detail = 0;

  [[nodiscard]] static Shape of(const Term& term) {
    const std::uint32_t head = term.head();
    if (head >= term::Symbol::first_id) return {head, false, term.arity()};
    if (term.is(term::Kind::integer)) return {head, false, static_cast<std::uint64_t>(term.as_integer())};
    if (term.is(term::Kind::real)) return {head, false, std::bit_cast<std::uint64_t>(term.as_real())};
    return {head, false, term.arity()};
  }
  friend bool operator==(const Shape&, const Shape&) = default;
  friend bool operator<(const Shape& left, const Shape& right) {
    return std::tie(left.head, left.any_arity, left.detail) <
           std::tie(right.head, right.any_arity, right.detail);
  }
};

/// A place in the subject: child `index` of position `parent`.
struct Position {
  std::uint32_t parent;
  std::uint32_t index;
};

/// Numbers the positions that a set of rules mentions.
class Positions {
 public:
  /// The root is the only child of `above_root`.
  static constexpr std::uint32_t above_root = 0;
  static constexpr std::uint32_t root = 1;

  std::uint32_t add_child(std::uint32_t parent, std::uint32_t index);
  [[nodiscard]] std::optional<std::uint32_t> find_child(std::uint32_t parent, std::uint32_t index) const;
  [[nodiscard]] Position operator[](std::uint32_t position) const { return positions_[position]; }
  [[nodiscard]] std::size_t size() const { return positions_.size(); }

 private:
  std::vector<Position> positions_{{above_root, 0}, {above_root, 0}};
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> numbers_;
};

struct Skeleton {
  struct Test {
    std::uint32_t position;
    Shape shape;
    const Term* pattern;
    /// The tests that this one makes possible.
    std::vector<std::uint32_t> children = {};
  };

  Skeleton(const Rule& rule, Positions& positions);

  /// The first is of the root; there is none if the rule may match any head.
  std::vector<Test> tests;
  /// The position where each variable first occurs.
  std::vector<std::pair<term::Symbol, std::uint32_t>> variables;
  /// The positions that a repeated variable needs to be equal.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> repeats;
  /// Whether the tests and the repeats are the whole match. If not, they only rule subjects out.
  bool is_exact = true;
  /// Beside those, there are tests of kinds or names for parts.
  bool has_forms = false;
  /// The rule applies to every term that passes the tests.
  bool is_certain = false;
  /// As `hoist::depth_at` gives it for the heads that the rule accepts.
  Depth depth = unbounded;
  /// How many levels the tests, and `may_match`, look at.
  Depth tested_depth = 0;
};

/// Whether a right side or a condition has only symbols, lists, literals and plain variables, and is of a
/// size that is worth compiling.
[[nodiscard]] bool is_first_order(const Term& term);

}  // namespace hoist::pack::engine
