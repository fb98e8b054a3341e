#pragma once

#include <doctest/doctest.h>

#include <filesystem>

#include "harness/harness.hpp"

namespace hoist::test {

/// A folder in which to run shell commands, with the built commands and LLVM's on the path.
class Workshop : public TemporaryDirectory {
 public:
  [[nodiscard]] support::ProcessResult attempt(const std::string& script) const {
    const std::string built = std::filesystem::path(command_path()).parent_path();
    return support::run_process(
        {"/bin/bash", "-o", "pipefail", "-ec", "PATH=$BUILT:$TOOLS:$PATH; " + script},
        {.directory = path(),
         .environment = {"BUILT=" + built, "TOOLS=" HOIST_LLVM_PROGRAMS, "SOURCE=" + source_path()},
         .timeout_seconds = 120});
  }

  /// The output of a script that must succeed.
  std::string run(const std::string& script) const {  // NOLINT(modernize-use-nodiscard)
    const support::ProcessResult result = attempt(script);
    INFO(script, "\n", result.out, result.err);
    REQUIRE(result.status == 0);
    return result.out;
  }

  /// The errors of a command that must refuse its input, and write no file.
  [[nodiscard]] std::string refusal(const std::string& command) const {
    const support::ProcessResult result = attempt(command + " -o refused");
    INFO(command, "\n", result.err);
    CHECK(result.status == 2);
    CHECK(!std::filesystem::exists(file("refused")));
    return result.err;
  }
};

}  // namespace hoist::test
