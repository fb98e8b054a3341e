// On the C library's posix_spawn. The process libraries that distributions package take over SIGCHLD from the
// program that embeds hoist, and libuv also undoes `nohup` for the child.
#include <hoist/support/process.hpp>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <mutex>

#include <hoist/support/system.hpp>

#include "descriptor.hpp"

namespace hoist::support {
namespace {

/// A pipe that carries one of a child's outputs into a string.
struct Capture {
  explicit Capture(std::string& destination) : text(destination) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) detail::throw_system_error("open", "a pipe");
    ours.reset(ends[0]);
    theirs.reset(ends[1]);
  }

  void read_some() {
    std::array<char, 16384> block;
    const ssize_t count = ::read(ours.number(), block.data(), block.size());
    if (count > 0) {
      text.append(block.data(), static_cast<std::size_t>(count));
    } else if (count == 0 || errno != EINTR) {
      ours.reset();
    }
  }

  std::string& text;
  detail::Descriptor ours;
  detail::Descriptor theirs;
};

std::vector<char*> child_environment(const std::vector<std::string>& changes) {
  std::vector<char*> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string_view name = text.substr(0, text.find('=') + 1);
    const auto replaces = [&](const std::string& change) { return change.starts_with(name); };
    if (std::none_of(changes.begin(), changes.end(), replaces)) entries.push_back(*entry);
  }
  for (const std::string& change : changes) entries.push_back(const_cast<char*>(change.c_str()));
  entries.push_back(nullptr);
  return entries;
}

pid_t spawn(const std::vector<std::string>& arguments, const ProcessOptions& options, int out, int err) {
  // A file in memory, unlike a pipe, neither blocks us nor raises SIGPIPE if the child does not read it.
  const detail::Descriptor input(::memfd_create("input", MFD_CLOEXEC));
  if (!input.is_open() || !detail::write_all(input.number(), options.input) ||
      ::lseek(input.number(), 0, SEEK_SET) != 0) {
    detail::throw_system_error("pass input to", arguments[0]);
  }
  std::vector<char*> words(arguments.size() + 1);
  std::transform(arguments.begin(), arguments.end(), words.begin(),
                 [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  const std::vector<char*> environment = child_environment(options.environment);

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, input.number(), STDIN_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, err, STDERR_FILENO);
  if (!options.directory.empty()) ::posix_spawn_file_actions_addchdir_np(&actions, options.directory.c_str());
  pid_t child = 0;
  const int code = ::posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environment.data());
  ::posix_spawn_file_actions_destroy(&actions);
  if (code != 0) detail::throw_system_error("run", arguments[0], code);
  return child;
}

/// Reads what arrives within `milliseconds`. False if nothing did.
bool read_outputs(Capture& out, Capture& err, int milliseconds) {
  std::array<pollfd, 2> watched{{{out.ours.number(), POLLIN, 0}, {err.ours.number(), POLLIN, 0}}};
  if (::poll(watched.data(), watched.size(), milliseconds) <= 0) return false;
  if (watched[0].revents != 0) out.read_some();
  if (watched[1].revents != 0) err.read_some();
  return true;
}

/// A process group would be simpler, but would take the child away from the terminal and its Ctrl-C.
void end_with_descendants(pid_t child) {
  ::kill(child, SIGSTOP);  // so that it starts no more
  // The others may have temporary files to remove, and nobody waits for them.
  std::error_code has_ended;
  std::filesystem::directory_iterator thread("/proc/" + std::to_string(child) + "/task", has_ended);
  for (; !has_ended && thread != std::filesystem::directory_iterator(); thread.increment(has_ended))
    signal_descendants(std::stoi(thread->path().filename()), SIGTERM);
  ::kill(child, SIGKILL);
}

/// While one lives, SIGCHLD is not ignored: the system would throw away the status of our children.
class KeptExitStatuses {
 public:
  KeptExitStatuses() {
    const std::lock_guard lock(mutex_);
    if (holders_++ > 0) return;
    struct sigaction now {};
    was_ignored_ = ::sigaction(SIGCHLD, nullptr, &now) == 0 && now.sa_handler == SIG_IGN;
    if (was_ignored_) std::signal(SIGCHLD, SIG_DFL);
  }
  KeptExitStatuses(const KeptExitStatuses&) = delete;
  KeptExitStatuses& operator=(const KeptExitStatuses&) = delete;
  ~KeptExitStatuses() {
    const std::lock_guard lock(mutex_);
    if (--holders_ == 0 && was_ignored_) std::signal(SIGCHLD, SIG_IGN);
  }

 private:
  static inline std::mutex mutex_;
  static inline int holders_ = 0;
  static inline bool was_ignored_ = false;
};

}  // namespace

ProcessResult run_process(const std::vector<std::string>& arguments, const ProcessOptions& options) {
  if (arguments.empty()) throw InputError("cannot run an empty command");
  const KeptExitStatuses statuses;
  ProcessResult result;
  Capture out(result.out);
  Capture err(result.err);
  const pid_t child = spawn(arguments, options, out.theirs.number(), err.theirs.number());
  out.theirs.reset();
  err.theirs.reset();

  const auto start = std::chrono::steady_clock::now();
  const auto should_stop = [&] {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    return (options.cancel != nullptr && *options.cancel) ||
           (options.timeout_seconds > 0 && elapsed.count() > options.timeout_seconds);
  };
  int status = 0;
  // The child's end decides, not that of its pipes, which a process that it left behind may hold open.
  while (true) {
    const pid_t ended = ::waitpid(child, &status, WNOHANG);
    if (ended == child) break;
    if (ended < 0) detail::throw_system_error("wait for", arguments[0]);
    if (!result.stopped && should_stop()) {
      result.stopped = true;
      end_with_descendants(child);
    }
    read_outputs(out, err, out.ours.is_open() || err.ours.is_open() ? 20 : 1);
  }
  constexpr int blocks_in_two_full_pipes = 128;
  for (int block = 0; block < blocks_in_two_full_pipes; ++block) {
    if (!read_outputs(out, err, 0)) break;
  }
  result.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  return result;
}

std::optional<std::string> find_program(std::string_view name) {
  const auto if_executable = [](const std::string& path) -> std::optional<std::string> {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
    return ::access(path.c_str(), X_OK) == 0 ? std::optional(path) : std::nullopt;
  };
  if (name.find('/') != std::string_view::npos) return if_executable(std::string(name));
  const char* variable = std::getenv("PATH");
  const std::string folders = variable != nullptr ? variable : "/bin:/usr/bin";
  for (std::size_t begin = 0; begin <= folders.size();) {
    const std::size_t end = std::min(folders.find(':', begin), folders.size());
    std::string path = end == begin ? "." : folders.substr(begin, end - begin);
    if (auto found = if_executable(path.append("/").append(name))) return found;
    begin = end + 1;
  }
  return std::nullopt;
}

}  // namespace hoist::support
