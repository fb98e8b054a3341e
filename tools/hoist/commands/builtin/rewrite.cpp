#include <hoist/builtin/replay.hpp>
#include <hoist/pack/plan.hpp>
#include <hoist/support/diagnostic.hpp>

#include "commands/builtin/support/each_line.hpp"
#include "commands/builtin/support/run_stats.hpp"
#include "common/interrupt.hpp"
#include "common/memory_watch.hpp"
#include "common/native_compiler.hpp"
#include "common/pack_flags.hpp"
#include "common/run_flags.hpp"
#include "common/run_progress.hpp"

namespace hoist::cli {
namespace {

struct RewriteArguments {
  PackFlags packs;
  InputFlags input;
  RunFlags run;
  std::optional<std::size_t> memory;
  bool native = false;
  bool each = false;
  bool stats = false;
  egraph::Log saturations;
};

/// With a null term, whether it does on every one.
bool runs_on_machine(const pack::Library& library, const std::string& expression, const Term& term = {}) {
  if (pack::innermost_rules(*library.plan(expression)) == nullptr) return false;
  const pack::RuleSet rules = library.rule_sets(expression).front();
  return term ? rules.suits_machine_on(term) : rules.suits_machine();
}

int run_rewrite(RewriteArguments& arguments) {
  pack::LibraryOptions options;
  if (arguments.native) options.rules.native = std::make_shared<NativeCompiler>();
  const pack::Library library = arguments.packs.load(options);
  const std::string& expression = arguments.packs.strategy;
  const Strategy<Term> strategy = library.strategy(expression);
  if (!arguments.run.tracing() && runs_on_machine(library, expression)) arguments.run.expect_cheap_steps();

  if (arguments.each) {
    if (arguments.run.tracing()) {
      throw support::InputError({}, "a trace holds one run, and --each makes many",
                                "trace one term, with -e");
    }
    const support::SourcePtr lines = arguments.input.source();
    MemoryWatch memory(arguments.memory);
    return rewrite_each_line(strategy, *lines, arguments.run, memory);
  }

  const Term input = arguments.input.read();
  if (!arguments.run.tracing() && runs_on_machine(library, expression, input))
    arguments.run.expect_cheap_steps();
  const MemoryWatch memory(arguments.memory);
  const RunOptions run_options = arguments.run.start<Term>(
      arguments.run.tracing() ? builtin::record_options(library, expression) : trace::RecordOptions{});
  const RewriteResult<Term> result = [&] {
    const Progress progress = run_progress(arguments.run.shown("rewriting"), run_options);
    return memory.run(strategy, input, run_options);
  }();
  // A failure and an error say for themselves what went wrong.
  if (result || (result.stopped() && result.stop().reason != StopReason::error))
    warn_of_growth(arguments.saturations);
  if (result.stopped()) return report_stop(result.stop());
  if (!result) return report_failure(result, library, expression, input, arguments.run.limits());
  exit_on_interrupt();
  print_result(*result);
  return exit_done;
}

}  // namespace

void add_builtin_rewrite(Commands& commands) {
  Command& command =
      commands.add("rewrite", "Apply a strategy to a term, and print the result",
                   "hoist rewrite -s 'topdown(mapFusion)' -e 'map(g, map(f, xs))' --trace t.jsonl");
  auto& arguments = command.state<RewriteArguments>();
  arguments.packs.add_to(command).required();
  arguments.input.add_to(command);
  arguments.run.add_to(command);
  command
      .option("--memory", arguments.memory,
              "Stop when this much memory is in use (default 4096, or half of all)")
      .value_name("MIB");
  command.flag("--each", arguments.each, "Take a term on each line, and print a line for each");
  command.flag("--native", arguments.native,
               "Compile the rules with the system's C++ compiler, and cache them");
  command.flag("--stats", arguments.stats,
               "End with a line of JSON about the last saturation, on standard error");
  command.run([&arguments] {
    arguments.run.add_state(arguments.saturations);
    const int status = run_rewrite(arguments);
    if (arguments.stats) print_stats(arguments.saturations);
    return status;
  });
}

}  // namespace hoist::cli
