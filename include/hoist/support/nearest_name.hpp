#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hoist::support {

/// The candidate that `name` most likely misspells, if any is close. Case is ignored, a swap of two
/// neighbouring letters is one edit, and the first of equally close candidates wins.
[[nodiscard]] std::optional<std::string> nearest_name(std::string_view name,
                                                      const std::vector<std::string>& candidates);

/// `did you mean 'x'?`, or an empty string: made for `Diagnostic::fix`.
[[nodiscard]] std::string did_you_mean(std::string_view name, const std::vector<std::string>& candidates);

}  // namespace hoist::support
