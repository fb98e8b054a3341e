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

class Listing {
 public:
  Listing(std::ostream& out, Trace& trace, const ShowOptions& options)
      : out_(out),
        trace_(trace),
        options_(options),
        under_path_(paths_under(trace.paths, options.path)),
        player_(trace) {}

  std::size_t print() {
    for (Moment moment = 0;; ++moment) {
      print_attempts(moment);
      if (moment == trace_.events.size()) return shown_;
      if (is_wanted(trace_.events[moment])) print_event(trace_.events[moment]);
    }
  }

 private:
  static constexpr const char* dim = "\x1b[2m";

  void line(std::size_t indent, const char* colour, const std::string& text) {
    out_ << std::string(indent, ' ') << (options_.colour ? colour : "") << text
         << (options_.colour ? "\x1b[0m\n" : "\n");
  }

  [[nodiscard]] bool is_in_range(std::size_t step) const {
    return step >= options_.first_step && step <= options_.last_step;
  }

  [[nodiscard]] bool is_named(std::uint32_t name) const {
    const std::string& rule = trace_.names[name];
    return options_.rules.empty() || std::ranges::any_of(options_.rules, [&](const std::string& wanted) {
             return wanted == rule || wanted == without_arguments(rule);
           });
  }

  [[nodiscard]] bool has_named(CallId root) const {
    return std::any_of(trace_.calls.begin() + root, trace_.calls.begin() + trace_.calls[root].end,
                       [&](const Call& call) { return is_named(call.name); });
  }

  [[nodiscard]] bool is_wanted(const Event& event) const {
    if (!options_.all && !event.is_kept_step() && (event.undone || event.kind != EventKind::reuse))
      return false;
    if (!under_path_[event.path] || !is_in_range(event.step)) return false;
    return is_named(event.rule) || (options_.all && event.call && has_named(*event.call));
  }

  void print_event(const Event& event) {
    if (std::string now = strategies_heading(trace_, event.strategies); now != heading_) {
      heading_ = std::move(now);
      line(0, "\x1b[1;36m", heading_);
    }
    const PrintOptions print{.scope = player_.scope_of(event), .max_nodes = options_.max_nodes};
    line(2, event.is_kept_step() ? "\x1b[1m" : dim, trace_.describe(event));
    line(4, "\x1b[31m", "- " + printable(trace_.nodes.print(event.before, print)));
    line(4, "\x1b[32m", "+ " + printable(trace_.nodes.print(event.after, print)));
    if (options_.all && event.call) print_calls(*event.call);
    ++shown_;
  }

  /// The rules that made calls at this moment, and no step. They have no path.
  void print_attempts(Moment moment) {
    if (!options_.all || !options_.path.empty()) return;
    for (; next_root_ < trace_.calls.size(); next_root_ = trace_.calls[next_root_].end) {
      const Call& root = trace_.calls[next_root_];
      if (root.events_before > moment) return;
      if (root.is_step || !is_in_range(moment == 0 ? 0 : trace_.event_before(moment).step) ||
          !has_named(next_root_))
        continue;
      line(2, dim,
           "attempt (line " + std::to_string(root.line) + "): " + trace_.describe(root, options_.max_nodes));
      print_calls(next_root_);
      ++shown_;
    }
  }

  void print_calls(CallId root) {
    static constexpr std::size_t deepest_indent = 24;
    for (CallId id = root + 1; id < trace_.calls[root].end; ++id) {
      const Call& call = trace_.calls[id];
      const std::string depth =
          call.depth > deepest_indent ? "(depth " + std::to_string(call.depth) + ") " : "";
      line(2 + 2 * std::min<std::size_t>(call.depth, deepest_indent), call.succeeded ? dim : "\x1b[33m",
           depth + trace_.describe(call, options_.max_nodes));
    }
  }

  std::ostream& out_;
  Trace& trace_;
  const ShowOptions& options_;
  std::vector<bool> under_path_;
  Player player_;
  std::string heading_;
  CallId next_root_ = 0;
  std::size_t shown_ = 0;
};

}  // namespace

std::size_t show(std::ostream& out, Trace& trace, const ShowOptions& options) {
  return trace.events.empty() && trace.calls.empty() ? 0 : Listing(out, trace, options).print();
}

}  // namespace hoist::trace
