#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "lane_ramps.hpp"
#include "rules.hpp"

namespace hoist::loops::detail {

/// Turns the body of a loop into code for `lanes` iterations at once, from iteration `first` on. An
/// expression with no vector form, such as a read from a computed place, is computed lane by lane. A truth
/// value becomes a mask, whose lanes have the type `mask`.
class Widener {
 public:
  Widener(Node lane, std::int64_t first, std::int64_t lanes, Number mask);

  Rewritten statement(const Node& node);
  /// Why `statement` gave nothing.
  [[nodiscard]] const std::string& obstacle() const { return obstacle_; }

 private:
  Rewritten refuse(std::string obstacle);
  Rewritten statements(const Node& node, std::size_t from);
  Rewritten declaration(const Node& node);
  Rewritten assignment(const Node& node);
  Rewritten choice(const Node& branch);
  /// An eager branch with one side, which the first few lanes take.
  Rewritten for_first_lanes(const Node& condition, const Node& body);

  [[nodiscard]] Type wide(const Type& scalar) const;
  [[nodiscard]] bool varies(const Node& node) const;
  [[nodiscard]] Node vector(const Node& node) const;
  [[nodiscard]] Node operand(const Node& node) const;
  [[nodiscard]] std::vector<Node> vectors(const Node& parent) const;
  /// How far an element moves from each lane to the next, if that is a constant.
  [[nodiscard]] std::optional<std::int64_t> stride_of(const Node& element) const;
  /// The vector in memory that starts `offset` elements after that of the first lane.
  [[nodiscard]] Node vector_at(const Node& element, std::int64_t offset) const;
  [[nodiscard]] Node strided(const Node& element, std::int64_t stride) const;
  [[nodiscard]] Rewritten clamped(const Node& element) const;
  [[nodiscard]] std::optional<LaneTest> lane_test(const Node& node) const;
  /// In how many lanes a test has the result that it starts with. It may be negative, or more than there are.
  [[nodiscard]] Node lanes_before_change(const LaneTest& test) const;
  [[nodiscard]] Rewritten whole_vector(const Node& node) const;
  [[nodiscard]] Rewritten whole_operation(const Node& node) const;
  [[nodiscard]] Rewritten whole_select(const Node& node) const;
  [[nodiscard]] Node in_lane(const Node& node, int lane) const;
  [[nodiscard]] Node lane_of(const std::string& name, const Type& scalar, int lane) const;

  Node lane_;
  std::int64_t first_;
  int lanes_;
  Number mask_;
  std::set<std::string> widened_;
  /// Inside `for_first_lanes`: how many lanes may store, and the vector variables that were declared outside.
  Node storing_lanes_;
  std::set<std::string> outer_variables_;
  std::string obstacle_;
};

}  // namespace hoist::loops::detail
