#pragma once

#include <functional>
#include <vector>

#include "hoist/term/term.hpp"

namespace hoist::pack::soundness {

/// Makes the values smaller and plainer for as long as `still_fails` holds, or for a few thousand tries.
[[nodiscard]] std::vector<Term> shrink(const std::vector<Term>& values,
                                       const std::function<bool(const std::vector<Term>&)>& still_fails);

}  // namespace hoist::pack::soundness
