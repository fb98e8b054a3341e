#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <hoist/trace/nodes.hpp>

namespace hoist::trace {

enum class CallKind : std::uint8_t {
  rule,      ///< a rule was tried: on the program, or inside a strategy that a condition called
  strategy,  ///< the other kinds are called by a rule's conditions or its right side
  function,
  analysis,
  host  ///< one of `Header::functions`
};

[[nodiscard]] std::string_view to_string(CallKind kind);

/// An index into `Trace::calls`.
using CallId = std::uint32_t;

/// A piece of what rules computed. Calls form trees, in preorder, and each root is a rule that was tried on
/// the program.
struct Call {
  CallKind kind = CallKind::rule;
  /// False if the run ended first.
  bool finished = false;
  /// For a root: it became a step.
  bool is_step = false;
  /// These two are indices into `Trace::names`. The reason for having no result is often empty.
  std::uint32_t name = 0;
  std::uint32_t reason = 0;
  /// 0 for a root.
  std::uint32_t depth = 0;
  /// Just after the last call that it led to.
  CallId end = 0;
  /// What a rule was tried on, if that is a term; otherwise the call itself, as in `lookup(x, [])`.
  std::optional<NodeId> input = {};
  /// A root that is not on a term has none, even if it `succeeded`.
  std::optional<NodeId> result = {};
  bool succeeded = false;
  /// The binders around it: a node with the form of the nearest, whose child, if it has one, gives the rest.
  std::optional<NodeId> scope = {};
  /// How many events came before it.
  std::uint32_t events_before = 0;
  std::uint64_t line = 0;
};

}  // namespace hoist::trace
