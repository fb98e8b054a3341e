// A graph's trace holds its input and its packs, so any moment of it is reached by running them again.
#pragma once

#include <optional>
#include <string>

#include "adapter_command.hpp"

namespace hoist::cli {

/// What a trace keeps of its input: the bytes, or for a large file its path and its digest.
[[nodiscard]] std::string source_for_trace(const std::string& path, const std::string& bytes);

struct ReplayRequest {
  std::string trace;
  std::optional<std::size_t> step;
  /// With neither of these, the trace is verified.
  std::string output;
  std::string why_not;
  std::size_t max_places = 5;
};

/// Returns the exit status.
int replay(const Adapter& adapter, const ReplayRequest& request);

}  // namespace hoist::cli
