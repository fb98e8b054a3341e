#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hoist::support {

/// The options of `run_process`.
struct ProcessOptions {
  /// The whole of its standard input.
  std::string input = {};
  /// Its working directory; by default, ours.
  std::string directory = {};
  /// `NAME=value` entries that add to, or replace, those of our environment.
  std::vector<std::string> environment = {};
  /// It is stopped after this long; 0 means never.
  double timeout_seconds = 0;
  /// It is stopped once this is true.
  const std::atomic<bool>* cancel = nullptr;
};

/// How a process ended, and what it printed.
struct ProcessResult {
  /// The exit status, or 128 plus the signal that ended it.
  int status = 0;
  /// All that it wrote to standard output.
  std::string out;
  /// All that it wrote to standard error.
  std::string err;
  /// Whether the timeout or the cancel flag ended it.
  bool stopped = false;

  /// Whether it ended by itself, with status 0.
  [[nodiscard]] bool succeeded() const { return status == 0 && !stopped; }
};

/// Runs `arguments[0]`, found on the PATH, with no shell, and waits for it. If it is stopped, the processes
/// that it started get `SIGTERM`.
/// Throws `InputError` if it cannot be started.
[[nodiscard]] ProcessResult run_process(const std::vector<std::string>& arguments,
                                        const ProcessOptions& options = {});

/// The path of an executable on the PATH.
[[nodiscard]] std::optional<std::string> find_program(std::string_view name);

}  // namespace hoist::support
