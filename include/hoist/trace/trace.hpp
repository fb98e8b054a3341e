#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <hoist/trace/call.hpp>
#include <hoist/trace/chains.hpp>
#include <hoist/trace/header.hpp>
#include <hoist/trace/nodes.hpp>

namespace hoist::trace {

/// The kinds of `Event`.
enum class EventKind : std::uint8_t {
  step,   ///< a rule was applied
  reuse,  ///< a shared subterm took its earlier result
  edit,   ///< the program changed without a rule, as when a rebuilt node takes another shape
  nested  ///< a rule was applied inside another, to a term that is no part of the program
};

/// The kind as one word.
[[nodiscard]] std::string_view to_string(EventKind kind);

/// A point in the run: 0 is the input, and `m` is just after `events[m - 1]`.
using Moment = std::uint32_t;

/// One change that a run made.
struct Event {
  /// What kind of change it is.
  EventKind kind = EventKind::step;
  /// It belongs to a branch that failed.
  bool undone = false;
  /// Its rule, as an index into `Trace::names`.
  std::uint32_t rule = 0;
  /// Where it happened, as a sequence in `Trace::paths`.
  ChainId path = Chains::empty;
  /// In `Trace::stacks`: the named strategies around it, outermost first, as indices into `Trace::names`.
  ChainId strategies = Chains::empty;
  /// The subterm before it.
  NodeId before = 0;
  /// The subterm after it.
  NodeId after = 0;
  /// The moment whose program it changed: the one before, unless that was undone.
  Moment previous = 0;
  /// Kept steps count from 1. Any other event has the number of the last kept step before it.
  std::uint32_t step = 0;
  /// How many fresh names the run had given out before it, if its rule took any.
  std::uint64_t fresh_names = 0;
  /// The size of the whole program after it.
  std::uint64_t size = 0;
  /// Since the event before, if the trace is timed.
  std::uint64_t nanoseconds = 0;
  /// Its line in the trace's file.
  std::uint64_t line = 0;
  /// The root of the calls that its rule made, if it made any.
  std::optional<CallId> call = {};

  /// Whether it is a step that was not undone.
  [[nodiscard]] bool is_kept_step() const { return kind == EventKind::step && !undone; }
};

/// A whole trace in memory, as `read` gives it. `Player` gives its programs; `read_stats` counts without
/// loading one. This whole program records a run over its own tree, and then shows, verifies and bisects it:
///
/// \include trace_codec/main.cpp
struct Trace {
  /// The name of the file that it was read from.
  std::string file;
  /// What it says of the run's strategy and packs.
  Header header;
  /// How the run ended.
  Ending ending;
  /// Why the trace is incomplete, if it is.
  std::string warning;

  /// All the subterms that it mentions.
  Nodes nodes;
  /// The paths of its events.
  Chains paths;
  /// The stacks of named strategies around its events.
  Chains stacks;
  /// The names of its rules, strategies and functions, and the reasons that its calls give.
  std::vector<std::string> names;

  /// The run's input. It is missing only if the trace was cut off before its input was whole.
  std::optional<NodeId> input;
  /// What the end record gives as the result of a successful run.
  std::optional<NodeId> result;
  /// All its events in order, undone ones included.
  std::vector<Event> events;
  /// The moment just after each kept step.
  std::vector<Moment> steps;
  /// The moment after the last kept event.
  Moment last = 0;
  /// The calls that its rules made, in preorder.
  std::vector<Call> calls;

  /// The event that led to `moment`, which must not be 0.
  [[nodiscard]] const Event& event_before(Moment moment) const { return events[moment - 1]; }
  /// The input for 0; otherwise the moment after step `number` and the reuses and edits that follow it.
  /// Throws `InputError` if there is no such step.
  [[nodiscard]] Moment after_step(std::size_t number) const;
  /// `root`, or the indices of the children, as in `1.0.2`. A long path loses its start.
  [[nodiscard]] std::string path_text(ChainId path) const;
  /// Such as `step 3: mapFusion at 1.0`.
  [[nodiscard]] std::string describe(const Event& event) const;
  /// Such as `lookup(x, []) has no value`. Terms of more than `max_nodes` are abridged.
  [[nodiscard]] std::string describe(const Call& call, std::size_t max_nodes) const;
};

/// Reads a file, or standard input for `-`. A trace that was cut off is read up to its last whole event.
/// Throws `InputError`, with the line, for anything else that is wrong.
[[nodiscard]] Trace read(const std::string& path);
/// The same from a stream, which errors call `name`.
[[nodiscard]] Trace read(std::istream& stream, const std::string& name);

/// `splitJoin` for `splitJoin(4)`.
[[nodiscard]] std::string_view without_arguments(std::string_view rule);

/// A trace's text as one line that is safe for a terminal: control characters become escapes.
[[nodiscard]] std::string printable(std::string_view text);

}  // namespace hoist::trace
