#include <hoist/support/diagnostic.hpp>
#include <hoist/trace/export.hpp>

#ifdef HOIST_HAS_BUILTIN
#include <hoist/builtin.hpp>
#include <hoist/builtin/replay.hpp>
#endif

#include "commands/trace/shared/reading.hpp"
#include "common/command.hpp"
#include "common/interrupt.hpp"
#include "common/progress.hpp"

namespace hoist::cli {
namespace {

trace::PageNotes notes_for_page([[maybe_unused]] trace::Trace& trace,
                                const std::vector<std::string>& questions) {
#ifdef HOIST_HAS_BUILTIN
  if (builtin::has_terms(trace.header)) {
    try {
      const RunOptions limits{.fuel = 100'000'000};
      const pack::Library library = builtin::carried_packs(trace.header, builtin::registry());
      trace::PageNotes notes = builtin::page_notes(trace, library, limits);
      for (const std::string& rule : questions)
        notes.answers[rule] = builtin::why_not(trace, library, rule, {.run = limits});
      return notes;
    } catch (const support::InputError& error) {
      if (!questions.empty()) throw;
      warn_about_trace("the page will lack the rules' text: " + error.diagnostics().front().message);
    }
  }
#endif
  if (!questions.empty())
    throw support::InputError(
        "--why-not needs rules from packs, but this trace's are C++ rules over another type");
  return {};
}

}  // namespace

void add_trace_view(Commands& commands) {
  struct Options {
    std::string file;
    std::string output;
    std::vector<std::string> questions;
  };
  Command& command = commands.add("trace view", "Write a page that steps through the run, offline",
                                  "hoist trace view t.jsonl -o page.html");
  auto& options = command.state<Options>();
  command.positional("FILE", options.file, "The trace").required();
  command.option("-o,--output", options.output, "The page to write").value_name("F").required();
  command
      .option("--why-not", options.questions, "Say in the page why this rule did not fire; may be repeated")
      .value_name("RULE");
  command.run([&options] {
    trace::Trace trace = open_trace(options.file);
    write_output(options.output, with_progress("making the page", [&] {
                   return trace::to_page(trace, notes_for_page(trace, options.questions));
                 }));
    return exit_done;
  });
}

}  // namespace hoist::cli
