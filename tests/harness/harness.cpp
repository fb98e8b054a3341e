#include "harness/harness.hpp"

#include <unistd.h>

#include <cstdlib>
#include <utility>

namespace hoist::test {

std::string source_path(std::string_view relative) {
  return std::string(HOIST_SOURCE_DIR "/").append(relative);
}

std::optional<std::string> shared_path(std::string_view relative) {
  const char* chosen = std::getenv("HOIST_SHARED_DIR");
  std::string path = chosen != nullptr ? chosen : source_path("../shared");
  path.append("/").append(relative);
  if (::access(path.c_str(), R_OK) != 0) return std::nullopt;
  return path;
}

std::string command_path() { return HOIST_COMMAND; }

support::ProcessResult run_hoist(std::vector<std::string> arguments, std::string input,
                                 std::string directory) {
  arguments.insert(arguments.begin(), command_path());
  return support::run_process(
      arguments, {.input = std::move(input), .directory = std::move(directory), .timeout_seconds = 120});
}

}  // namespace hoist::test
