#include <algorithm>

#include <hoist/builtin.hpp>
#include <hoist/support/system.hpp>

#include "commands/builtin/support/pack_report.hpp"
#include "common/command.hpp"
#include "common/interrupt.hpp"
#include "common/progress.hpp"
#include "common/run_flags.hpp"
#include "prover/prover.hpp"

namespace hoist::cli {
namespace {

struct CheckArguments {
  std::vector<std::string> packs;
  pack::CheckOptions options;
  pack::SoundOptions sampling;
  pack::ProveOptions proving;
  pack::TerminationOptions ordering;
  /// 0 leaves each check its default.
  double seconds = 0;
  Prover prover = {};
  bool sound = false;
  bool prove = false;
  bool terminates = false;
  bool no_cache = false;
  bool strict = false;
  bool json = false;
};

PackReport check_pack(const std::string& name, const CheckArguments& arguments, std::size_t packs_done) {
  PackReport report{name};
  Progress progress("testing and linting", "packs done",
                    arguments.packs.size() > 1 ? arguments.packs.size() : 0);
  progress.reach(packs_done);
  try {
    pack::Library library(builtin::registry());
    const pack::Pack& checked = library.load(name);
    report.check = pack::check(library, checked, arguments.options);
    progress.now("trying the rules on random inputs");
    if (arguments.sound && !cancel_flag())
      report.add(pack::check_soundness(library, checked, arguments.sampling));
    if (arguments.prove && !cancel_flag()) {
      progress.now("proving the rules");
      report.add(arguments.prover.prove(library, checked, arguments.proving));
    }
    if (arguments.terminates && !cancel_flag()) {
      progress.now("ordering the rules");
      report.add(arguments.prover.check_termination(library, checked, arguments.ordering), checked);
    }
    pack::remove_allowed(checked, arguments.options, report.check.findings);
    report.loaded = true;
  } catch (const support::InputError& error) {
    for (const support::Diagnostic& diagnostic : error.diagnostics())
      report.check.findings.push_back({"bad-input", diagnostic});
  }
  return report;
}

int run_check(CheckArguments& arguments) {
  if (!(arguments.seconds >= 0)) throw support::InputError("--seconds takes a positive number");
  if (arguments.prove || arguments.terminates) arguments.prover = prover();
  arguments.options.cancel = arguments.sampling.cancel = &cancel_flag();
  arguments.ordering.cancel = &cancel_flag();
  arguments.proving.sampling = arguments.sampling;
  if (arguments.seconds > 0) arguments.proving.seconds = arguments.ordering.seconds = arguments.seconds;
  const std::string cache = arguments.no_cache ? "" : support::user_folder("XDG_CACHE_HOME", ".cache");
  if (!cache.empty()) arguments.proving.cache_folder = cache + "/proofs";
  std::vector<PackReport> reports;
  int status = exit_done;
  for (const std::string& name : arguments.packs) {
    const PackReport& report = reports.emplace_back(check_pack(name, arguments, reports.size()));
    if (cancel_flag()) return report_stop({StopReason::cancelled});
    if (!arguments.json) print_report(report);
    const bool fails = report.count(support::Severity::error) > 0 ||
                       (arguments.strict && report.count(support::Severity::warning) > 0);
    status = std::max(status, !report.loaded ? exit_bad_input : fails ? exit_failed : exit_done);
  }
  exit_on_interrupt();
  if (arguments.json) print_reports_as_json(reports);
  return status;
}

}  // namespace

void add_builtin_check(Commands& commands) {
  Command& command =
      commands.add("check", "Run the tests of packs, and lint them", "hoist check my.hoist --sound");
  auto& arguments = command.state<CheckArguments>();
  command.positional("PACK", arguments.packs, "Built-in packs or .hoist files").required();
  command.flag("--sound", arguments.sound, "Also evaluate both sides of each rule on random inputs");
  command.option("--seed", arguments.sampling.seed, "The seed of those inputs (default 1)").value_name("N");
  command.option("--trials", arguments.sampling.trials, "How many for each rule (default 400)")
      .value_name("N");
  command.flag("--prove", arguments.prove, "Also prove each rule, and each clause of an analysis, with Z3");
  command.flag("--terminates", arguments.terminates, "Also decide whether the rules end on every term");
  command
      .option("--seconds", arguments.seconds,
              "The limit of each proof (default 10), and of --terminates (0.9)")
      .value_name("S");
  command.flag("--fast-path", arguments.options.fast_path, "Also say which rules are not compiled, and why");
  command.flag("--no-cache", arguments.no_cache, "Neither read nor keep the verdicts of --prove");
  command.option("--fuel", arguments.options.fuel, "The fuel of each test (default 1000000)").value_name("N");
  command.option("--allow", arguments.options.allowed, "Silence the warnings of this code")
      .value_name("CODE");
  command.flag("--strict", arguments.strict, "Exit with 1 for a warning too");
  command.flag("--json", arguments.json, "Print the findings as JSON, for editors");
  command.run([&arguments] { return run_check(arguments); });
}

}  // namespace hoist::cli
