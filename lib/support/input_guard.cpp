#include <hoist/support/input_guard.hpp>

#include <atomic>
#include <filesystem>
#include <mutex>
#include <set>

#include <hoist/support/diagnostic.hpp>

namespace hoist::support {
namespace {

std::atomic<bool> inputs_are_protected = false;
std::mutex noted_inputs_mutex;

/// Names and not inode numbers, which a new file may take over from a temporary one.
std::set<std::string>& noted_inputs() {
  static std::set<std::string> paths;
  return paths;
}

}  // namespace

void protect_inputs() { inputs_are_protected = true; }

void note_input(const std::string& path) {
  if (!inputs_are_protected) return;
  const std::lock_guard lock(noted_inputs_mutex);
  noted_inputs().insert(path == "-" ? "/dev/stdin" : path);
}

void refuse_to_replace_input(const std::string& path) {
  std::error_code absent;
  if (!inputs_are_protected || path == "-" || !std::filesystem::is_regular_file(path, absent)) return;
  const std::lock_guard lock(noted_inputs_mutex);
  for (const std::string& input : noted_inputs()) {
    if (!std::filesystem::equivalent(input, path, absent)) continue;
    throw InputError({}, "the output '" + path + "' would replace the source, '" + input + "'",
                     "write to another file");
  }
}

}  // namespace hoist::support
