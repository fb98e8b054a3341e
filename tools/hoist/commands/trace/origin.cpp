#include <iostream>

#include <hoist/trace/origin.hpp>

#include "commands/trace/shared/reading.hpp"
#include "common/command.hpp"
#include "common/progress.hpp"

namespace hoist::cli {

void add_trace_origin(Commands& commands) {
  struct Options {
    std::string file;
    std::string path;
    std::optional<std::size_t> at;
    std::size_t max_nodes = 60;
  };
  Command& command = commands.add("trace origin", "List the steps that made a subterm, back to the input",
                                  "hoist trace origin t.jsonl 0.1");
  auto& options = command.state<Options>();
  command.positional("FILE", options.file, "The trace").required();
  command.positional("PATH", options.path, "The subterm of the result: root, or child numbers such as 1.0")
      .required();
  command.option("--at", options.at, "Start from the program after step N").value_name("N");
  command.option("--nodes", options.max_nodes, "Abridge subterms of more nodes (default 60)").value_name("N");
  command.run([&options] {
    const std::vector<std::uint32_t> path = parse_path(options.path, "PATH");
    trace::Trace trace = open_trace(options.file);
    const trace::Moment moment = options.at ? trace.after_step(*options.at) : trace.last;
    std::cout << with_progress("following the subterm", [&] {
      return trace::describe_origin(trace, moment, path, options.max_nodes);
    });
    return exit_done;
  });
}

}  // namespace hoist::cli
