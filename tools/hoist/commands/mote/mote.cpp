#include <cstdio>

#include <hoist/mote/compiler.hpp>
#include <hoist/mote/tree.hpp>

#include "common/command.hpp"
#include "common/interrupt.hpp"
#include "common/progress.hpp"
#include "common/run_flags.hpp"

namespace hoist::cli {
namespace {

struct MoteArguments {
  std::string folder;
  std::string output;
  std::string map;
  std::optional<std::uint64_t> passes;
  std::optional<std::uint64_t> ram;
  bool report = false;
  bool no_main = false;
  bool no_share = false;
  bool no_fuse = false;
  RunFlags flags;
};

/// What follows the rewriting does not poll for Ctrl-C, and the trace is whole by then.
struct MoteTraceEnd final : Observer<mote::Tree> {
  void on_finish(const RewriteResult<mote::Tree>& result) override {
    if (result) exit_on_interrupt();
  }
};

int run_mote(MoteArguments& arguments) {
  if (arguments.no_main && arguments.passes)
    throw support::InputError("--passes sets what main does, so it cannot go with --no-main");
  mote::Options options{arguments.passes, !arguments.no_main, !arguments.no_share, !arguments.no_fuse};
  if (arguments.ram)
    options.ram = static_cast<std::int64_t>(std::min<std::uint64_t>(*arguments.ram, INT64_MAX));
  MoteTraceEnd trace_end;
  options.start_run = [&] {
    RunOptions run_options = arguments.flags.start<mote::Tree>();
    if (arguments.flags.tracing()) {
      run_options.observers.push_back(&trace_end);
    } else {
      exit_on_interrupt();
    }
    return run_options;
  };
  mote::Compilation result;
  try {
    const Progress progress(arguments.flags.shown("compiling the pipeline"));
    result = mote::compile(mote::folder(arguments.folder), options);
  } catch (const mote::Stopped& stopped) {
    return report_stop(stopped.stop);
  }
  for (const support::Diagnostic& warning : result.warnings) std::fputs(warning.render().c_str(), stderr);

  if (arguments.output.empty() && arguments.map.empty() && !arguments.report) arguments.output = "-";
  // The report and the map are written even if the program does not fit: that is when they help most.
  if (!arguments.map.empty()) write_output(arguments.map, draw_map(result.memory));
  if (arguments.report)
    std::fputs(report(result.memory).c_str(),
               arguments.output == "-" || arguments.map == "-" ? stderr : stdout);
  if (result.memory.outcome != loops::planner::Outcome::fits) {
    std::fflush(stdout);
    std::fputs(explain_overflow(result.memory, *options.ram).render().c_str(), stderr);
    return result.memory.outcome == loops::planner::Outcome::does_not_fit ? exit_failed : exit_limit;
  }
  if (!arguments.output.empty()) write_output(arguments.output, result.c_source);
  return exit_done;
}

}  // namespace

void add_mote_mote(Commands& commands) {
  Command& command = commands.add("mote", "Compile a MotePy pipeline to C that needs no heap",
                                  "hoist mote examples/mote/vibration -o vibration.c --report");
  auto& arguments = command.state<MoteArguments>();
  command.positional("DIR", arguments.folder, "The folder that holds pipeline.py").required();
  command
      .option("-o,--output", arguments.output,
              "The C file; by default standard output, unless --report or --map is given")
      .value_name("F.c");
  command.option("--passes", arguments.passes, "Run the pipeline N times, not for ever").value_name("N");
  command.flag("--no-main", arguments.no_main, "Write only setup() and loop()");
  command.flag("--report", arguments.report,
               "Print the arena's size with and without sharing, its lower bound, and each array");
  command.option("--map", arguments.map, "Draw the arrays over time").value_name("F.svg").output_file();
  command.option("--ram", arguments.ram, "Refuse a program whose arena needs more than N bytes")
      .value_name("N");
  command.flag("--no-share", arguments.no_share, "Give each array bytes of its own");
  command.flag("--no-fuse", arguments.no_fuse, "Store the result of every array operator");
  arguments.flags.add_to(command);
  command.run([&arguments] { return run_mote(arguments); });
}

}  // namespace hoist::cli
