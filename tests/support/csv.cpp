#include <hoist/support/csv.hpp>

#include <doctest/doctest.h>

#include <random>

#include "harness/harness.hpp"

using namespace hoist::support;

namespace {

/// Each cell as `offset:text|`.
std::string csv_cells(std::string_view text, char separator = ',') {
  std::string listed;
  for (const CsvCell& cell : read_csv_row(text, 0, separator).cells)
    listed += std::to_string(cell.offset) + ':' + cell.text + '|';
  return listed;
}

}  // namespace

TEST_CASE("a CSV row gives its cells and where they are") {
  CHECK(csv_cells("a, b ,,\nnext") == "0:a|3:b|6:|7:|");
  CHECK(csv_cells("\"a,\n\"\"b\"\"\" ,\"\",\" c\"") == "0:a,\n\"b\"|12:|15: c|");
  CHECK(csv_cells("\t1\t\t2", '\t') == "0:|1:1|3:|4:2|");
  CHECK(csv_cells("") == "0:|");
  CHECK(read_csv_row("a\n\"b\nc\"\nd", 2, ',').next == 8);
}

TEST_CASE("a stray quote in a CSV row stays within its cell") {
  CHECK(csv_cells("5\" disk,\"a\"b,\"c\"") == "0:5\" disk|8:ab|13:c|");
  CHECK(csv_cells("x,\"a,b\nc") == "0:x|2:\"a|5:b|");
  CHECK(read_csv_row("x,\"a,b\nc", 0, ',').unclosed_quote == 2);
}

TEST_CASE("any text that is written as a CSV cell reads back") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    std::vector<std::string> texts(1 + random() % 4);
    std::string line;
    for (std::string& text : texts) {
      for (auto length = random() % 5; length > 0; --length) text += "a \t,\"\n"[random() % 6];
      line += csv_cell_text(text) + (&text == &texts.back() ? '\n' : ',');
    }
    std::vector<std::string> read;
    for (const CsvCell& cell : read_csv_row(line, 0, ',').cells) read.push_back(cell.text);
    REQUIRE_MESSAGE(read == texts, line);
  }
}
