#include <doctest/doctest.h>

#include <filesystem>

#include "harness/harness.hpp"
#include "harness/needs.hpp"

namespace prove_command_test {

using hoist::test::contains;

TEST_CASE("check --prove and --terminates: the JSON, the status, and a hoist that lacks Z3" *
          hoist::test::needs(std::filesystem::exists(hoist::test::command_path() + "-prove"),
                             "the command hoist-prove")) {
  const hoist::test::TemporaryDirectory folder;
  const std::string pack =
      folder.write("two words.hoist",
                   "rule right: ?x + 0 => ?x\nrule wrong: ?x == 123456 => false\nrule open: f(?x) => ?x\n");
  const auto checked = hoist::test::run_hoist(
      {"check", pack, "--prove", "--terminates", "--no-cache", "--seconds", "20", "--json"});
  CHECK(checked.status == 1);
  for (const char* part :
       {R"("right": "proved")", R"("wrong": "refuted")", R"("open": "unknown")", R"("terminates": "yes")"})
    CHECK_MESSAGE(contains(checked.out, part), checked.out);

  std::filesystem::copy_file(hoist::test::command_path(), folder.file("hoist"));
  const auto alone = hoist::support::run_process({folder.file("hoist"), "check", pack, "--terminates"});
  CHECK(alone.status == 2);
  CHECK(contains(alone.err, "libz3-dev"));
}

}  // namespace prove_command_test
