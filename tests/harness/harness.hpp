#pragma once

#include <optional>
#include <ostream>  // doctest prints strings through it
#include <string>
#include <string_view>
#include <vector>

#include <hoist/support/files.hpp>
#include <hoist/support/process.hpp>

namespace hoist::test {

using support::TemporaryDirectory;

/// The absolute path of a file of the repository.
std::string source_path(std::string_view relative = "");

/// The absolute path of a file of the optional data folder (`$HOIST_SHARED_DIR`, or `../shared` beside the
/// repository). Nothing if it is absent: the test then skips, with a message.
std::optional<std::string> shared_path(std::string_view relative = "");

/// The built `hoist` command.
std::string command_path();

/// Runs the command, for at most two minutes, with `input` as its standard input.
support::ProcessResult run_hoist(std::vector<std::string> arguments, std::string input = "",
                                 std::string directory = "");

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace hoist::test
