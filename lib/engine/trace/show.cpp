#include <hoist/trace/show.hpp>

#include <algorithm>
#include <ostream>

#include <hoist/trace/player.hpp>

namespace hoist::trace {
namespace {

/// Whether each path of the trace starts with `start`.
std::vector<bool> paths_under(const Chains& paths, const std::vector<std::uint32_t>& start) {
  std::vector<bool> agrees(paths.count(), true);
  for (ChainId path = 1; path < paths.count(); ++path) {
    const std::size_t length = paths.length(path);
    agrees[path] =
        agrees[paths.parent(path)] && (length > start.size() || paths.last(path) == start[length - 1]);
  }
  for (ChainId path = 0; path < paths.count(); ++path) {
    if (paths.length(path) < start.size()) agrees[path] = false;
  }
  return agrees;
}

std::string strategies_heading(const Trace& trace, ChainId stack) {
  static constexpr std::size_t longest = 8;
  const std::size_t depth = trace.stacks.length(stack);
  if (depth == 0) return printable(trace.header.strategy);
  std::string text = depth > longest ? "…" : "";
  for (const std::uint32_t name : trace.stacks.values(stack, depth - std::min(depth, longest))) {
    text += (text.empty() ? "" : " > ") + printable(trace.names[name]);
  }
  return text;
}

bool is_wanted(const Trace& trace, const Event& event, const ShowOptions& options) {
  if (!options.all && !event.is_kept_step() && (event.undone || event.kind != EventKind::reuse)) return false;
  if (event.step < options.first_step || event.step > options.last_step) return false;
  const std::string& rule = trace.names[event.rule];
  return options.rules.empty() || std::ranges::any_of(options.rules, [&](const std::string& wanted) {
           return wanted == rule || wanted == without_arguments(rule);
         });
}

}  // namespace

std::size_t show(std::ostream& out, Trace& trace, const ShowOptions& options) {
  if (trace.events.empty()) return 0;
  const auto line = [&](const char* indent, const char* colour, const std::string& text) {
    out << indent << (options.colour ? colour : "") << text << (options.colour ? "\x1b[0m\n" : "\n");
  };
  const std::vector<bool> under_path = paths_under(trace.paths, options.path);
  Player player(trace);
  std::string heading;
  std::size_t shown = 0;
  for (const Event& event : trace.events) {
    if (!under_path[event.path] || !is_wanted(trace, event, options)) continue;
    if (std::string now = strategies_heading(trace, event.strategies); now != heading) {
      heading = std::move(now);
      line("", "\x1b[1;36m", heading);
    }
    const PrintOptions print{.scope = player.scope_of(event), .max_nodes = options.max_nodes};
    line("  ", event.is_kept_step() ? "\x1b[1m" : "\x1b[2m", trace.describe(event));
    line("    ", "\x1b[31m", "- " + printable(trace.nodes.print(event.before, print)));
    line("    ", "\x1b[32m", "+ " + printable(trace.nodes.print(event.after, print)));
    ++shown;
  }
  return shown;
}

}  // namespace hoist::trace
