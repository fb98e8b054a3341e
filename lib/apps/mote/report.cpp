#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "hoist/mote/compiler.hpp"

namespace hoist::mote {
namespace {

std::string bytes_text(std::int64_t bytes) {
  return std::to_string(bytes) + (bytes == 1 ? " byte" : " bytes");
}

std::string when_live(const Memory& memory, const Array& array) {
  if (array.kept) return "kept between passes";
  std::vector<std::string> names;
  std::string text;
  for (const Phase& phase : memory.phases) {
    const auto meets = [&](const loops::planner::Interval& live) {
      return live.lower < phase.time.upper && phase.time.lower < live.upper;
    };
    if (std::ranges::none_of(array.live, meets) || std::ranges::count(names, phase.name) > 0) continue;
    text += (names.empty() ? "" : ", ") + phase.name;
    names.push_back(phase.name);
  }
  return text;
}

using ReportRow = std::array<std::string, 5>;

/// The first two columns are numbers.
std::string aligned_table(const std::vector<ReportRow>& rows) {
  std::array<std::size_t, 4> widths{};
  for (const ReportRow& row : rows) {
    for (std::size_t column = 0; column < widths.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::string text;
  for (const ReportRow& row : rows) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      const std::string padding(widths[column] - row[column].size(), ' ');
      text += (column < 2 ? padding + row[column] : row[column] + padding) + "  ";
    }
    text += row.back() + "\n";
  }
  return text;
}

}  // namespace

std::string report(const Memory& memory) {
  std::string text =
      fmt::format("with sharing:    {}\nwithout sharing: {}\nlower bound:     {}\n", bytes_text(memory.bytes),
                  bytes_text(memory.unshared_bytes), bytes_text(memory.lower_bound));
  if (memory.constant_bytes > 0)
    text += "constant arrays: " + bytes_text(memory.constant_bytes) + ", outside the arena\n";
  if (memory.arrays.empty()) return text;
  std::vector<ReportRow> rows = {{"offset", "bytes", "array", "type", "live"}};
  for (const Array& array : memory.arrays) {
    rows.push_back({std::to_string(array.offset), std::to_string(array.bytes), array.name, array.type,
                    when_live(memory, array)});
  }
  return text + "\n" + aligned_table(rows);
}

support::Diagnostic explain_overflow(const Memory& memory, std::int64_t ram) {
  support::Diagnostic error{.place = memory.peak_place};
  const std::string least =
      (memory.lower_bound < memory.bytes ? "at least " : "") + bytes_text(memory.lower_bound);
  error.message = memory.outcome == loops::planner::Outcome::does_not_fit
                      ? "the arrays do not fit in " + bytes_text(ram) + ": they need " + least
                      : "no layout in " + bytes_text(ram) + " was found in time: the best takes " +
                            bytes_text(memory.bytes);
  error.message += fmt::format(", and {} are live here", memory.peak.bytes);
  std::vector<std::size_t> largest_first = memory.peak.buffers;
  std::ranges::sort(largest_first, {},
                    [&](std::size_t index) { return std::pair(-memory.arrays[index].bytes, index); });
  for (const std::size_t index : largest_first) {
    const Array& array = memory.arrays[index];
    error.notes.push_back({array.place, array.name + " takes " + bytes_text(array.bytes) +
                                            (array.kept ? ", and is kept between passes" : "")});
  }
  return error;
}

}  // namespace hoist::mote
