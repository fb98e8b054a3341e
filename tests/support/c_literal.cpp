#include <doctest/doctest.h>

#include <hoist/support/c_literal.hpp>

#include "harness/harness.hpp"

using namespace hoist::support;

TEST_CASE("a C compiler reads a literal back as the same bytes, and it cannot end a comment") {
  std::string bytes = "?\?/ ?\?\?= */ /*/ \0017 \\";
  for (int code = 0; code < 256; ++code) bytes += static_cast<char>(code);
  const std::string literal = c_string_literal(bytes);
  const TemporaryDirectory folder;
  const std::string program = "#include <stdio.h>\n/* " + literal + " */\nconst char text[] = " + literal +
                              ";\nint main(void) { return !fwrite(text, sizeof text - 1, 1, stdout); }\n";
  const ProcessResult built = run_process(
      {"cc", "-std=c99", "-Wall", "-Werror", folder.write("a.c", program), "-o", folder.file("a")});
  REQUIRE_MESSAGE(built.succeeded(), built.err);
  CHECK(run_process({folder.file("a")}).out == bytes);
}
