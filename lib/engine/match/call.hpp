#pragma once

#include "hoist/core/failure.hpp"
#include "hoist/match/clauses.hpp"
#include "hoist/match/listener.hpp"
#include "nodes.hpp"

namespace hoist::pack::matching {

/// The value of a pack's function or analysis, or null. An analysis keeps its value for a node of the
/// program; `are_built` says that the arguments were built for this call instead. Throws `GaveUp`.
[[nodiscard]] Term call_clauses(const Clauses& clauses, TermNodes& nodes, std::span<const Term> arguments,
                                bool are_built);
[[nodiscard]] Value call_clauses(const Clauses& clauses, SubjectNodes& nodes,
                                 std::span<const Value> arguments, bool are_built);

/// A call of any function, of which the listener is told.
template <class Nodes>
[[nodiscard]] typename Nodes::Node call_heard(CallListener& listener, const Function& function, Nodes& nodes,
                                              std::span<typename Nodes::Node> arguments, bool are_built);

/// Gives the ambient run the text of `fail(…)` as the reason why the rule has failed.
void explain_failure(const Rule& rule, std::span<const Term> parts);

/// Stops the ambient run, naming the rule and the place, and throws `GaveUp`.
[[noreturn]] void give_up(StopReason reason, const Rule& rule, const Term& part, const std::string& what);

}  // namespace hoist::pack::matching
