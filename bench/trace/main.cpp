// bench_trace_hook STRATEGY: the median, over pairs of runs, of the time with the hook over that without.
// bench_trace_hook STRATEGY hooked|unhooked ROUNDS: runs one side, for counting its instructions.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string_view>
#include <vector>

/// Rewrites its tree once. If asked, it returns the size of the result.
using Workload = std::function<std::size_t(bool)>;

namespace hoist {
Workload workload(std::string_view name);
}
namespace unhooked {
Workload workload(std::string_view name);
}

namespace {

double seconds_of(const Workload& workload) {
  const auto start = std::chrono::steady_clock::now();
  workload(false);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

int main(int count, char** arguments) {
  const std::string_view name = count > 1 ? arguments[1] : "";
  const Workload with = hoist::workload(name);
  const Workload without = unhooked::workload(name);
  if (!with) {
    std::fputs("usage: bench_trace_hook allbu|innermost|norm [hooked|unhooked ROUNDS]\n", stderr);
    return 2;
  }
  if (with(true) != without(true)) return 1;
  if (count == 4) {
    const Workload& side = std::string_view(arguments[2]) == "hooked" ? with : without;
    for (int round = std::atoi(arguments[3]); round > 0; --round) side(false);
    return 0;
  }
  std::vector<double> ratios(2001);
  for (double& ratio : ratios) {
    const double first = seconds_of(with);
    const double second = seconds_of(without);
    ratio = first / second;
  }
  std::sort(ratios.begin(), ratios.end());
  std::printf("%.4f\n", ratios[ratios.size() / 2]);
}
