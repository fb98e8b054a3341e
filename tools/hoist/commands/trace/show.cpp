#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include <hoist/support/diagnostic.hpp>
#include <hoist/support/nearest_name.hpp>
#include <hoist/trace/show.hpp>

#include "commands/trace/shared/reading.hpp"
#include "common/command.hpp"

namespace hoist::cli {
namespace {

struct TraceShowOptions {
  std::string file;
  trace::ShowOptions show;
  std::string path = "root";
  std::string steps = "..";
  std::optional<std::size_t> at;
  std::string colour = "auto";
};

void parse_show_range(const std::string& text, trace::ShowOptions& show) {
  const auto read = [](const std::string& number, std::size_t& bound) {
    return number.empty() || detail::store(number, bound).empty();
  };
  const std::size_t dots = text.find("..");
  const std::string last = dots == std::string::npos ? text : text.substr(dots + 2);
  if (!read(text.substr(0, dots), show.first_step) || !read(last, show.last_step) ||
      show.first_step > show.last_step) {
    throw support::InputError("--steps takes N, A..B, A.. or ..B, not '" + text + "'");
  }
}

bool terminal_takes_colour() {
  const char* refusal = std::getenv("NO_COLOR");
  return isatty(STDOUT_FILENO) != 0 && (refusal == nullptr || *refusal == '\0');
}

int run_trace_show(TraceShowOptions& options) {
  options.show.path = parse_path(options.path, "--path");
  parse_show_range(options.steps, options.show);
  options.show.colour = options.colour == "always" || (options.colour == "auto" && terminal_takes_colour());
  trace::Trace trace = open_trace(options.file);
  if (options.at) {
    std::cout << program_text(trace, program_after(trace, options.at));
  } else if (trace::show(std::cout, trace, options.show) == 0) {
    const bool all_undone = !options.show.all && trace.steps.empty() && !trace.events.empty();
    std::string fix = all_undone ? "--all shows the steps that were undone" : "";
    if (fix.empty() && !options.show.all && !trace.calls.empty())
      fix = "--all shows what rules did in their conditions";
    for (const std::string& rule : options.show.rules) {
      if (std::ranges::count(trace.names, rule) == 0 && fix.empty())
        fix = support::did_you_mean(rule, trace.names);
    }
    std::cerr << support::Diagnostic{.severity = support::Severity::note,
                                     .message = "no step to show",
                                     .fix = fix}
                     .render();
  }
  return exit_done;
}

}  // namespace

void add_trace_show(Commands& commands) {
  Command& command = commands.add("trace show", "Print the steps, or the whole program after one",
                                  "hoist trace show t.jsonl --rule mapFusion --steps 1..20");
  auto& options = command.state<TraceShowOptions>();
  command.positional("FILE", options.file, "The trace").required();
  command.option("--rule", options.show.rules, "Only this rule's steps; may be repeated").value_name("NAME");
  command.option("--path", options.path, "Only steps at or below this path, such as 1.0").value_name("PATH");
  command.option("--steps", options.steps, "Only these steps: N, A..B, A.. or ..B").value_name("RANGE");
  command.flag("--all", options.show.all,
               "Also steps that were undone, and what rules did in their conditions");
  command.option("--at", options.at, "Print the whole program after step N; 0 is the input").value_name("N");
  command.option("--nodes", options.show.max_nodes, "Abridge subterms of more nodes (default 60)")
      .value_name("N");
  command.option("--color", options.colour, "When to use colour").one_of({"auto", "always", "never"});
  command.run([&options] { return run_trace_show(options); });
}

}  // namespace hoist::cli
