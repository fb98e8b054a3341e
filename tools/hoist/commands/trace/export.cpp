#include <hoist/support/diagnostic.hpp>
#include <hoist/trace/export.hpp>

#include "commands/trace/shared/reading.hpp"
#include "common/command.hpp"
#include "common/interrupt.hpp"
#include "common/progress.hpp"

namespace hoist::cli {

void add_trace_export(Commands& commands) {
  struct Options {
    std::string file;
    std::string format;
    std::optional<std::size_t> at;
    std::string output = "-";
  };
  Command& command = commands.add("trace export", "Write the run for Perfetto, or a program for Graphviz",
                                  "hoist trace export t.jsonl --format dot --at 0 | dot -Tsvg > input.svg");
  auto& options = command.state<Options>();
  command.positional("FILE", options.file, "The trace").required();
  command.option("--format", options.format, "Chrome's trace-event JSON, or a graph of one program")
      .one_of({"chrome", "dot"})
      .required();
  command.option("--at", options.at, "For dot: the program after step N (default: the last)").value_name("N");
  command.option("-o,--output", options.output, "Where to write (default: standard output)").value_name("F");
  command.run([&options] {
    if (options.at && options.format != "dot") throw support::InputError("--at needs --format dot");
    trace::Trace trace = open_trace(options.file);
    write_output(options.output, with_progress("converting the trace", [&] {
                   return options.format == "dot"
                              ? trace::to_graphviz(trace.nodes, program_after(trace, options.at))
                              : trace::to_chrome_json(trace);
                 }));
    return exit_done;
  });
}

}  // namespace hoist::cli
