#pragma once

/// \file
/// What the system and the environment say about this process.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace hoist::support {

/// The bytes that the process may use: the least of the machine's memory, `control_group_memory()` and
/// `ulimit -v`.
[[nodiscard]] std::size_t available_memory();

/// The lowest memory limit of the process's control group and of those above it, under cgroup v1 or v2.
/// `/proc` and `/sys` are looked for under `root`.
[[nodiscard]] std::optional<std::size_t> control_group_memory(const std::string& root = "");

/// The bytes that the process holds now, or 0 if the system does not tell. Safe in a signal handler.
[[nodiscard]] std::size_t resident_memory();

/// Sends `signal` to all that descend from `process`, the deepest first. Safe in a signal handler.
void signal_descendants(int process, int signal);

/// The variable's value; empty if it is not set.
[[nodiscard]] std::string environment_value(const char* name);

/// hoist's folder under an XDG base directory, as in `user_folder("XDG_CACHE_HOME", ".cache")`. A relative
/// value is ignored, as that specification asks. Empty if there is no home either.
[[nodiscard]] std::string user_folder(const char* variable, const char* below_home);

/// The words of a setting such as `CC="ccache gcc"`. A program's path stays one word, even if it has spaces.
[[nodiscard]] std::vector<std::string> command_words(const std::string& setting);

}  // namespace hoist::support
