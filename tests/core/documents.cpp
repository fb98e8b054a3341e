#include <doctest/doctest.h>

#include <string>

#include "harness/harness.hpp"
#include "hoist/support/files.hpp"

namespace {

std::string without_spaces(std::string text) {
  std::erase_if(text, [](char letter) { return letter == ' ' || letter == '\n'; });
  return text;
}

TEST_CASE("the code in docs/embedding.md comes from the examples") {
  const std::string page = hoist::support::read_bytes(hoist::test::source_path("docs/embedding.md"));
  int blocks = 0;
  for (std::size_t start = page.find("```cpp"); start != std::string::npos;
       start = page.find("```cpp", start + 1)) {
    const std::size_t name = page.rfind("examples/", start);
    const std::string file = page.substr(name, page.find(' ', name) - name);
    const std::string code = page.substr(start + 6, page.find("```", start + 6) - start - 6);
    INFO(file, code);
    CHECK(without_spaces(hoist::support::read_bytes(hoist::test::source_path(file)))
              .find(without_spaces(code)) != std::string::npos);
    ++blocks;
  }
  CHECK(blocks > 0);
}

}  // namespace
