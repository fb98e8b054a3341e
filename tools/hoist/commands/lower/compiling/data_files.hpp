// The data files of `hoist run`.
#pragma once

#include <cstddef>
#include <string>

#include <hoist/data/tensor.hpp>

namespace hoist::cli {

/// Tells the format by the content. A colour PNG is `[H][W][3]` if `rank` is 3, and else turns grey.
[[nodiscard]] lower::Tensor read_tensor(const std::string& path, std::size_t rank);

/// Refuses a path whose extension names no format, or one that cannot hold a value of this type.
void check_output_path(const std::string& path, const array::Type& type);
void write_tensor(const std::string& path, const lower::Tensor& tensor, array::Scalar scalar);

}  // namespace hoist::cli
