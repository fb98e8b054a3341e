#include <hoist/support/system.hpp>

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <hoist/support/process.hpp>

#include "descriptor.hpp"

namespace hoist::support {
namespace {

/// Calls `use` with each number that a space follows at the start of a file. Safe in a signal handler.
template <class Use>
void for_each_listed_number(const char* path, const Use& use) {
  std::array<char, 1024> text{};
  const detail::Descriptor file(::open(path, O_RDONLY | O_CLOEXEC));
  if (!file.is_open()) return;
  const char* end = text.data() + std::max<ssize_t>(::read(file.number(), text.data(), text.size()), 0);
  for (const char* next = text.data(); next < end; ++next) {
    std::size_t number = 0;
    const auto [stop, error] = std::from_chars(next, end, number);
    if (error != std::errc() || stop == end) return;
    use(number);
    next = stop;
  }
}

std::size_t page_bytes() { return static_cast<std::size_t>(::sysconf(_SC_PAGESIZE)); }

}  // namespace

std::size_t available_memory() {
  std::size_t bytes = static_cast<std::size_t>(::sysconf(_SC_PHYS_PAGES)) * page_bytes();
  if (rlimit cap{}; ::getrlimit(RLIMIT_AS, &cap) == 0) bytes = std::min<std::size_t>(bytes, cap.rlim_cur);
  return std::min(bytes, control_group_memory().value_or(bytes));
}

std::optional<std::size_t> control_group_memory(const std::string& root) {
  std::optional<std::size_t> lowest;
  std::ifstream groups(root + "/proc/self/cgroup");
  // Each line is NUMBER:CONTROLLERS:PATH, and that of version 2 names no controller.
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    if (!controllers.empty() && (',' + controllers + ',').find(",memory,") == std::string::npos) continue;
    const std::filesystem::path mount = std::filesystem::path(root + "/sys/fs/cgroup") / controllers;
    const char* file = controllers.empty() ? "memory.max" : "memory.limit_in_bytes";
    // A container sees its own group at the top, where the path leads nowhere.
    for (auto group = std::filesystem::path(path).relative_path();; group = group.parent_path()) {
      if (std::size_t limit = 0; std::ifstream(mount / group / file) >> limit)
        lowest = std::min(limit, lowest.value_or(limit));
      if (group.empty()) break;
    }
  }
  return lowest;
}

std::size_t resident_memory() {
  std::size_t pages = 0;
  int column = 0;
  for_each_listed_number("/proc/self/statm", [&](std::size_t number) {
    if (++column == 2) pages = number;
  });
  return pages * page_bytes();
}

void signal_descendants(int process, int signal) {
  std::array<char, 64> path{};
  char* end = path.data();
  for (const std::string_view folder : {"/proc/", "/task/"}) {
    end += folder.copy(end, folder.size());
    end = std::to_chars(end, end + 12, process).ptr;
  }
  std::ranges::copy(std::string_view("/children"), end);
  for_each_listed_number(path.data(), [&](std::size_t child) {
    if (child == 0) return;
    signal_descendants(static_cast<int>(child), signal);
    ::kill(static_cast<pid_t>(child), signal);
  });
}

std::string environment_value(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value == nullptr ? "" : value;
}

std::string user_folder(const char* variable, const char* below_home) {
  if (const std::string base = environment_value(variable); base.starts_with('/')) return base + "/hoist";
  const std::string home = environment_value("HOME");
  return home.empty() ? "" : home + '/' + below_home + "/hoist";
}

std::vector<std::string> command_words(const std::string& setting) {
  if (find_program(setting)) return {setting};
  std::vector<std::string> words;
  std::istringstream text(setting);
  for (std::string word; text >> word;) words.push_back(word);
  return words;
}

}  // namespace hoist::support
