#pragma once

#include <memory>
#include <string>

#include "hoist/graph/module.hpp"

namespace hoist::graph {

/// Reads a model. Throws `support::InputError` if it does not parse or verify.
[[nodiscard]] std::unique_ptr<Module> load_onnx(const std::string& file_name, std::string bytes);

}  // namespace hoist::graph
