#include <doctest/doctest.h>

#include <hoist/support/source.hpp>

#include "harness/harness.hpp"

namespace {

std::string copies_of(const std::string& text, int count) {
  std::string whole;
  while (count-- > 0) whole += text;
  return whole;
}

hoist::support::ProcessResult check_large_pack(const std::string& text) {
  const hoist::test::TemporaryDirectory folder;
  return hoist::test::run_hoist({"check", folder.write("large.hoist", text)});
}

}  // namespace

TEST_CASE("a test that grows for ever stops before memory is full, and the next one still runs") {
  const auto result = check_large_pack("rule grow: f(?x) => f(h(" + copies_of("g(?x), ", 2000) + "a))\n" +
                                       "rule count: c(?n) => c(?m) where ?n > 0, ?m = eval(?n - 1)\n"
                                       "test repeat(grow): f(a) => a\n"
                                       "test repeat(count): c(1000) => c(0)\n");
  const std::string said = result.out + result.err;
  CHECK(result.status == 1);
  CHECK(hoist::test::contains(said, "large.hoist:3:"));
  CHECK(hoist::test::contains(said, "MiB of memory; rules firing: grow"));
  CHECK_FALSE(hoist::test::contains(said, "large.hoist:4:"));
}

TEST_CASE("a list that doubles at each step is stopped by the limit on memory") {
  const hoist::test::TemporaryDirectory folder;
  const std::string pack = folder.write("wide.hoist", "rule twice: [?xs...] => [?xs..., ?xs...]\n");
  const auto result =
      hoist::test::run_hoist({"rewrite", "-p", pack, "-s", "repeat(twice)", "-e", "[a]", "--memory", "50"});
  CHECK(result.status == 3);
  CHECK(hoist::test::contains(result.err, "more than 50 MiB of memory; rules firing: twice"));
}

TEST_CASE("one step cannot make a node wider than memory") {
  const auto result = check_large_pack("rule widen: [?xs...] => [" + copies_of("?xs..., ", 999) +
                                       "?xs...]\n" + "test repeat(widen): [a] => a\n");
  CHECK(result.status == 1);
  CHECK(hoist::test::contains(result.out + result.err, "more than 134217728 children; rules firing: widen"));
}

TEST_CASE("strategies that double sixty times without firing a rule run out of fuel") {
  std::string pack = "test s0: a => a\nstrategy s60 = id\n";
  for (int index = 0; index < 60; ++index) {
    const std::string next = "s" + std::to_string(index + 1);
    pack.append("strategy s")
        .append(std::to_string(index))
        .append(" = ")
        .append(next)
        .append(" ; ")
        .append(next) += '\n';
  }
  const auto result = check_large_pack(pack);
  CHECK(result.status == 1);
  CHECK(hoist::test::contains(result.out + result.err, "fuel"));
}

TEST_CASE("a very deep pattern and a very long list of parameters are refused with their places") {
  std::string parameters = "p";
  for (int index = 0; index < 1000; ++index) parameters += ", p" + std::to_string(index);
  const auto result =
      check_large_pack("rule deep: " + copies_of("f(", 20'000) + "?x" + copies_of(")", 20'000) +
                       " => ?x\nrule wide(" + parameters + "): a => b\n");
  const std::string said = result.out + result.err;
  CHECK(result.status == 2);
  CHECK(hoist::test::contains(said, "error: the patterns of this rule have more than 1000 parts"));
  CHECK(hoist::test::contains(said, "large.hoist:2:5898: error: 'wide' has more than 1000 parameters"));
}

TEST_CASE("a place's line does not depend on which places were asked for before") {
  const auto one = hoist::support::make_source("one", copies_of("ab\n", 10));
  const auto other = hoist::support::make_source("other", copies_of("\n", 30));
  for (const std::size_t offset : {7U, 29U, 3U, 2U, 30U, 0U, 12U}) {
    CHECK(hoist::support::Place{one, offset}.line() == 1 + offset / 3);
    if (offset % 3 == 0) CHECK(hoist::support::Place{other, offset}.line() == 1 + offset);
  }
  CHECK(hoist::support::Place{one, 1000}.line() == 11);
}
