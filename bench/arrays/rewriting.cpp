// How long each schedule takes to rewrite, and then to become C. Prints CSV.

#include <chrono>
#include <cstdio>
#include <string>

#include <hoist/builtin.hpp>
#include <hoist/lower/generate.hpp>
#include <hoist/pack/library.hpp>

namespace {

using Clock = std::chrono::steady_clock;

double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

bool time_schedule(const std::string& program, const std::string& schedule) {
  const hoist::Term input =
      hoist::term::parse(hoist::support::read_source(HOIST_ARRAY_EXAMPLES "/" + program + ".term"));
  Clock::time_point start = Clock::now();
  const hoist::pack::Library library(hoist::builtin::registry());
  const hoist::Strategy<hoist::Term> strategy = library.strategy(schedule + " ; lowerToC");
  const double loading = milliseconds_since(start);

  start = Clock::now();
  const hoist::RewriteResult<hoist::Term> result = strategy(input);
  const double rewriting = milliseconds_since(start);
  if (!result) return false;

  start = Clock::now();
  const std::string code = hoist::lower::generate_c(*result, "kernel");
  std::printf("%s,%s,%.1f,%.1f,%.1f\n", program.c_str(), schedule.c_str(), loading, rewriting,
              milliseconds_since(start));
  return !code.empty();
}

}  // namespace

int main() {
  std::puts("program,schedule,loading the packs (ms),rewriting (ms),generating C (ms)");
  bool all_apply = time_schedule("sobel", "separable") && time_schedule("binomial", "separable");
  for (const char* schedule : {"baseline", "blocking", "vectorized", "loopPermutation", "arrayPacking",
                               "cacheBlocks", "parallel", "gemm"}) {
    all_apply = time_schedule("matmul", schedule) && all_apply;
  }
  return all_apply ? 0 : 1;
}
