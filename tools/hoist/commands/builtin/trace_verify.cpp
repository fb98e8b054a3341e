#include <iostream>

#include <hoist/builtin.hpp>
#include <hoist/builtin/replay.hpp>

#include "commands/trace/shared/graph_traces.hpp"
#include "commands/trace/shared/reading.hpp"
#include "common/command.hpp"
#include "common/progress.hpp"

namespace hoist::cli {

void add_builtin_trace_verify(Commands& commands) {
  struct Options {
    std::string file;
    std::uint64_t fuel = 100'000'000;
  };
  Command& command = commands.add("trace verify", "Replay a trace, and check each step against its rule",
                                  "hoist trace verify t.jsonl");
  auto& options = command.state<Options>();
  command.positional("FILE", options.file, "The trace").required();
  command.option("--fuel", options.fuel, "Fuel for each step's conditions (default 100000000)")
      .value_name("N");
  command.run([&options] {
    trace::Trace trace = open_trace(options.file);
    if (is_from_adapter(trace)) return replay_by_adapter(trace, {});
    const bool has_rules = builtin::has_terms(trace.header);
    const trace::Verdict verdict = with_progress("verifying the steps", [&] {
      return has_rules ? builtin::verify(trace, builtin::carried_packs(trace.header, builtin::registry()),
                                         {.fuel = options.fuel})
                       : trace::verify(trace);
    });
    if (!verdict) {
      std::cerr << verdict.problem << '\n';
      return exit_failed;
    }
    if (!has_rules && trace.input) {
      warn_about_trace("the rules were not run: they are C++ rules over another type than terms");
    }
    if (verdict.without_rule > 0) {
      warn_about_trace("the rules of " + std::to_string(verdict.without_rule) +
                       " of the steps were not run: they are in no pack");
    }
    std::cout << trace.steps.size() << (trace.steps.size() == 1 ? " step " : " steps ")
              << (has_rules && verdict.without_rule == 0 ? "verified\n" : "replayed\n");
    return exit_done;
  });
}

}  // namespace hoist::cli
