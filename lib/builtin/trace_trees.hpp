#pragma once

// Traces of a user's tree whose nodes were written as packs see them.

#include <memory>

#include <hoist/builtin/replay.hpp>

namespace hoist::builtin::detail {

[[nodiscard]] inline bool is_of_mapped_tree(const trace::Header& header) { return header.codec == "mapped"; }

/// The term with each node that has several names under the one that the rule mentions.
[[nodiscard]] Term as_named_in(const pack::Rule& rule, const Term& term);

/// `verify`, for such a trace.
[[nodiscard]] trace::Verdict verify_on_tree(trace::Trace& trace, const pack::Library& library,
                                            RunOptions options);

}  // namespace hoist::builtin::detail
