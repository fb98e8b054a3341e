#pragma once

// Text for people: errors and paths.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace hoist::trace::detail {

/// Throws `InputError` about a line of a trace.
[[noreturn]] void refuse(const std::string& file, std::uint64_t line, const std::string& message);

/// A longer path is shown without its start.
inline constexpr std::size_t longest_path_shown = 40;

/// `root`, or `1.0.2`; `…1.0 (depth 9)` if `tail` is only the end of a path.
std::string path_text(std::span<const std::uint32_t> tail, std::size_t depth);

}  // namespace hoist::trace::detail
