#include "trace/shared/reading.hpp"

#include <iostream>

#include <hoist/support/diagnostic.hpp>
#include <hoist/trace/player.hpp>

#ifdef HOIST_HAS_BUILTIN
#include <hoist/builtin/term_codec.hpp>
#include <hoist/term/printer.hpp>
#endif

namespace hoist::cli {

void warn_about_trace(const std::string& warning) {
  if (warning.empty()) return;
  std::cerr << support::Diagnostic{.severity = support::Severity::warning, .message = warning}.render();
}

trace::Trace open_trace(const std::string& path) {
  trace::Trace opened = trace::read(path);
  warn_about_trace(opened.warning);
  return opened;
}

trace::NodeId program_after(trace::Trace& trace, std::optional<std::size_t> step) {
  trace::Player player(trace);
  player.go_to(step ? trace.after_step(*step) : trace.last);
  return player.program();
}

std::string program_text(const trace::Trace& trace, trace::NodeId program) {
#ifdef HOIST_HAS_BUILTIN
  if (trace.header.codec == trace::Codec<Term>::name) {
    return term::print(trace::Decoder<Term>(trace.nodes).decode(program)) + '\n';
  }
#endif
  return trace.nodes.print(program) + '\n';
}

}  // namespace hoist::cli
