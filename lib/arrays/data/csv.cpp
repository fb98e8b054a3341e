#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "hoist/data/tensor.hpp"
#include "hoist/support/diagnostic.hpp"

namespace hoist::lower {
namespace {

using Cells = std::vector<std::string_view>;

std::string_view trimmed(std::string_view text, std::string_view ignored = " \t") {
  text.remove_prefix(std::min(text.find_first_not_of(ignored), text.size()));
  return text.substr(0, text.find_last_not_of(ignored) + 1);
}

/// The one of `;`, a tab and `,` that comes first in that order; else a space.
char delimiter_of(std::string_view line) {
  for (const char delimiter : {';', '\t', ','}) {
    bool is_quoted = false;
    for (const char letter : trimmed(line)) {
      if (letter == '"') is_quoted = !is_quoted;
      if (letter == delimiter && !is_quoted) return delimiter;
    }
  }
  return ' ';
}

/// Without quotes, and without the empty cells that end a row.
Cells cells_of(std::string_view line, char delimiter) {
  Cells cells;
  bool is_quoted = false;
  for (std::size_t start = 0, at = 0; at <= line.size(); ++at) {
    if (at < line.size() && line[at] == '"') is_quoted = !is_quoted;
    if (at < line.size() && (line[at] != delimiter || is_quoted)) continue;
    const std::string_view cell = trimmed(line.substr(start, at - start), " \t\"");
    if (delimiter != ' ' || !cell.empty()) cells.push_back(cell);
    start = at + 1;
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

std::optional<double> cell_number(std::string_view cell, char delimiter) {
  constexpr std::string_view minus_sign = "\u2212";
  std::string text(cell.substr(cell.starts_with('+') && !cell.starts_with("+-") ? 1 : 0));
  if (text.starts_with(minus_sign)) text.replace(0, minus_sign.size(), "-");
  if (delimiter == ';' || delimiter == '\t') std::ranges::replace(text, ',', '.');
  double number = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && stop == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

/// `#N/A`, `#DIV/0!` and the like stand for numbers, and so start neither a comment nor a heading.
bool is_spreadsheet_error(std::string_view text) {
  return std::ranges::any_of(std::array{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"},
                             [&](const char* error) { return text.starts_with(error); });
}

/// A title or a header: some cell has letters, and no cell is a number. A title may hold one between spaces.
bool is_heading(std::string_view line) {
  const char delimiter = delimiter_of(line);
  const Cells cells = cells_of(line, delimiter);
  const auto starts_as_number = [&](std::string_view cell) {
    return cell_number(cell, delimiter) || is_spreadsheet_error(cell) ||
           (!cell.empty() && std::string_view("0123456789+-.").find(cell[0]) != std::string_view::npos);
  };
  if (delimiter == ' ' && !cells.empty()) return !starts_as_number(cells.front());
  return std::ranges::none_of(cells, starts_as_number);
}

}  // namespace

Tensor parse_csv(const support::SourcePtr& source) {
  const std::string_view text = source->text;
  const auto place_of = [&](std::string_view part) {
    return support::Place{source, static_cast<std::size_t>(part.data() - text.data()), part.size()};
  };
  Tensor table{{0, 0}, {}};
  char delimiter = ' ';
  bool has_point = false;
  bool has_comma = false;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    const std::string_view line = text.substr(start, end - start);
    const bool is_comment = trimmed(line).starts_with('#') && !is_spreadsheet_error(trimmed(line));
    if (is_comment || trimmed(line, " \t,;\"").empty()) continue;
    if (table.values.empty() && is_heading(line)) continue;
    if (table.values.empty()) delimiter = delimiter_of(line);
    const Cells cells = cells_of(line, delimiter);
    for (const std::string_view cell : cells) {
      const std::optional<double> number = cell_number(cell, delimiter);
      if (!number)
        throw support::InputError(place_of(cell),
                                  cell.empty() ? "this cell is empty" : "this cell is not a number");
      has_point = has_point || cell.find('.') != std::string_view::npos;
      has_comma = has_comma || cell.find(',') != std::string_view::npos;
      if (has_point && has_comma) {
        throw support::InputError(place_of(cell), "the numbers have both points and commas in them",
                                  "save them with no thousands separator");
      }
      table.values.push_back(*number);
    }
    if (++table.shape[0] == 1) table.shape[1] = std::ssize(cells);
    if (std::ssize(cells) != table.shape[1]) {
      throw support::InputError(place_of(line), "this row has " + std::to_string(cells.size()) +
                                                    " numbers, but the first has " +
                                                    std::to_string(table.shape[1]));
    }
  }
  if (table.values.empty()) throw support::InputError(source->name + ": there is no row of numbers");
  return table;
}

std::string format_csv(const Tensor& tensor, array::Scalar scalar) {
  const auto columns = static_cast<std::size_t>(tensor.shape.size() < 2 ? 1 : tensor.shape.back());
  std::string text;
  std::array<char, 32> digits{};
  for (std::size_t index = 0; index < tensor.values.size(); ++index) {
    const double value = tensor.values[index];
    const auto write = [&](auto number) {
      text.append(digits.begin(), std::to_chars(digits.begin(), digits.end(), number).ptr);
    };
    if (scalar == array::Scalar::f32) {
      write(static_cast<float>(value));
    } else if (scalar == array::Scalar::i32) {
      write(static_cast<std::int32_t>(value));
    } else {
      write(value);
    }
    text += (index + 1) % columns == 0 ? '\n' : ',';
  }
  return text;
}

}  // namespace hoist::lower
