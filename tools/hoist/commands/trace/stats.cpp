#include <iostream>

#include <hoist/trace/stats.hpp>

#include "commands/trace/shared/reading.hpp"
#include "common/command.hpp"

namespace hoist::cli {

void add_trace_stats(Commands& commands) {
  struct Options {
    std::string file;
    bool json = false;
  };
  commands.add("trace", "Look into a run that was recorded with --trace", "hoist trace show t.jsonl");
  Command& command = commands.add("trace stats", "Count each rule's tries and steps, and the program's size",
                                  "hoist trace stats t.jsonl --json");
  auto& options = command.state<Options>();
  command.positional("FILE", options.file, "The trace").required();
  command.flag("--json", options.json, "Print one JSON object");
  command.run([&options] {
    const trace::Stats stats = count_trace(options.file);
    std::cout << (options.json ? stats.to_json() + '\n' : stats.to_text());
    return exit_done;
  });
}

}  // namespace hoist::cli
