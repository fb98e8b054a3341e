#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "forest.hpp"

namespace hoist::egraph {

/// The equations of a saturation, and how to make a step of one.
struct Proof {
  Explainer& explainer;
  const Forest& forest;
  std::function<Move(const Hop& hop, Term after)> move_for;
  Pulse& pulse;
};

/// An equation holds whatever its variables stood for when it was noted, so a walk that follows the equations
/// to the letter turns subterms into those and back again. This one leaves a subterm as it is until a rule
/// looks into it. Gives nothing unless it needs fewer than `steps_to_beat`.
[[nodiscard]] std::optional<std::vector<Move>> shortcut(const Proof& proof, Id from, Id to,
                                                        std::size_t steps_to_beat);

}  // namespace hoist::egraph
