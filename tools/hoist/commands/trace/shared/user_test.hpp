#pragma once

#include <string>

#include <hoist/support/process.hpp>

#include "common/command.hpp"

namespace hoist::cli {

/// The shell command with which `bisect` and `reduce` judge a program.
class UserTest {
 public:
  /// Adds `--test` and `--timeout`.
  void add_to(Command& command);
  /// `input` is what `program` was rewritten from. Throws `InputError` if the test cannot be started.
  [[nodiscard]] support::ProcessResult run(const std::string& program, const std::string& input,
                                           const std::string& extension = ".txt") const;

 private:
  std::string command_;
  double timeout_seconds_ = 0;
};

}  // namespace hoist::cli
