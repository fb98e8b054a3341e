#include "adapter_command.hpp"

#include <hoist/builtin.hpp>
#include <hoist/builtin/replay.hpp>
#include <hoist/graph/recorder.hpp>
#include <hoist/graph/rule.hpp>
#include <hoist/support/files.hpp>

#include "common/interrupt.hpp"
#include "common/run_flags.hpp"
#include "replay.hpp"

namespace hoist::cli {
namespace {

struct AdapterArguments {
  Adapter adapter;
  std::vector<std::string> packs;
  std::string strategy;
  std::string input;
  RunFlags run;
  ReplayRequest replay;
};

int rewrite_module(AdapterArguments& arguments) {
  const std::string help = "see 'hoist-" + arguments.adapter.name + " --help'";
  if (arguments.input.empty()) throw support::InputError({}, "INPUT is required", help);
  if (arguments.strategy.empty()) throw support::InputError({}, "--strategy is required", help);
  if (arguments.replay.step || !arguments.replay.why_not.empty())
    throw support::InputError({}, "--at and --why-not need --replay", help);
  pack::Library library(graph::registry(builtin::registry()));
  for (const std::string& pack : arguments.packs) library.load(pack);
  const graph::Pass pass(library, arguments.strategy);

  std::string bytes = support::read_bytes(arguments.input);
  std::string source = arguments.run.tracing() ? source_for_trace(arguments.input, bytes) : "";
  const std::unique_ptr<graph::Module> module = arguments.adapter.load(arguments.input, std::move(bytes));
  const RunOptions options = arguments.run.start<graph::Change>(
      arguments.run.tracing() ? builtin::record_options(library, arguments.strategy)
                              : trace::RecordOptions{});
  if (arguments.run.tracing()) {
    auto& recorder = static_cast<trace::Recorder<graph::Change>&>(*options.observers.front());
    recorder.set_source(arguments.adapter.name, std::move(source));
  }
  const RewriteResult<graph::Change> result = pass.run(module->ir(), options);
  if (!result) return report_failure(result);
  exit_on_interrupt();
  const std::string output = arguments.replay.output.empty() ? "-" : arguments.replay.output;
  support::write_file_whole(output, module->write(output));
  return exit_done;
}

}  // namespace

void add_adapter_command(Commands& commands, Adapter adapter) {
  Command& command = commands.add("hoist-" + adapter.name, adapter.summary, adapter.example);
  auto& arguments = command.state<AdapterArguments>();
  arguments.adapter = std::move(adapter);
  command
      .option("-p,--pack", arguments.packs,
              "A built-in pack or a .hoist file; with none, all the built-in packs")
      .value_name("PACK");
  command.option("-s,--strategy", arguments.strategy, "A strategy expression, such as greedy(rules)")
      .value_name("STRATEGY");
  command.positional("INPUT", arguments.input, "The module, or - for standard input");
  command
      .option("-o,--output", arguments.replay.output, "Where to write the result (default: standard output)")
      .value_name("F");
  arguments.run.add_to(command);
  command
      .option("--replay", arguments.replay.trace,
              "Run a trace again: write its module with -o, or else verify it")
      .value_name("TRACE");
  command.option("--at", arguments.replay.step, "With --replay: stop after step N").value_name("N");
  command.option("--why-not", arguments.replay.why_not, "With --replay: explain why a rule does not apply")
      .value_name("RULE");
  command.option("--places", arguments.replay.max_places, "How many places --why-not lists (default 5)")
      .value_name("N");
  command.run([&arguments] {
    if (arguments.replay.trace.empty()) return rewrite_module(arguments);
    if (!arguments.input.empty() || !arguments.strategy.empty() || !arguments.packs.empty() ||
        arguments.run.tracing())
      throw support::InputError(
          "--replay takes its input, packs and strategy from the trace, and writes no other");
    return replay(arguments.adapter, arguments.replay);
  });
}

}  // namespace hoist::cli
