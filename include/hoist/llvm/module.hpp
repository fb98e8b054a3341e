#pragma once

#include <memory>
#include <string>

#include "hoist/graph/module.hpp"

namespace hoist::graph {

/// Reads text or bitcode. It is written as bitcode to a name that ends in `.bc`. Throws `support::InputError`
/// if it does not parse or verify.
[[nodiscard]] std::unique_ptr<Module> load_llvm(const std::string& file_name, std::string bytes);

}  // namespace hoist::graph
