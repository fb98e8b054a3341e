#include <hoist/trace/player.hpp>

#include <hoist/support/diagnostic.hpp>

#include "text.hpp"

namespace hoist::trace {
namespace {

NodeId input_of(const Trace& trace) {
  if (!trace.input)
    throw support::InputError(trace.file + ": the trace was cut off before its input was whole");
  return *trace.input;
}

}  // namespace

Player::Player(Trace& trace) : trace_(&trace), cursor_(trace.nodes, trace.paths, input_of(trace)) {}

void Player::go_to(Moment moment) {
  std::vector<Moment> ahead;
  while (moment != moment_) {
    if (moment > moment_) {
      ahead.push_back(moment);
      moment = trace_->event_before(moment).previous;
    } else {
      const Event& event = trace_->event_before(moment_);
      exchange(event, event.after, event.before);
      moment_ = event.previous;
    }
  }
  for (; !ahead.empty(); ahead.pop_back()) {
    const Event& event = trace_->event_before(ahead.back());
    exchange(event, event.before, event.after);
    moment_ = ahead.back();
  }
}

void Player::exchange(const Event& event, NodeId from, NodeId to) {
  if (event.kind == EventKind::nested) return;
  if (!cursor_.move_to(event.path) || cursor_.focus() != from) {
    detail::refuse(trace_->file, event.line,
                   "this event does not fit the program that the ones before it left");
  }
  cursor_.replace(to);
}

NodeId Player::program() {
  cursor_.move_to(Chains::empty);
  return cursor_.focus();
}

bool Player::fits(const Event& event) {
  go_to(event.previous);
  return cursor_.move_to(event.path) && cursor_.focus() == event.before;
}

std::span<const FormId> Player::scope_of(const Event& event) {
  go_to(event.previous);
  if (event.kind == EventKind::nested || !cursor_.move_to(event.path)) return {};
  return cursor_.scope();
}

}  // namespace hoist::trace
