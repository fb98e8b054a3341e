#include <doctest/doctest.h>

#include <hoist/support/diagnostic.hpp>

#include "harness/harness.hpp"

using namespace hoist::support;
using hoist::test::contains;

TEST_CASE("a diagnostic shows its line, a caret, its notes and its fix") {
  const SourcePtr source = make_source("p", "one\n\té two\nthree");
  const Diagnostic diagnostic{Severity::warning, {source, 8, 99}, "odd", {{{source, 0, 1}, "first"}}, "mend"};
  CHECK(diagnostic.render() ==
        "p:2:4: warning: odd\n  \té two\n  \t  ^~~\np:1:1: note: first\n  one\n  ^\nhelp: mend\n");
  CHECK(std::string(InputError("no place").what()) == "error: no place");
  CHECK(std::string(InputError({source, 17}, "end").what()) == "p:3:6: error: end\n  three\n       ^");
}

TEST_CASE("a long line is clipped around the caret") {
  const SourcePtr source = make_source("p", std::string(5000, 'a') + "X" + std::string(5000, 'b'));
  const std::string line = "..." + std::string(100, 'a') + "X" + std::string(99, 'b') + "...";
  CHECK(Diagnostic{Severity::error, {source, 5000, 1}, "m"}.render() ==
        "p:1:5001: error: m\n  " + line + "\n  " + std::string(103, ' ') + "^\n");
}

TEST_CASE("control characters do not reach the terminal") {
  const InputError error({make_source("p", "a\x1B[2J"), 0, 1}, "bad \x1B");
  CHECK(contains(error.what(), "a?[2J"));
  CHECK_FALSE(contains(error.what(), "\x1B"));
}
