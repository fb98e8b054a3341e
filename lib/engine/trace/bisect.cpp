#include <hoist/trace/bisect.hpp>

#include <hoist/trace/player.hpp>

namespace hoist::trace {

Bisection bisect(Trace& trace, const std::function<bool(NodeId, std::size_t)>& passes) {
  Player player(trace);
  Bisection found;
  const auto passes_after = [&](std::size_t step) {
    player.go_to(trace.after_step(step));
    ++found.runs;
    return passes(player.program(), step);
  };

  std::size_t good = 0;
  std::size_t bad = trace.steps.size();
  if (!passes_after(good)) {
    bad = 0;
  } else if (bad == 0 || passes_after(bad)) {
    return found;
  }
  while (bad - good > 1) {
    const std::size_t middle = good + (bad - good) / 2;
    (passes_after(middle) ? good : bad) = middle;
  }
  found.step = bad;
  return found;
}

}  // namespace hoist::trace
