// Any bytes are refused with a diagnostic, or give a trace that every reader can work on.
#include <cstdint>
#include <cstdlib>
#include <sstream>

#include <hoist/trace.hpp>

#ifdef HOIST_HAS_BUILTIN
#include <hoist/builtin.hpp>
#include <hoist/builtin/replay.hpp>
#endif

namespace {

template <class Action>
void unless_refused(const Action& action) {
  try {
    action();
  } catch (const hoist::support::InputError&) {
    return;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace hoist::trace;
  const std::string text(data, data + size);
  unless_refused([&] {
    std::istringstream stream(text);
    const Stats stats = read_stats(stream, "input");
    if (stats.to_json().empty() || stats.to_text().empty()) std::abort();
  });
  unless_refused([&] {
    std::istringstream stream(text);
    Trace trace = read(stream, "input");
    static_cast<void>(to_chrome_json(trace));
    const bool sound = static_cast<bool>(verify(trace));
    if (!trace.input) return;
    static_cast<void>(to_graphviz(trace.nodes, *trace.input));
    try {
      std::ostringstream out;
      show(out, trace, {.all = true});
      static_cast<void>(to_page(trace));
      static_cast<void>(origin(trace, trace.last, {}));
      if (!diff(trace, trace).same()) std::abort();
    } catch (const hoist::support::InputError&) {
      if (sound) std::abort();
    }
#ifdef HOIST_HAS_BUILTIN
    static const hoist::pack::Library library(hoist::builtin::registry());
    static_cast<void>(hoist::builtin::verify(trace, library, {.fuel = 1000}));
#endif
  });
  return 0;
}
