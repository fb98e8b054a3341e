#include <hoist/trace/export.hpp>

#include "commands/trace/shared/reading.hpp"
#include "common/command.hpp"
#include "common/interrupt.hpp"
#include "common/progress.hpp"

namespace hoist::cli {

void add_trace_view(Commands& commands) {
  struct Options {
    std::string file;
    std::string output;
  };
  Command& command = commands.add("trace view", "Write a page that steps through the run, offline",
                                  "hoist trace view t.jsonl -o page.html");
  auto& options = command.state<Options>();
  command.positional("FILE", options.file, "The trace").required();
  command.option("-o,--output", options.output, "The page to write").value_name("F").required();
  command.run([&options] {
    trace::Trace trace = open_trace(options.file);
    write_output(options.output, with_progress("making the page", [&] { return trace::to_page(trace); }));
    return exit_done;
  });
}

}  // namespace hoist::cli
