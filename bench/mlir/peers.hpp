// MLIR's greedy driver, with the benchmark's rewrites.
#pragma once

#include <functional>
#include <string>

namespace mlir {
class MLIRContext;
class Operation;
}  // namespace mlir

namespace bench {

/// Rewrites a module until nothing applies, and says whether it came to that.
using Contestant = std::function<bool(mlir::Operation& module)>;

void load_dialects(mlir::MLIRContext& context);
Contestant cpp_patterns(mlir::MLIRContext& context);
Contestant pdl_patterns(mlir::MLIRContext& context, const std::string& path);

}  // namespace bench
