#pragma once

#include <span>

#include <hoist/trace/detail/cursor.hpp>
#include <hoist/trace/trace.hpp>

namespace hoist::trace {

/// Gives the program at any moment of a trace, undone branches included. Going from one moment to another
/// costs the events between them. The programs are added to the trace's nodes.
///
/// \snippet reference/main.cpp Player
class Player {
 public:
  /// Starts at the input. Throws `InputError` if the trace has none.
  explicit Player(Trace& trace);

  /// Goes to a moment. Throws `InputError` at an event that does not fit the program.
  void go_to(Moment moment);
  /// The moment that it is at.
  [[nodiscard]] Moment moment() const { return moment_; }

  /// The whole program at that moment.
  [[nodiscard]] NodeId program();
  /// Goes to the program that `event` changed, and tells whether the event's `before` is at its path.
  [[nodiscard]] bool fits(const Event& event);
  /// Goes to the program that `event` changed, and gives the binders around its path.
  [[nodiscard]] std::span<const FormId> scope_of(const Event& event);

 private:
  void exchange(const Event& event, NodeId from, NodeId to);

  Trace* trace_;
  detail::Cursor cursor_;
  Moment moment_ = 0;
};

}  // namespace hoist::trace
