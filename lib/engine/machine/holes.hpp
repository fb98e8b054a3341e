#pragma once

#include "program.hpp"

namespace hoist::pack::engine {

/// Turns recursion under constructors, as in `append(cons(?x, ?xs), ?ys) => cons(?x, append(?xs, ?ys))`, into
/// a loop. The node is made first, with a hole, and a second form of the function takes the hole and fills
/// it. Such a call is then a tail call, and needs no frame.
void loop_under_constructors(Program& program);

}  // namespace hoist::pack::engine
