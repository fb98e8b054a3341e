#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "hoist/pack/library.hpp"
#include "hoist/support/diagnostic.hpp"

namespace hoist::pack {

/// A warning for each standard symbol of array programs that occurs in `programs`, and that a rule of the
/// strategy uses under a `meaning` of its own. Such a rule may be sound, and still change what a program
/// computes.
[[nodiscard]] std::vector<support::Diagnostic> other_meanings(const Library& library,
                                                              std::string_view strategy,
                                                              std::span<const Term> programs);

}  // namespace hoist::pack
