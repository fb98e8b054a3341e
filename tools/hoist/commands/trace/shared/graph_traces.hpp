// Only an adapter's command can rebuild a graph, so the commands that need one hand the trace to it.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <hoist/trace/trace.hpp>

namespace hoist::cli {

/// Whether hoist-llvm, hoist-mlir or hoist-onnx wrote it.
[[nodiscard]] bool is_from_adapter(const trace::Trace& trace);

/// Runs that command with `--replay`, passes on what it prints, and returns its status.
int replay_by_adapter(const trace::Trace& trace, std::vector<std::string> arguments);

/// The bytes of the module after a step.
[[nodiscard]] std::string module_after(const trace::Trace& trace, std::size_t step);

/// `.ll`, `.mlir` or `.onnx`; or `.txt`, for any other trace.
[[nodiscard]] std::string program_extension(const trace::Trace& trace);

}  // namespace hoist::cli
