#include <doctest/doctest.h>

#include <filesystem>

#include "harness/harness.hpp"

using hoist::support::read_bytes;
using hoist::test::contains;
using hoist::test::run_hoist;

TEST_CASE("hoist tym writes C++, and keeps the old file after an error") {
  const hoist::test::TemporaryDirectory folder;
  const std::string source = folder.write("a \"b\".tm",
                                          "\xEF\xBB\xBF"
                                          "function g\r\nend\r\nfunction h\r\nend");
  const std::string output = folder.file("out.cpp");
  REQUIRE(run_hoist({"tym", source, "-o", output}).status == 0);
  const std::string cpp = read_bytes(output);
  CHECK(contains(cpp, R"(DEFUNX_DLD("g",)"));
  CHECK_FALSE(contains(cpp, R"(DEFUNX_DLD("h",)"));
  CHECK(run_hoist({"tym", source}).out == cpp);
  CHECK(contains(run_hoist({"tym", source, "--export-all"}).out, R"(DEFUNX_DLD("h",)"));

  const auto refused = run_hoist({"tym", "-", "-o", output}, "function f\n  x = {}\nend\n");
  CHECK(refused.status == 2);
  CHECK(contains(refused.err, ":2:7: error: cell arrays are not supported"));
  CHECK(read_bytes(output) == cpp);
  CHECK(run_hoist({"tym", source, "-o", source}).status == 2);
}

TEST_CASE("hoist tym obeys --fuel and --no-optimise") {
  const std::string source = hoist::test::source_path("examples/tym/product.tym");
  CHECK(run_hoist({"tym", source, "--fuel", "1"}).status == 3);
  CHECK(contains(run_hoist({"tym", source}).out, "const auto span_"));
  CHECK_FALSE(contains(run_hoist({"tym", source, "--no-optimise"}).out, "const auto span_"));
}

TEST_CASE("a failed --build shows the compiler's messages and writes no oct-file") {
  const hoist::test::TemporaryDirectory folder;
  const std::string source = folder.write("f.tym", "function f\nend\n");
  const auto build = [&] {
    return hoist::support::run_process({hoist::test::command_path(), "tym", source, "--build"},
                                       {.environment = {"PATH=" + folder.path()}});
  };
  CHECK(contains(build().err, "mkoctfile is not on the PATH"));

  std::filesystem::permissions(folder.write("mkoctfile", "#!/bin/sh\necho no room >&2\nexit 1\n"),
                               std::filesystem::perms::owner_all);
  const auto failed = build();
  CHECK(failed.status == 1);
  CHECK(contains(failed.err, "no room"));
  CHECK_FALSE(std::filesystem::exists(folder.file("f.oct")));
}
