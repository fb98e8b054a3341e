#include "common/pack_flags.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <sstream>
#include <utility>

#include <hoist/builtin.hpp>
#include <hoist/lint/explain.hpp>
#include <hoist/support/diagnostic.hpp>
#include <hoist/term/printer.hpp>

#include "common/progress.hpp"
#include "common/run_flags.hpp"

namespace hoist::cli {

Parameter& PackFlags::add_to(Command& command) {
  command.option("-p,--pack", packs, "A built-in pack or a .hoist file; with none, all the built-in packs")
      .value_name("PACK");
  return command.option("-s,--strategy", strategy, "A strategy expression").value_name("STRATEGY");
}

pack::Library PackFlags::load(pack::LibraryOptions options) const {
  pack::Library library(builtin::registry(), std::move(options));
  std::vector<support::Diagnostic> errors;
  for (const std::string& name : packs) {
    try {
      library.load(name);
    } catch (const support::InputError& error) {
      errors.insert(errors.end(), error.diagnostics().begin(), error.diagnostics().end());
    }
  }
  if (!errors.empty()) throw support::InputError(std::move(errors));
  return library;
}

void InputFlags::add_to(Command& command) {
  command.positional("INPUT", file_, "A file that holds the term, or - for standard input");
  command.option("-e,--expression", text_, "The term itself, in place of INPUT").value_name("TERM");
}

support::SourcePtr InputFlags::source() const {
  if (file_ && text_) throw support::InputError("give either INPUT or -e TERM, not both");
  if (text_) return support::decode_source("<term>", *text_);
  if (file_) return support::read_source(*file_);
  throw support::InputError({}, "there is no input", "name a file, or - for standard input, or give -e TERM");
}

Term InputFlags::read(term::SourceMap* places) const {
  const support::SourcePtr text = source();  // which the user may be typing
  return with_progress("reading the term", [&] { return term::parse(text, {.places = places}); });
}

void print_result(const Term& term) {
  term::PrintOptions options;
  if (isatty(STDOUT_FILENO) != 0) {
    winsize window{};
    options.width = ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 ? window.ws_col : 100;
  }
  std::cout << with_progress("printing the term", [&] { return term::print(term, options); }) << '\n';
}

int report_failure(const RewriteResult<Term>& result, const pack::Library& library,
                   const std::string& strategy, const Term& input, const RunOptions& limits) {
  const int status = report_failure(result);
  if (result.stopped() || !result.failure().reason().empty()) return status;
  std::istringstream lines(with_progress("looking for the nearest miss", [&] {
    return pack::explain_failure(library, *library.plan(strategy), input, limits);
  }));
  for (std::string line; std::getline(lines, line);) {
    std::cerr << support::Diagnostic{support::Severity::note, {}, line}.render();
  }
  return status;
}

}  // namespace hoist::cli
