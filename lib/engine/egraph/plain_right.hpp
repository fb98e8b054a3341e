#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cut_rule.hpp"
#include "graph.hpp"

namespace hoist::egraph {

/// The back end for the right side of a cut rule. It builds for many matches at once, node
/// by node, so that their look-ups in the graph wait for memory together.
class PlainRight {
 public:
  static constexpr std::size_t most_rows = 64;

  /// To a row of `row_size`, it adds a column for each hole, and then one for each node that it makes.
  PlainRight(const CutRule& rule, std::uint32_t row_size, Operators& operators);

  [[nodiscard]] std::uint32_t row_size() const {
    return first_column_ + static_cast<std::uint32_t>(nodes_.size());
  }
  [[nodiscard]] std::size_t node_count() const { return nodes_.size(); }
  [[nodiscard]] Id result(const Id* row) const { return row[result_]; }
  /// Fills in the nodes of at most `most_rows` rows.
  void build(Graph& graph, std::span<Id> rows) const;

 private:
  struct Node {
    Op op;
    std::vector<std::uint32_t> columns;
  };

  std::uint32_t first_column_ = 0;
  std::uint32_t result_ = 0;
  std::vector<Node> nodes_;
};

}  // namespace hoist::egraph
