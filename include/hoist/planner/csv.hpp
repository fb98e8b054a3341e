#pragma once

#include <string>
#include <vector>

#include "hoist/planner/planner.hpp"
#include "hoist/support/source.hpp"

namespace hoist::loops::planner {

/// A placement problem as a table with the columns `id`, `lower`, `upper`, `size` and, if wanted,
/// `alignment`.
struct Table {
  /// The id of each buffer.
  std::vector<std::string> ids;
  std::vector<Buffer> buffers;  ///< Each with one interval.
  /// Whether the table has the column `alignment`.
  bool has_alignment = false;
};

/// The columns may come in any order and case, among others, which are ignored. The separator (comma,
/// semicolon, tab or bar) is taken from the header; lines above that and blank rows are skipped.
/// Throws `support::InputError`, with the place.
[[nodiscard]] Table read_csv(const support::SourcePtr& source);

/// The table with an `offset` column.
[[nodiscard]] std::string write_csv(const Table& table, const Layout& layout);

}  // namespace hoist::loops::planner
