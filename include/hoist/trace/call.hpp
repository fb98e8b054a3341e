#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <hoist/trace/nodes.hpp>

namespace hoist::trace {

/// What a `Call` is a call of.
enum class CallKind : std::uint8_t {
  rule,      ///< a rule was tried: on the program, or inside a strategy that a condition called
  strategy,  ///< a rule or a strategy, called by a rule's conditions or its right side
  function,  ///< a function of a pack
  analysis,  ///< an analysis of a pack
  host       ///< one of `Header::functions`
};

/// The kind as one word.
[[nodiscard]] std::string_view to_string(CallKind kind);

/// An index into `Trace::calls`.
using CallId = std::uint32_t;

/// A piece of what rules computed. Calls form trees, in preorder, and each root is a rule that was tried on
/// the program.
struct Call {
  /// What was called.
  CallKind kind = CallKind::rule;
  /// False if the run ended first.
  bool finished = false;
  /// For a root: it became a step.
  bool is_step = false;
  /// What was called, as an index into `Trace::names`.
  std::uint32_t name = 0;
  /// Why it has no result, as an index into `Trace::names`. The text is often empty.
  std::uint32_t reason = 0;
  /// The number of calls around it, which is 0 for a root.
  std::uint32_t depth = 0;
  /// Just after the last call that it led to.
  CallId end = 0;
  /// What a rule was tried on, if that is a term; otherwise the call itself, as in `lookup(x, [])`.
  std::optional<NodeId> input = {};
  /// Its value. A root that is not on a term has none, even if it `succeeded`.
  std::optional<NodeId> result = {};
  /// Whether the rule applied, or the call had a value.
  bool succeeded = false;
  /// The binders around it: a node with the form of the nearest, whose child, if it has one, gives the rest.
  std::optional<NodeId> scope = {};
  /// How many events came before it.
  std::uint32_t events_before = 0;
  /// Its line in the trace's file.
  std::uint64_t line = 0;
};

}  // namespace hoist::trace
