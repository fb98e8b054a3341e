#pragma once

// Rules that look at every subscript in a loop, which a pattern cannot. strategies/stages.hoist describes
// them.

#include <cstdint>
#include <optional>

#include "hoist/term/term.hpp"

namespace hoist::array::detail {

[[nodiscard]] std::optional<Term> compute_in_strips(const Term& pipeline, std::int64_t height);
[[nodiscard]] std::optional<Term> fuse_by_element(const Term& pipeline);
[[nodiscard]] std::optional<Term> share_windows(const Term& loop);
[[nodiscard]] std::optional<Term> unflatten_loop(const Term& loop);

}  // namespace hoist::array::detail
