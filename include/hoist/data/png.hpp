#pragma once

#include <string>
#include <string_view>

#include "hoist/data/tensor.hpp"

namespace hoist::lower {

/// `[H][W][3]` if `in_colour`, else `[H][W]`. The samples are those in the file, whatever its gamma or alpha.
/// Throws `support::InputError`, which names `name`.
[[nodiscard]] Tensor parse_png(const std::string& name, std::string_view bytes, bool in_colour);

/// The bytes of a PNG image of a tensor of either shape, with `pixel` applied to its values. Throws
/// `support::InputError`.
[[nodiscard]] std::string format_png(const std::string& name, const Tensor& tensor);

}  // namespace hoist::lower
