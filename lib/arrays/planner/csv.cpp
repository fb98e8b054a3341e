#include "hoist/planner/csv.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <unordered_map>

#include "hoist/support/csv.hpp"
#include "hoist/support/diagnostic.hpp"

namespace hoist::loops::planner {
namespace {

using support::CsvCell;
using support::InputError;
using CsvRow = std::vector<CsvCell>;

enum CsvColumn : std::size_t { id_column, lower_column, upper_column, size_column, alignment_column };
constexpr std::array<std::string_view, 5> csv_column_names = {"id", "lower", "upper", "size", "alignment"};
constexpr std::size_t max_lines_above_header = 50;

std::string column_name_of(const CsvCell& cell) {
  std::string name(support::trim_spaces(cell.text));
  for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return name;
}

class CsvTableReader {
 public:
  explicit CsvTableReader(const support::SourcePtr& source) : source_(source), text_(source->text) {}

  Table read() && {
    find_header();
    table_.has_alignment = columns_[alignment_column] < header_.size();
    while (at_ < text_.size()) {
      const CsvRow row = read_row();
      if (unclosed_) throw InputError({source_, *unclosed_, 1}, "the quote is never closed");
      const bool is_blank = std::ranges::all_of(row, [](const CsvCell& cell) { return cell.text.empty(); });
      const bool is_comment = row.size() < header_.size() && text_.substr(row[0].offset).starts_with('#');
      if (!is_blank && !is_comment && !std::ranges::equal(row, header_, {}, &CsvCell::text, &CsvCell::text))
        add(row);
    }
    return std::move(table_);
  }

 private:
  [[nodiscard]] support::Place place(const CsvCell& cell) const {
    return {source_, cell.offset, cell.text.size()};
  }

  CsvRow read_row() {
    support::CsvRow row = support::read_csv_row(text_, at_, separator_);
    at_ = row.next;
    unclosed_ = row.unclosed_quote;
    return std::move(row.cells);
  }

  /// Notes where `header_` has each column. Returns how many of the four that are needed it has.
  std::size_t locate_columns() {
    std::size_t found = 0;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      columns_[column] = static_cast<std::size_t>(
          std::ranges::find(header_, csv_column_names[column], column_name_of) - header_.begin());
      if (column != alignment_column && columns_[column] < header_.size()) ++found;
    }
    return found;
  }

  void find_header() {
    CsvRow closest = {{{}, 0}};
    std::size_t most = 0;
    std::size_t start = text_.find_first_not_of('\n');
    for (std::size_t line = 0; line < max_lines_above_header && start < text_.size(); ++line) {
      for (const char separator : {',', ';', '\t', '|'}) {
        separator_ = separator;
        at_ = start;
        header_ = read_row();
        const std::size_t found = locate_columns();
        if (found == alignment_column) return refuse_repeated_columns();
        if (found > most) closest = header_;
        most = std::max(most, found);
      }
      start = text_.find_first_not_of('\n', text_.find('\n', start));
    }
    header_ = closest;
    locate_columns();
    const auto missing =
        static_cast<std::size_t>(std::ranges::find(columns_, header_.size()) - columns_.begin());
    throw InputError(place(header_[0]),
                     most == 0 ? "there is no header"
                               : "the header has no column '" + std::string(csv_column_names[missing]) + "'",
                     "start with the line id,lower,upper,size");
  }

  void refuse_repeated_columns() const {
    for (std::size_t index = 0; index < header_.size(); ++index) {
      const std::string name = column_name_of(header_[index]);
      const auto column =
          static_cast<std::size_t>(std::ranges::find(csv_column_names, name) - csv_column_names.begin());
      if (column < columns_.size() && columns_[column] != index)
        throw InputError(place(header_[index]), "there are two columns '" + name + "'");
    }
  }

  [[nodiscard]] std::int64_t number(const CsvRow& row, CsvColumn column) const {
    const CsvCell& cell = row[columns_[column]];
    const std::string name(csv_column_names[column]);
    std::string digits(support::trim_spaces(cell.text));
    if (digits.starts_with('+')) digits.erase(0, 1);
    // Three digits after a mark may be thousands, so only other runs of zeros count as a fraction.
    const std::size_t mark = digits.find_last_not_of('0');
    if (mark != std::string::npos && (digits[mark] == '.' || digits[mark] == ',') &&
        digits.size() - mark != 4)
      digits.erase(mark);
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error == std::errc::result_out_of_range)
      throw InputError(place(cell), "'" + name + "' does not fit in 64 bits");
    if (error != std::errc() || end != digits.data() + digits.size()) {
      throw InputError(place(cell),
                       "'" + name + (cell.text.empty() ? "' is empty" : "' is not a whole number"),
                       "write plain digits, with no separator or unit");
    }
    return value;
  }

  void add(const CsvRow& row) {
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      if (columns_[column] < row.size() || columns_[column] == header_.size()) continue;
      throw InputError(place(row.back()),
                       "the row ends before its '" + std::string(csv_column_names[column]) + "'");
    }
    for (std::size_t index = 0; index < row.size(); ++index) {
      const bool is_named = index < header_.size() && (index == 0 || !header_[index].text.empty());
      if (!is_named && !row[index].text.empty())
        throw InputError(place(row[index]), "this value has no column in the header");
    }
    const auto cell = [&](CsvColumn column) { return place(row[columns_[column]]); };
    Buffer buffer{{{number(row, lower_column), number(row, upper_column)}}, number(row, size_column)};
    if (table_.has_alignment && !row[columns_[alignment_column]].text.empty())
      buffer.alignment = number(row, alignment_column);
    if (buffer.live[0].upper < buffer.live[0].lower)
      throw InputError(cell(upper_column), "'upper' is below 'lower'");
    if (buffer.size < 0) throw InputError(cell(size_column), "'size' is negative");
    if (buffer.alignment < 1) throw InputError(cell(alignment_column), "'alignment' is below 1");
    if (buffer.size > room_ || buffer.alignment - 1 > room_ - buffer.size)
      throw InputError(cell(size_column), "the sizes add up to more than 2^60 bytes");
    if (table_.ids.size() > 1 && buffer.size == max_total_bytes - room_ &&
        column_name_of(row[columns_[id_column]]) == "total") {
      throw InputError(cell(id_column), "this row looks like a sum of the others",
                       "remove it, or rename the buffer");
    }
    room_ -= buffer.size + buffer.alignment - 1;

    const CsvCell& id = row[columns_[id_column]];
    if (id.text.empty()) throw InputError(place(id), "'id' is empty");
    if (const auto [first, is_new] = id_offsets_.emplace(id.text, id.offset); !is_new) {
      throw InputError({.place = place(id),
                        .message = "two buffers have this id",
                        .notes = {{place({id.text, first->second}), "the other one"}}});
    }
    table_.ids.push_back(id.text);
    table_.buffers.push_back(std::move(buffer));
  }

  support::SourcePtr source_;
  std::string_view text_;
  std::size_t at_ = 0;
  char separator_ = ',';
  std::optional<std::size_t> unclosed_;
  CsvRow header_;
  std::array<std::size_t, csv_column_names.size()> columns_{};  ///< `header_.size()` for one that is absent.
  std::unordered_map<std::string, std::size_t> id_offsets_;
  std::int64_t room_ = max_total_bytes;
  Table table_;
};

}  // namespace

Table read_csv(const support::SourcePtr& source) { return CsvTableReader(source).read(); }

std::string write_csv(const Table& table, const Layout& layout) {
  std::string text =
      table.has_alignment ? "id,lower,upper,size,alignment,offset\n" : "id,lower,upper,size,offset\n";
  for (std::size_t index = 0; index < table.buffers.size(); ++index) {
    const Buffer& buffer = table.buffers[index];
    text += support::csv_cell_text(table.ids.at(index));
    for (const std::int64_t value : {buffer.live.at(0).lower, buffer.live.at(0).upper, buffer.size})
      text += "," + std::to_string(value);
    if (table.has_alignment) text += "," + std::to_string(buffer.alignment);
    text += "," + std::to_string(layout.offsets.at(index)) + "\n";
  }
  return text;
}

}  // namespace hoist::loops::planner
