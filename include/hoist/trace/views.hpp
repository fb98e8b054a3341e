#pragma once

/// \file
/// Lazy views of a trace's steps. Needs range-v3, so <hoist/trace.hpp> leaves it out.

#include <range/v3/view/filter.hpp>
#include <range/v3/view/transform.hpp>
#include <string>
#include <utility>

#include <hoist/trace/trace.hpp>

namespace hoist::trace {

/// The steps that were kept, as `const Event&`; step N is at index N - 1. The trace must outlive the view.
[[nodiscard]] inline auto kept_steps(const Trace& trace) {
  return trace.steps | ranges::views::transform(
                           [&trace](Moment moment) -> const Event& { return trace.event_before(moment); });
}

/// Those of one rule, named with or without its arguments.
[[nodiscard]] inline auto steps_of(const Trace& trace, std::string rule) {
  return kept_steps(trace) | ranges::views::filter([&trace, rule = std::move(rule)](const Event& step) {
           return trace.names[step.rule] == rule || without_arguments(trace.names[step.rule]) == rule;
         });
}

}  // namespace hoist::trace
