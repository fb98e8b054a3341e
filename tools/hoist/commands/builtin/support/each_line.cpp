#include "each_line.hpp"

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <string>
#include <string_view>

#include <hoist/core.hpp>
#include <hoist/support/diagnostic.hpp>
#include <hoist/term/parser.hpp>
#include <hoist/term/printer.hpp>

#include "common/progress.hpp"

namespace hoist::cli {
namespace {

struct LineOutcome {
  int status;
  std::string text;
  bool cancelled = false;
};

LineOutcome without_result(int status, std::string why) {
  std::ranges::replace(why, '\n', ' ');
  return {status, "# " + why};
}

/// `line` holds just that line, under the name of its file.
LineOutcome rewrite_line(const Strategy<Term>& strategy, const support::SourcePtr& line, std::size_t number,
                         const RunOptions& limits, const MemoryWatch& memory) try {
  term::Tokens tokens(line);
  if (tokens.peek().kind == term::TokenKind::end) return without_result(exit_done, "no term");
  const Term input = term::parse(tokens);
  if (tokens.peek().kind != term::TokenKind::end) tokens.unexpected("an operator or the end of the line");
  const RewriteResult<Term> result = memory.run(strategy, input, limits);
  if (result) return {exit_done, term::print(*result)};
  if (result.failed()) return without_result(exit_failed, result.failure().message());
  const Stop& stop = result.stop();
  if (stop.reason == StopReason::cancelled) return {exit_limit, {}, true};
  return without_result(exit_limit, stop.message());
} catch (const support::InputError& error) {
  const support::Diagnostic& cause = error.diagnostics().front();
  if (!cause.place.source) return without_result(exit_bad_input, cause.message);
  const std::string place = cause.place.source != line ? cause.place.to_string()
                                                       : line->name + ':' + std::to_string(number) + ':' +
                                                             std::to_string(cause.place.column());
  return without_result(exit_bad_input, place + ": " + cause.message);
}

}  // namespace

int rewrite_each_line(const Strategy<Term>& strategy, const support::Source& input, const RunFlags& flags,
                      MemoryWatch& memory) {
  std::string_view rest = input.text;
  rest = rest.substr(0, rest.find_last_not_of(" \t\n") + 1);
  // On a terminal, the results show the progress.
  Progress progress(isatty(STDOUT_FILENO) != 0 ? nullptr : "rewriting", "lines done",
                    static_cast<std::size_t>(std::ranges::count(rest, '\n')) + 1);
  int worst = exit_done;
  for (std::size_t number = 1; !rest.empty() && std::cout; ++number) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    const LineOutcome outcome = rewrite_line(strategy, support::make_source(input.name, std::string(line)),
                                             number, flags.limits(), memory);
    if (!outcome.cancelled) std::cout << outcome.text << std::endl;  // so that a later Ctrl-C loses nothing
    memory.start_again();
    if (outcome.cancelled || cancel_flag()) return report_stop({StopReason::cancelled});
    worst = std::max(worst, outcome.status);
    progress.reach(number);
  }
  return worst;
}

}  // namespace hoist::cli
