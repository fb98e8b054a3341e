#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <hoist/core/observer.hpp>
#include <hoist/trace/call.hpp>
#include <hoist/trace/header.hpp>
#include <hoist/trace/nodes.hpp>

namespace hoist::trace::detail {

/// The half of a `Recorder` that does not depend on the program's type. It keeps its own copy of the
/// program, so that the events that it writes always fit together.
class Writer {
 public:
  /// Given a level of a path and the form that the copy has there: the real node, if its form differs.
  using Reshaped = std::function<std::optional<NodeId>(std::size_t, FormId)>;

  Writer(const std::string& path, bool unbuffered);
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer();

  Nodes& nodes();
  void start(Header header, NodeId input);
  void enter(Name strategy);
  void leave();
  void tried(Name rule, std::uint64_t times);
  /// Counts one try of each, in far less time than `tried` would take, if the same list comes often.
  void tried_each(std::span<const Name> rules);
  /// Ends the time that counts for the next event. Writing is not counted.
  void pause_clock();
  /// Goes to the place of the next change, and gives the copy's node there, or `IdTable::vacant`. `reshaped`
  /// may be empty.
  NodeId go_to(Path path, const Reshaped& reshaped);
  /// A step there, or a reuse if `rule` is empty.
  void change(Name rule, NodeId before, NodeId after, std::uint64_t fresh_names);
  /// Puts another node at a path, with no rule. It is undone with the step before it.
  void edit(std::span<const std::uint32_t> path, NodeId node);
  [[nodiscard]] NodeId program();
  void nested(Name rule, NodeId before, NodeId after);
  void undo(std::uint64_t count);
  /// These two nest.
  void begin_call(CallKind kind, Name name, std::optional<NodeId> input, std::optional<NodeId> scope);
  void end_call(Status status, std::optional<NodeId> result, std::string_view reason);
  /// For the totals, which include the calls that are not written.
  void count_call(Name name, bool failed);
  void note_saturations(std::vector<SaturationGrowth> saturations);
  void finish(RunOutcome outcome, const std::string& message, std::optional<NodeId> result);

  /// Why the file could not be written; empty while all is well.
  [[nodiscard]] const std::string& error() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace hoist::trace::detail
