#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hoist::support {

/// One cell of a CSV file.
struct CsvCell {
  /// Its text, without its quotes and without the spaces outside them.
  std::string text;
  /// Where it starts in the file.
  std::size_t offset = 0;
};

/// One row of a CSV file.
struct CsvRow {
  /// Its cells, of which there is at least one.
  std::vector<CsvCell> cells;
  /// Where the next row starts.
  std::size_t next = 0;
  /// Where a quote opens that never closes. That cell ends as if it had no quote.
  std::optional<std::size_t> unclosed_quote;
};

/// The row that starts at `offset` of decoded text. Quoting is that of RFC 4180, so a row may span lines.
[[nodiscard]] CsvRow read_csv_row(std::string_view text, std::size_t offset, char separator);

/// `text` as a cell between commas, in quotes if it needs them.
[[nodiscard]] std::string csv_cell_text(std::string_view text);

/// `text` without the spaces, tabs and no-break spaces around it.
[[nodiscard]] std::string_view trim_spaces(std::string_view text);

}  // namespace hoist::support
