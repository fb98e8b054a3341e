#pragma once

#include <memory>
#include <string>

#include "hoist/graph/module.hpp"

namespace hoist::graph {

/// Reads text or bytecode, in any dialect. It is written as bytecode to a name that ends in `.mlirbc`. Throws
/// `support::InputError` if it does not parse or verify.
[[nodiscard]] std::unique_ptr<Module> load_mlir(const std::string& file_name, std::string bytes);

}  // namespace hoist::graph
