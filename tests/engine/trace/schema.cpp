#include <doctest/doctest.h>

#include <filesystem>

#include "expression.hpp"
#include "harness/needs.hpp"

namespace trace_test {
namespace {

using hoist::test::source_path;

const auto schema_python = hoist::test::python_with("jsonschema");

TEST_CASE("every kind of record, and each case study, fits the schema" *
          hoist::test::needs(schema_python, "Python's jsonschema")) {
  const hoist::test::TemporaryDirectory folder;
  const Strategy outer =
      hoist::rule<Expr>("outer", [](const Expr&) { return std::optional(*simplify()(sample())); });
  const Expr shared = sample();
  const std::string timed =
      recorded(hoist::allbu(hoist::try_(add_zero())) >> outer >> Strategy(), make("f", {shared, shared}), {},
               {.packs = {{"built-in"}, {"own.hoist", "text", false}}, .timings = true});
  for (const char* part : {"\"reuse\"", "\"nested\"", "\"undo\"", "\"ns\""})
    CHECK(hoist::test::contains(timed, part));

  const std::vector<std::string> checker = {*schema_python, source_path("tests/engine/trace/check_schema.py"),
                                            source_path("docs/trace.schema.json")};
  std::vector<std::string> command = checker;
  command.push_back(folder.write("timed", timed));
  command.push_back(folder.write("stopped", recorded(simplify(), sample(), {.fuel = 1})));
  command.push_back(source_path("tests/engine/trace/fixtures/version-1.jsonl"));
  command.push_back(source_path("tests/engine/trace/fixtures/version-1-shared.jsonl"));
  command.push_back(source_path("tests/engine/trace/fixtures/version-2.jsonl"));
  for (const auto& entry : std::filesystem::directory_iterator(source_path("traces"))) {
    if (entry.path().extension() == ".jsonl") command.push_back(entry.path());
  }
  const auto good = hoist::support::run_process(command);
  CHECK_MESSAGE(good.succeeded(), good.err);

  command = checker;
  command.push_back(folder.write("bad", replaced(timed, "\"before\"", "\"earlier\"")));
  CHECK(hoist::test::contains(hoist::support::run_process(command).err, "does not fit the schema"));
}

}  // namespace
}  // namespace trace_test
