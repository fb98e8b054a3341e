#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>

#include "hoist/data/tensor.hpp"
#include "hoist/support/csv.hpp"
#include "hoist/support/diagnostic.hpp"
#include "hoist/support/numbers.hpp"

namespace hoist::lower {
namespace {

using support::CsvCell;
using support::InputError;
using support::trim_spaces;

/// The one of `;`, a tab and `,` that comes first in that order; else a space.
char delimiter_of(std::string_view line) {
  for (const char delimiter : {';', '\t', ','}) {
    bool is_quoted = false;
    for (const char letter : trim_spaces(line)) {
      if (letter == '"') is_quoted = !is_quoted;
      if (letter == delimiter && !is_quoted) return delimiter;
    }
  }
  return ' ';
}

bool has_decimal_commas(char delimiter) { return delimiter == ';' || delimiter == '\t'; }

/// A cell as `std::from_chars` wants a number spelt.
std::string plain_number(std::string_view cell, char delimiter) {
  constexpr std::string_view minus_sign = "\u2212";
  std::string text(cell.substr(cell.starts_with('+') && !cell.starts_with("+-") ? 1 : 0));
  if (text.starts_with(minus_sign)) text.replace(0, minus_sign.size(), "-");
  if (has_decimal_commas(delimiter)) std::ranges::replace(text, ',', '.');
  return text;
}

std::optional<double> cell_number(std::string_view cell, char delimiter) {
  double number = 0;
  return support::parse_real(plain_number(cell, delimiter), number) == std::errc() ? std::optional(number)
                                                                                   : std::nullopt;
}

/// The integer that a cell holds, of which `number` is the nearest double.
std::optional<std::int64_t> cell_integer(std::string_view cell, char delimiter, double number) {
  if (number != std::trunc(number)) return std::nullopt;
  if (std::abs(number) < 0x1p53) return static_cast<std::int64_t>(number);
  if (!(number >= -0x1p63 && number <= 0x1p64)) return std::nullopt;
  // The point and the exponent only say how many of the digits are whole, and the double tells that too.
  std::string digits = plain_number(cell, delimiter);
  digits.resize(std::min(digits.find_first_of("eE"), digits.size()));
  std::erase(digits, '.');
  for (std::size_t length = 1; length < digits.size() + 20; ++length) {
    std::string whole = digits;
    whole.resize(length, '0');
    std::int64_t integer = 0;
    std::uint64_t natural = 0;
    const char* end = whole.data() + length;
    const bool fits = (number < 0 ? std::from_chars(whole.data(), end, integer)
                                  : std::from_chars(whole.data(), end, natural))
                          .ec == std::errc();
    if (number > 0) integer = static_cast<std::int64_t>(natural);
    if (fits && std::abs((number < 0 ? static_cast<double>(integer) : static_cast<double>(natural)) / number -
                         1) < 1e-9)
      return digits.find_first_not_of('0', length) == std::string::npos ? std::optional(integer)
                                                                        : std::nullopt;
  }
  return std::nullopt;
}

/// Whether the comma of a number could also mark thousands, as in `12,500` but not in `0,125` or `1,5`.
bool may_group_thousands(std::string_view number) {
  number.remove_prefix(number.find_first_of("0123456789,"));
  const std::size_t comma = number.find(',');
  return comma >= 1 && comma <= 3 && number.size() == comma + 4 && number[0] != '0' &&
         number.find_first_of("eE") == std::string_view::npos;
}

/// `#N/A`, `#DIV/0!` and the like stand for numbers, and so start neither a comment nor a heading.
bool is_spreadsheet_error(std::string_view text) {
  return std::ranges::any_of(std::array{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"},
                             [&](const char* error) { return text.starts_with(error); });
}

/// What statistics packages, databases and people write where there is no value.
bool is_missing_value(const CsvCell& cell) {
  static constexpr auto marks = std::to_array<std::string_view>(
      {"",    "NA",      "na",      "N/A",     "n/a",       "N/a",  "N.A.",   "n.a.",
       "#NA", "<NA>",    "NULL",    "Null",    "null",      "None", "none",   "nil",
       "\\N", "missing", "Missing", "MISSING", "undefined", "?",    "\u2013", "\u2014"});
  return std::ranges::find(marks, cell.text) != marks.end();
}

class NumberTableReader {
 public:
  explicit NumberTableReader(const support::SourcePtr& source) : source_(source), text_(source->text) {}

  Tensor read() && {
    for (; start_ < text_.size(); start_ += line_.size() + 1) {
      line_ = text_.substr(start_, text_.find('\n', start_) - start_);
      read_line();
    }
    if (table_.values.empty()) throw InputError(source_->name + ": there is no row of numbers");
    if (delimiter_ == '\t' && first_comma_ && !has_plain_fraction_) {
      throw InputError(
          place(*first_comma_),
          fmt::format("'{}' is ambiguous: its comma may be a decimal point or a thousands separator",
                      first_comma_->text),
          "save the numbers with a decimal point and no thousands separator");
    }
    return std::move(table_);
  }

 private:
  using Cells = std::vector<CsvCell>;
  struct Heading {
    std::size_t columns;
    char delimiter;
  };

  [[nodiscard]] support::Place place(const CsvCell& cell) const {
    return {source_, cell.offset, cell.text.size()};
  }

  [[nodiscard]] Cells cells_of_line(char delimiter) const {
    Cells cells = support::read_csv_row(text_.substr(0, start_ + line_.size()), start_, delimiter).cells;
    for (CsvCell& cell : cells) cell.text = std::string(trim_spaces(cell.text));
    if (delimiter == ' ') {
      std::erase_if(cells, [&](const CsvCell& cell) {
        return cell.text.empty() && !text_.substr(cell.offset).starts_with('"');
      });
    }
    return cells;
  }

  /// The number of cells, without the empty ones at the end.
  static std::size_t filled(const Cells& cells) {
    std::size_t count = cells.size();
    while (count > 0 && cells[count - 1].text.empty()) --count;
    return count;
  }

  /// A title or a header: it has a word, and no cell is a number. A title may hold one between spaces.
  [[nodiscard]] bool is_heading(const Cells& cells) const {
    const auto stands_for_number = [&](const CsvCell& cell) {
      return cell_number(cell.text, delimiter_) || is_spreadsheet_error(cell.text) ||
             cell.text.find_first_of("0123456789+-.") == 0;
    };
    const auto is_word = [&](const CsvCell& cell) {
      return !stands_for_number(cell) && !is_missing_value(cell);
    };
    if (std::ranges::none_of(cells, is_word)) return false;
    return delimiter_ == ' ' ? !stands_for_number(cells.front())
                             : std::ranges::none_of(cells, stands_for_number);
  }

  void read_line() {
    const std::string_view content = trim_spaces(line_);
    if (content.starts_with('#') && !is_spreadsheet_error(content)) return;
    if (line_.find_first_not_of(" \t,;\"") == std::string_view::npos) return note_empty_row();
    if (table_.values.empty()) delimiter_ = delimiter_of(line_);
    const Cells cells = cells_of_line(delimiter_);
    if (filled(cells) == 0) return note_empty_row();
    if (table_.values.empty() && is_heading(cells)) {
      heading_ = {filled(cells), delimiter_};
      empty_row_.reset();
    } else {
      add_row(cells);
    }
  }

  /// Spreadsheets put rows of empty cells under a title and below a table. Elsewhere, values are missing.
  void note_empty_row() {
    const bool may_have_tabs = delimiter_ == '\t' || table_.values.empty();
    if (empty_row_ || line_.find_first_of(may_have_tabs ? ",;\"\t" : ",;\"") == std::string_view::npos)
      return;
    empty_row_ = CsvCell{"", start_};
    // A writer quotes a lone empty cell just so that it is not taken for a blank line.
    if (trim_spaces(line_) == "\"\"" && table_.shape[1] == 1) refuse(*empty_row_);
  }

  [[noreturn]] void refuse(const CsvCell& cell) const {
    throw InputError(place(cell), cell.text.empty() ? "this cell is empty" : "this cell is not a number",
                     is_missing_value(cell) ? "fill in the missing value, write nan, or remove the row" : "");
  }

  void add_row(const Cells& cells) {
    if (empty_row_) {
      const bool follows_title = table_.values.empty() && heading_ &&
                                 (heading_->delimiter != delimiter_ || heading_->columns < filled(cells));
      const bool is_indentation = text_[empty_row_->offset] == '\t' && delimiter_ != '\t';
      if (!follows_title && !is_indentation) refuse(*empty_row_);
      empty_row_.reset();
    }
    // An empty cell at the end counts if the table has that column.
    const auto columns = static_cast<std::size_t>(table_.shape[1]);
    const std::size_t count = std::max(filled(cells), std::min(columns, cells.size()));
    for (std::size_t column = 0; column < count; ++column) add_number(cells[column]);
    if (++table_.shape[0] == 1) table_.shape[1] = static_cast<std::int64_t>(count);
    if (static_cast<std::int64_t>(count) != table_.shape[1]) {
      throw InputError({source_, start_, line_.size()},
                       fmt::format("this row has {} numbers, but the first has {}", count, table_.shape[1]));
    }
  }

  void add_number(const CsvCell& cell) {
    const std::optional<double> number = cell_number(cell.text, delimiter_);
    if (!number) refuse(cell);
    has_point_ = has_point_ || cell.text.find('.') != std::string::npos;
    if (cell.text.find(',') != std::string::npos) {
      if (!first_comma_) first_comma_ = cell;
      has_plain_fraction_ = has_plain_fraction_ || !may_group_thousands(cell.text);
    }
    if (has_point_ && first_comma_) {
      throw InputError(place(cell), "the numbers have both points and commas in them",
                       "save them with no thousands separator");
    }
    const bool are_integers = table_.integers.size() == table_.values.size();
    if (const auto integer = are_integers ? cell_integer(cell.text, delimiter_, *number) : std::nullopt) {
      table_.integers.push_back(*integer);
    } else {
      if (!table_.first_non_integer) table_.first_non_integer = table_.values.size();
      table_.integers.clear();
    }
    table_.values.push_back(*number);
  }

  support::SourcePtr source_;
  std::string_view text_;
  std::size_t start_ = 0;
  std::string_view line_;
  char delimiter_ = ' ';
  /// The last one.
  std::optional<Heading> heading_;
  /// The first since the last heading or row of numbers.
  std::optional<CsvCell> empty_row_;
  std::optional<CsvCell> first_comma_;
  /// Whether some comma can only be a decimal point.
  bool has_plain_fraction_ = false;
  bool has_point_ = false;
  Tensor table_{{0, 0}, {}};
};

}  // namespace

Tensor parse_csv(const support::SourcePtr& source) { return NumberTableReader(source).read(); }

std::string format_csv(const Tensor& tensor, array::Scalar scalar) {
  const auto columns = static_cast<std::size_t>(tensor.shape.size() < 2 ? 1 : tensor.shape.back());
  std::string text;
  for (std::size_t index = 0; index < tensor.values.size(); ++index) {
    const double value = tensor.values[index];
    const bool is_exact = !is_floating(scalar) && !tensor.integers.empty();
    if (is_exact && scalar == array::Scalar::u64) {
      text += std::to_string(static_cast<std::uint64_t>(tensor.integers[index]));
    } else if (is_exact || (is_sized_integer(scalar) && std::abs(value) < 0x1p63)) {
      text += std::to_string(is_exact ? tensor.integers[index] : static_cast<std::int64_t>(value));
    } else {
      text += scalar == array::Scalar::f32 ? support::shortest_text(static_cast<float>(value))
                                           : support::shortest_text(value);
    }
    text += (index + 1) % columns == 0 ? '\n' : ',';
  }
  return text;
}

}  // namespace hoist::lower
