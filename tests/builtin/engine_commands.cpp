#include <doctest/doctest.h>

#include <hoist/builtin.hpp>
#include <hoist/pack/native.hpp>
#include <hoist/term.hpp>

#include "harness/harness.hpp"

namespace {

/// Notes what it is asked for, and has it interpreted.
struct RequestedCode : hoist::pack::NativeCode {
  const void* load(const std::string& definitions) override {
    requests.push_back(definitions);
    return nullptr;
  }
  std::vector<std::string> requests;
};

}  // namespace

TEST_CASE("hoist generate writes the very code that another process asks for") {
  const hoist::test::TemporaryDirectory folder;
  const std::string pack = hoist::test::source_path("examples/precompiled/sorting.hoist");
  const auto generated =
      hoist::test::run_hoist({"generate", pack, "--name", "app::sorting", "--header", folder.file("a b.hpp"),
                              "-s", "topdown(sortEnd <+ sortItem)"});
  REQUIRE(generated.status == 0);
  CHECK(hoist::test::contains(hoist::support::read_bytes(folder.file("a b.hpp")),
                              "namespace app {\nhoist::pack::Library sorting("));

  const auto requested = std::make_shared<RequestedCode>();
  hoist::pack::Library library(hoist::builtin::registry(), {{requested}});
  library.load(pack);
  for (const char* strategy : {"run", "topdown(sortEnd <+ sortItem)"}) {
    CHECK(library.strategy(strategy)(hoist::term::parse("sort(end)")).value_or({}) ==
          hoist::term::parse("end"));
  }
  REQUIRE(requested->requests.size() == 2);
  CHECK(hoist::test::contains(requested->requests.front(), "const Module module{match, call};"));
  for (const std::string& definitions : requested->requests)
    CHECK(hoist::test::contains(generated.out, definitions));
}

TEST_CASE("hoist generate refuses a name that is not C++") {
  const auto result = hoist::test::run_hoist({"generate", "lambda", "--name", "f(); int x"});
  CHECK(result.status == 2);
  CHECK(result.out.empty());
  CHECK(hoist::test::contains(result.err, "is no C++ name"));
}

TEST_CASE("native matching handles binders and guards as the interpreter does") {
  const hoist::test::TemporaryDirectory cache;
  const hoist::pack::Library library(hoist::builtin::registry(),
                                     {{hoist::pack::compile_natively({.cache_directory = cache.path()})}});
  const hoist::Term input = hoist::term::parse("map(fun y => y + 0, map(f, (fun v => v)(take(2 * 3, xs))))");
  CHECK(library.strategy("norm(beta <+ mapFusion <+ addZero <+ fold)")(input).value_or({}) ==
        hoist::term::parse("map(fun x => f(x), take(6, xs))"));
}

#ifdef NDEBUG
TEST_CASE("the default fuel lets the machine make more than a hundred million steps") {
  const hoist::test::TemporaryDirectory folder;
  const std::string pack =
      folder.write("count.hoist",
                   "rule leaf: walk(z, ?_side) => done\n"
                   "rule fork: walk(s(?n), ?_side) => both(walk(?n, left), walk(?n, right))\n"
                   "rule join: both(done, done) => done\n");
  std::string depth = "z";
  for (int level = 0; level < 26; ++level) depth.insert(0, "s(").append(")");
  const auto result = hoist::test::run_hoist(
      {"rewrite", "-p", pack, "-s", "innermost(rules)", "-e", "walk(" + depth + ", z)"});
  CHECK(result.out == "done\n");
}
#endif
