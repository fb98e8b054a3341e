#include <iostream>

#include <hoist/builtin.hpp>
#include <hoist/builtin/replay.hpp>

#include "commands/trace/shared/graph_traces.hpp"
#include "commands/trace/shared/reading.hpp"
#include "common/command.hpp"
#include "common/progress.hpp"

namespace hoist::cli {

void add_builtin_trace_why_not(Commands& commands) {
  struct Options {
    std::string file;
    std::string rule;
    builtin::WhyNotOptions why_not{.run = {.fuel = 100'000'000}};
  };
  Command& command = commands.add("trace why-not", "Explain why a rule did not fire",
                                  "hoist trace why-not t.jsonl mapFusion");
  auto& options = command.state<Options>();
  command.positional("FILE", options.file, "The trace").required();
  command.positional("RULE", options.rule, "A rule, a function, or a strategy for all of its rules")
      .required();
  command.option("--at", options.why_not.step, "Look at the program after step N").value_name("N");
  command.option("--places", options.why_not.max_places, "How many places to list (default 5)")
      .value_name("N");
  command.option("--fuel", options.why_not.run.fuel, "Fuel for the rule's conditions (default 100000000)")
      .value_name("N");
  command.run([&options] {
    trace::Trace trace = open_trace(options.file);
    if (is_from_adapter(trace)) {
      std::vector<std::string> words{"--why-not=" + options.rule,
                                     "--places=" + std::to_string(options.why_not.max_places)};
      if (options.why_not.step) words.push_back("--at=" + std::to_string(*options.why_not.step));
      return replay_by_adapter(trace, words);
    }
    if (trace.input && !builtin::has_terms(trace.header)) {
      throw support::InputError(
          "why-not needs rules from packs, but this trace's are C++ rules over another type; "
          "if it was rewritten by pack::embed, record it with a trace::MappedCodec");
    }
    const pack::Library library = builtin::carried_packs(trace.header, builtin::registry());
    std::cout << with_progress(
        "trying the rule", [&] { return builtin::why_not(trace, library, options.rule, options.why_not); });
    return exit_done;
  });
}

}  // namespace hoist::cli
