#include <hoist/support/csv.hpp>

#include <csv.h>

#include <algorithm>
#include <array>
#include <new>

namespace hoist::support {
namespace {

/// libcsv's tokeniser, given one cell at a time, since it does not say where a cell is.
class CsvTokeniser {
 public:
  CsvTokeniser(std::string_view text, char separator) : text_(text), cell_ends_{separator, '\n'} {
    csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
  }
  CsvTokeniser(const CsvTokeniser&) = delete;
  CsvTokeniser& operator=(const CsvTokeniser&) = delete;
  ~CsvTokeniser() { csv_free(&parser_); }

  /// Adds the cell at `start` to `row`, and returns the position of the separator or line end after it.
  std::size_t read_cell(std::size_t start, CsvRow& row) {
    while (start < text_.size() && (text_[start] == ' ' || text_[start] == '\t') &&
           text_[start] != cell_ends_[0])
      ++start;
    field_.reset();
    std::size_t at = start;
    while (!field_ && at < text_.size() && csv_error(&parser_) == CSV_SUCCESS) {
      const std::string_view piece = text_.substr(at, next_end(at) + 1 - at);
      at += csv_parse(&parser_, piece.data(), piece.size(), on_field, on_row, this);
    }
    if (csv_error(&parser_) > CSV_EPARSE) throw std::bad_alloc();
    const std::size_t stop = field_ ? at - 1 : at;
    const bool is_closed = csv_fini(&parser_, field_ ? nullptr : on_field, nullptr, this) == 0;
    const bool is_quoted = text_.substr(start).starts_with('"');
    if (!is_closed) row.unclosed_quote = start;

    // A stray quote stops the tokeniser. As in a spreadsheet, the rest of that cell is plain text.
    const std::size_t plain = is_quoted && is_closed ? stop : start;
    const std::size_t end = next_end(plain);
    std::string cell(plain == start ? "" : field_.value_or(""));
    row.cells.push_back({cell.append(trim_spaces(text_.substr(plain, end - plain))), start});
    return end;
  }

 private:
  [[nodiscard]] std::size_t next_end(std::size_t from) const {
    return std::min(text_.find_first_of(cell_ends_.data(), from, cell_ends_.size()), text_.size());
  }
  static void on_field(void* bytes, std::size_t size, void* self) {
    static_cast<CsvTokeniser*>(self)->field_.emplace(static_cast<const char*>(bytes), size);
  }
  static void on_row(int /*line_end*/, void* self) {
    std::optional<std::string_view>& field = static_cast<CsvTokeniser*>(self)->field_;
    if (!field) field.emplace();
  }

  std::string_view text_;
  std::array<char, 2> cell_ends_;
  csv_parser parser_{};
  /// In the tokeniser's buffer.
  std::optional<std::string_view> field_;
};

}  // namespace

CsvRow read_csv_row(std::string_view text, std::size_t offset, char separator) {
  CsvRow row{{}, offset, {}};
  std::optional<CsvTokeniser> tokeniser(std::in_place, text, separator);
  while (true) {
    const std::size_t end = tokeniser->read_cell(row.next, row);
    row.next = end + 1;
    if (end == text.size() || text[end] == '\n') return row;
    // The tokeniser does not recover from a quote that never closes.
    if (row.unclosed_quote == row.cells.back().offset) tokeniser.emplace(text, separator);
  }
}

std::string csv_cell_text(std::string_view text) {
  if (text.find_first_of(",\"\n") == std::string_view::npos && text == trim_spaces(text))
    return std::string(text);
  std::string cell(2 * text.size() + 2, '\0');
  cell.resize(csv_write(cell.data(), cell.size(), text.data(), text.size()));
  return cell;
}

std::string_view trim_spaces(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : {" ", "\t", "\xC2\xA0"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

}  // namespace hoist::support
