#include <doctest/doctest.h>

#include <algorithm>
#include <map>

#include "harness/harness.hpp"
#include "hoist/builtin.hpp"
#include "hoist/lint/check.hpp"

namespace hoist::test {
namespace {

#ifdef HOIST_PARTIAL_BUILD
constexpr bool partial_build = true;
#else
constexpr bool partial_build = false;
#endif

/// Whether this build lacks a layer whose natives the pack, or one that it imports, declares.
bool lacks_natives(const pack::Pack& checked, const pack::Registry& registry) {
  return std::ranges::any_of(checked.definitions,
                             [&](const pack::Definition& one) {
                               return one.native && !registry.natives().contains(one.name);
                             }) ||
         std::ranges::any_of(checked.imports,
                             [&](const pack::Import& one) { return lacks_natives(*one.pack, registry); });
}

}  // namespace

TEST_CASE("every built-in pack passes its tests and the linter, and describes its rules") {
  const pack::Registry registry = builtin::registry();
  REQUIRE_FALSE(registry.packs().empty());
  for (const pack::PackText& text : registry.packs()) {
    CAPTURE(text.name);
    pack::Library library(registry);
    const pack::Pack& checked = library.load(text.name);
    CHECK_FALSE(checked.comment.empty());
    for (const pack::Definition& definition : checked.definitions) {
      CHECK_MESSAGE((!definition.is_rule() || !definition.comment.empty()), definition.name,
                    " has no ## comment");
    }
    if (partial_build && lacks_natives(checked, registry)) continue;
    const pack::CheckReport report = pack::check(library, checked);
    for (const pack::Finding& finding : report.findings) FAIL_CHECK(finding.diagnostic.render());
    CHECK_GT(report.tests_passed, 0U);
  }
}

TEST_CASE("each name in the built-in packs means one thing, and is found without parsing the rest") {
  const pack::Library library(builtin::registry());
  const std::vector<std::string> indexed = library.names();
  std::map<std::string, std::string> homes;
  for (const pack::Pack* one : library.packs()) {
    for (const pack::Definition& definition : one->definitions) {
      const std::string& home = homes.emplace(definition.name, one->name).first->second;
      CHECK_MESSAGE(home == one->name, definition.name, " is in both ", home, " and ", one->name);
      CHECK_MESSAGE(std::ranges::binary_search(indexed, definition.name), definition.name,
                    " must follow its keyword");
    }
  }
}

TEST_CASE("the reference of the built-in packs is current") {
  const bool current = run_hoist({"doc"}).out == support::read_bytes(source_path("docs/builtin-packs.md"));
  CHECK_MESSAGE(current, "run scripts/update-reference");
}

TEST_CASE("a pack of the first version still passes its tests") {
  pack::Library library(builtin::registry());
  const pack::CheckReport report =
      pack::check(library, library.load(source_path("tests/builtin/fixtures/version1.hoist")));
  for (const pack::Finding& finding : report.findings) {
    CHECK_MESSAGE(finding.code != "failed-test", finding.diagnostic.render());
  }
  CHECK_EQ(report.tests_passed, 13U);
}

TEST_CASE("the editors' grammar and the manual know every combinator") {
  const std::string grammar = support::read_bytes(source_path("tools/editors/vscode/hoist.tmLanguage.json"));
  const std::string manual = support::read_bytes(source_path("docs/packs.md"));
  for (const std::string& name : pack::Library().names()) {
    CAPTURE(name);
    CHECK((contains(grammar, "|" + name + "|") || contains(grammar, "(" + name + "|") ||
           contains(grammar, "|" + name + ")")));
    CHECK((contains(manual, "`" + name + "`") || contains(manual, "`" + name + "(")));
  }
}

}  // namespace hoist::test
