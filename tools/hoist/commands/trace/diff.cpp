#include <iostream>

#include <hoist/trace/diff.hpp>

#include "commands/trace/shared/reading.hpp"
#include "common/command.hpp"
#include "common/progress.hpp"

namespace hoist::cli {

void add_trace_diff(Commands& commands) {
  struct Options {
    std::string left;
    std::string right;
  };
  Command& command = commands.add("trace diff", "Find where two runs part and how their results differ",
                                  "hoist trace diff old.jsonl new.jsonl");
  auto& options = command.state<Options>();
  command.positional("A", options.left, "One trace").required();
  command.positional("B", options.right, "The other").required();
  command.run([&options] {
    trace::Trace left = open_trace(options.left);
    trace::Trace right = open_trace(options.right);
    const trace::Difference difference =
        with_progress("comparing the runs", [&] { return trace::diff(left, right); });
    std::cout << trace::to_text(difference, left, right);
    return difference.same() ? exit_done : exit_failed;
  });
}

}  // namespace hoist::cli
