// PNG is the one data format that needs a library, so it is the command's and not the `lower` layer's.
#pragma once

#include <string>
#include <string_view>

#include <hoist/data/tensor.hpp>

namespace hoist::cli {

/// `[H][W][3]` if `in_colour`, else `[H][W]`. The samples are those in the file, whatever its gamma or alpha.
/// Throws `support::InputError`, which names `path`.
[[nodiscard]] lower::Tensor parse_png(const std::string& path, std::string_view bytes, bool in_colour);

/// Of a tensor of either shape, with `lower::pixel` applied to its values.
[[nodiscard]] std::string format_png(const std::string& path, const lower::Tensor& tensor);

}  // namespace hoist::cli
