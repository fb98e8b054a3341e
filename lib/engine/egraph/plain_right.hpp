#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "graph.hpp"
#include "hoist/match/detail/compiled_rule.hpp"

namespace hoist::egraph {

/// The back end for a right side of symbols, literals and variables. It builds for many matches at once, node
/// by node, so that their look-ups in the graph wait for memory together.
class PlainRight {
 public:
  static constexpr std::size_t most_rows = 64;

  /// Nothing if the right side is not plain. It adds a column to a row of `row_size` for each node that it
  /// makes.
  [[nodiscard]] static std::optional<PlainRight> of(const pack::matching::CompiledRule& rule,
                                                    std::uint32_t row_size, Operators& operators);

  [[nodiscard]] std::uint32_t row_size() const {
    return first_column_ + static_cast<std::uint32_t>(nodes_.size());
  }
  [[nodiscard]] std::size_t node_count() const { return nodes_.size(); }
  [[nodiscard]] Id result(const Id* row) const { return row[result_]; }
  /// Fills in its columns of at most `most_rows` rows.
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
