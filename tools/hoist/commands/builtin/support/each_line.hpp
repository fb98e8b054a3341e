#pragma once

#include <hoist/core/strategy.hpp>
#include <hoist/support/source.hpp>
#include <hoist/term/traversal.hpp>

#include "common/memory_watch.hpp"
#include "common/run_flags.hpp"

namespace hoist::cli {

/// `hoist rewrite --each`: prints one line for each line of `input`, and returns the highest exit status.
int rewrite_each_line(const Strategy<Term>& strategy, const support::Source& input, const RunFlags& flags,
                      MemoryWatch& memory);

}  // namespace hoist::cli
