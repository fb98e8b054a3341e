#pragma once

#include <optional>
#include <span>
#include <utility>

#include "graph.hpp"
#include "hoist/core/failure.hpp"
#include "hoist/egraph/saturation.hpp"

namespace hoist::egraph {

/// Two constants of one class of a rebuilt graph that cannot be equal.
[[nodiscard]] std::optional<std::pair<Term, Term>> find_contradiction(const Graph& graph);

/// Shows the steps from one such constant to the other.
[[nodiscard]] Stop contradiction_stop(const Term& from, const Term& to, std::span<const Move> moves);

}  // namespace hoist::egraph
