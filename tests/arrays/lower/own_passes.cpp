// The placement of work and the passes over the loops, as packs that a user can replace; and the workspace.

#include <hoist/support/process.hpp>

#include "programs.hpp"

namespace own_passes_test {
namespace {

using namespace programs;
using hoist::term::parse;
using hoist::test::contains;
using hoist::test::run_hoist;

const std::string centred = "fun (xs : [N]f32) => map(fun x => let t = sum(map(exp, xs)) in x / t + t, xs)";

std::string placed_by(const std::string& strategy) {
  const auto result = run_hoist({"compile", "--placement", strategy, "-e", centred});
  return result.succeeded() ? result.out : result.err;
}

}  // namespace

TEST_CASE("own passes: nothing is shared, hoisted or updated in place unless a rule says so") {
  const std::string plain = placed_by("id");
  CHECK(count_of(plain, "\n      float next") == 2);
  CHECK(count_of(placed_by("allbu(try(shareSubterm))"), "\n      float next = s") == 1);
  CHECK(count_of(placed_by("allbu(try(hoistInvariant))"), "\n    float next = s") == 1);
  CHECK(count_of(placed_by("allbu(try(accumulateInPlace))"), " += expf(") == 2);
  CHECK(placed_by("placeWork") == run_hoist({"compile", "-e", centred}).out);
}

TEST_CASE("own passes: a call of a function leaves its loop, unless an empty loop would spare it a fault") {
  const std::string start = "fun (xs : [N]f32) (y : f32) => map(fun x => x * sqrt(";
  CHECK(contains(c_text("id", start + "sum(xs) / N + y), xs)"), "\n  const float t = sqrtf("));
  CHECK(contains(c_text("id", start + "get(0, xs)), xs)"), "xs[i] * sqrtf("));
  CHECK(contains(c_text("id", start + "100 / N), xs)"), "xs[i] * sqrtf("));
}

TEST_CASE("own passes: each decision is a step of a trace, which replays") {
  const hoist::test::TemporaryDirectory folder;
  REQUIRE(run_hoist({"compile", "--trace-placement", folder.file("t.jsonl"), "-e", centred}).succeeded());
  const std::string stats = run_hoist({"trace", "stats", folder.file("t.jsonl")}).out;
  for (const char* rule : {"shareSubterm", "hoistInvariant", "accumulateInPlace"})
    CHECK(contains(stats, rule));
  CHECK(run_hoist({"trace", "verify", folder.file("t.jsonl")}).succeeded());
}

TEST_CASE("own passes: a placement cannot change the result") {
  const hoist::test::TemporaryDirectory folder;
  const std::string pack =
      folder.write("p.hoist", "rule wrong: exp(?x) => ?x\nrule rash: ?r @ reduceSeq(?...) => inPlace(?r)\n");
  const auto error_of = [&](const char* strategy) {
    const auto result =
        run_hoist({"compile", "-p", pack, "--placement", strategy, "-e",
                   "fun (xs : [N]f32) => reduce(fun s x => pair(snd(s), fst(s) + exp(x)), pair(0, 1), xs)"});
    CHECK(result.status == 2);
    return result.err;
  };
  CHECK(contains(error_of("topdown(wrong)"), "may only wrap"));
  CHECK(contains(error_of("topdown(rash)"), "not 'overwritable'"));
  CHECK(contains(error_of("fail"), "did not succeed"));
}

TEST_CASE("own passes: a pack's patterns rewrite loops, beside the built-in passes") {
  const hoist::test::TemporaryDirectory folder;
  const std::string pack = folder.write("p.hoist", R"(import loops
rule halve: ?x / 2.0 => ?x * 0.5
rule shift: div{type: u8}(?x, 4) => shiftRight(?x, 2)
rule writeOut: for{schedule: sequential}(?i, 0, ?n:int, 1, ?body) => for{schedule: unrolled}(?i, 0, ?n, 1, ?body)
strategy mine = allbu(try(halve <+ shift <+ writeOut)) ; optimizeLoops
)");
  const std::string program = "fun (xs : [2]u8) => map(fun x => f32(x / 4) / 2.0, xs)";
  CHECK(contains(run_hoist({"compile", "-p", pack, "--passes", "mine", "-e", program}).out,
                 "out[1] = (float)(uint8_t)(xs[1] >> (uint8_t)2) * 0.5f;"));
  CHECK(run_hoist({"run", "-p", pack, "--passes", "mine", "-e", program, "-i", "-"}, "13,255\n").out ==
        "1.5\n31.5\n");
  CHECK(contains(run_hoist({"compile", "--passes", "fail", "-e", program}).err,
                 "the passes over the loops failed"));
  CHECK(
      contains(run_hoist({"compile", "--passes", "unfoldDerived", "-e", program}).err, "cannot be applied"));
  CHECK(contains(run_hoist({"rewrite", "-s", "unrollLoop", "-e", "x"}).err, "rewrites loops, not terms"));
}

TEST_CASE("own passes: a function that is given a workspace allocates nothing") {
  hoist::lower::Function function = lowered("id", parse("fun (xs : [N]f32) => let ys = toMem(map(neg, xs)) in"
                                                        " mapPar(fun x => sum(toMem(map(mul(x), ys))), xs)"));
  function.takes_workspace = true;
  const hoist::test::TemporaryDirectory folder;
  const std::string source = folder.write("main.c", R"(#include <stdlib.h>
static int allocations;
#define aligned_alloc(alignment, bytes) (__sync_fetch_and_add(&allocations, 1), aligned_alloc(alignment, bytes))
)" + hoist::lower::generate_c(function) + R"(
static void report(const float* out) { printf("%g %d;", out[0] + out[99], allocations); allocations = 0; }
int main(void) {
  float xs[100], out[100];
  for (int i = 0; i < 100; i++) xs[i] = 1;
  omp_set_num_threads(3);
  const long bytes = kernel_workspace_bytes(100);
  char* workspace = malloc(bytes + 1);
  kernel_in(workspace + 1, bytes, out, 100, xs), report(out);
  kernel(out, 100, xs), report(out);
  omp_set_num_threads(5);
  kernel_in(workspace + 1, bytes, out, 100, xs), report(out);
  free(workspace);
})");
  const auto built = hoist::support::run_process({"cc", "-fopenmp", "-fsanitize=address,undefined", "-Wall",
                                                  "-Wextra", "-Werror", source, "-o", folder.file("main")});
  REQUIRE_MESSAGE(built.succeeded(), built.err);
  const auto ran = hoist::support::run_process({folder.file("main")});
  CHECK_MESSAGE(ran.succeeded(), ran.err);
  CHECK(ran.out == "-200 0;-200 4;-200 2;");
}

}  // namespace own_passes_test
