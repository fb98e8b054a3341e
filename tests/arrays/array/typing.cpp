// What guards know of the types around them.
#include <doctest/doctest.h>

#include <cstdlib>
#include <new>

#include <hoist/builtin.hpp>
#include <hoist/pack/library.hpp>

#include "harness/harness.hpp"

// Checking a node allocates, so allocations count the type checker's work.
static thread_local std::size_t typing_allocations = 0;

[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++typing_allocations;
  return std::malloc(size);
}
[[gnu::noinline]] void* operator new(std::size_t size) {
  if (void* memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

namespace {

hoist::Strategy<hoist::Term> with_lengths(const std::string& strategy) {
  hoist::pack::Library library(hoist::builtin::registry());
  library.load_text("lengths", "rule measure: toMem(?xs) => take(?n, ?xs) where ?n = lengthOf(?xs)\n");
  return library.strategy(strategy);
}

}  // namespace

TEST_CASE("a guard knows the lengths that parameters, lets and calls give") {
  const std::pair<std::string, const char*> programs[] = {
      {"fun (a : [N][M]f32) => map(fun r => @(r), a)", "M"},
      {"fun (a : [N]f32) => let b = pad(1, 1, a) in @(b)", "N + 2"},
      {"fun (a : [N]f32) => let n = 4 in map(fun r => @(r), split(n, a))", "4"},
      {"fun (a : [N][3]f32) => reduce(fun s r => s + sum(@(r)), 0, a)", "3"},
      {"fun (a : [N]f32) => let f = fun r => @(r) in pair(f(a), f(a))", "N"},
      {"fun (a : [N]f32) => let f = fun r => @(r) in pair(f(a), f([1, 2]))", "length(r)"},
      {"let f = fun r => @(r) in pair(f([1, 2]), f(unknown))", "length(r)"},
      {"fun r => @(r)", "length(r)"},
  };
  const hoist::Strategy<hoist::Term> strategies[] = {with_lengths("tryAll(measure)"),
                                                     with_lengths("norm(measure)")};
  for (const auto& [program, length] : programs) {
    const auto with = [text = program](const std::string& call) {
      return hoist::term::parse(std::string(text).replace(text.find('@'), 2, call));
    };
    for (const auto& strategy : strategies) {
      CHECK(hoist::term::print(*strategy(with("toMem("))) ==
            hoist::term::print(with("take(" + std::string(length) + ", ")));
    }
  }
}

TEST_CASE("guards that ask for lengths cost work in proportion to the program") {
  const hoist::Strategy<hoist::Term> split =
      hoist::pack::Library(hoist::builtin::registry()).strategy("tryAll(splitJoin(4))");
  const auto work = [&](std::string program, const char* stage, int stages) {
    for (; stages > 0; --stages) program += stage;
    const hoist::Term input = hoist::term::parse(program + " a");
    const std::size_t before = typing_allocations;
    CHECK(split(input).changed());
    return typing_allocations - before;
  };
  for (const char* start : {"fun (a : [N]f32) => ", "fun (a : [64]f32) => ", ""}) {
    INFO(start);
    const char* stage = "let a = map(fun x => x + 1, a) in ";
    CHECK(work(start, stage, 200) < 5 * work(start, stage, 50));
    const auto nested = [&](int stages) {
      std::string maps = "a";
      for (; stages > 0; --stages) maps.insert(0, "map(fun x => x + 1, ").append(")");
      return work(start + ("let a = " + maps + " in"), "", 0);
    };
    CHECK(nested(200) < 5 * nested(50));
  }
}
