#include <hoist/support/files.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include <hoist/support/input_guard.hpp>

#include "descriptor.hpp"

namespace hoist::support {
namespace {

namespace fs = std::filesystem;
using detail::Descriptor;
using detail::throw_system_error;

/// The file that `path` names in the end, which need not exist.
fs::path follow_links(const std::string& path) {
  constexpr int most_links = 40;
  fs::path target = path;
  for (int followed = 0; followed < most_links; ++followed) {
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(target, not_a_link);
    if (not_a_link) return target;
    target = target.parent_path() / next;
  }
  throw_system_error("write", path, ELOOP);
}

void write_directly(const std::string& path, std::string_view bytes) {
  // Appending keeps what a shell has already sent to a redirected /dev/stderr or /dev/fd/N.
  Descriptor file(::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (!file.is_open() || !detail::write_all(file.number(), bytes) || !file.reset()) {
    throw_system_error("write", path);
  }
}

/// `old` describes the file being replaced, if there is one.
void write_and_rename(const std::string& path, std::string_view bytes, const struct stat* old) {
  static std::atomic<unsigned> serial = 0;
  const fs::path target = follow_links(path);
  fs::path temporary;
  Descriptor file;
  while (!file.is_open()) {
    temporary =
        target.parent_path() / (".hoist-" + std::to_string(::getpid()) + '-' + std::to_string(serial++));
    file.reset(::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!file.is_open() && errno != EEXIST) throw_system_error("write", path);
  }
  // Some file systems have no permissions; that is no reason to fail.
  if (old != nullptr) ::fchmod(file.number(), old->st_mode & 0777U);
  // Only a file that replaces another is worth the wait for the disk.
  if (!detail::write_all(file.number(), bytes) || (old != nullptr && ::fsync(file.number()) != 0) ||
      !file.reset() || std::rename(temporary.c_str(), target.c_str()) != 0) {
    const int code = errno;
    ::unlink(temporary.c_str());
    throw_system_error("write", path, code);
  }
}

}  // namespace

std::string read_bytes(const std::string& path, std::size_t max_bytes) {
  const Descriptor file(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!file.is_open() || ::fstat(file.number(), &status) != 0) throw_system_error("read", path);
  if (S_ISDIR(status.st_mode)) throw InputError("cannot read '" + path + "': it is a directory, not a file");
  note_input(path);

  const auto check_size = [&](std::size_t size) {
    if (size <= max_bytes) return;
    throw InputError("cannot read '" + path + "': it is over the limit of " + std::to_string(max_bytes) +
                     " bytes");
  };
  std::string bytes;
  check_size(static_cast<std::size_t>(status.st_size));
  bytes.reserve(static_cast<std::size_t>(status.st_size));
  std::array<char, 16384> block;
  while (const ssize_t count = ::read(file.number(), block.data(), block.size())) {
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw_system_error("read", path);
    check_size(bytes.size() + static_cast<std::size_t>(count));
    bytes.append(block.data(), static_cast<std::size_t>(count));
  }
  return bytes;
}

void write_file_whole(const std::string& path, std::string_view bytes) {
  if (path == "-" || path == "/dev/stdout") {
    if (std::fflush(stdout) != 0 || !detail::write_all(STDOUT_FILENO, bytes)) {
      throw_system_error("write", "standard output");
    }
    return;
  }
  refuse_to_replace_input(path);
  struct stat old {};
  if (::stat(path.c_str(), &old) != 0) {
    if (errno != ENOENT) throw_system_error("write", path);
    write_and_rename(path, bytes, nullptr);
  } else if (!S_ISREG(old.st_mode) || path == "/dev/stderr" || path.starts_with("/dev/fd/") ||
             path.starts_with("/proc/")) {
    write_directly(path, bytes);
  } else {
    // A rename would replace even a read-only file.
    if (::access(path.c_str(), W_OK) != 0) throw_system_error("write", path);
    write_and_rename(path, bytes, &old);
  }
}

TemporaryDirectory::TemporaryDirectory() {
  const char* chosen = std::getenv("TMPDIR");
  const fs::path parent = fs::absolute(chosen != nullptr && *chosen != 0 ? chosen : "/tmp");
  path_ = parent / "hoist-XXXXXX";
  if (::mkdtemp(path_.data()) == nullptr) throw_system_error("make a temporary folder in", parent);
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TemporaryDirectory::file(std::string_view name) const { return (path_ + '/').append(name); }

std::string TemporaryDirectory::write(std::string_view name, std::string_view bytes) const {
  std::string path = file(name);
  std::error_code reported_by_the_write;
  fs::create_directories(fs::path(path).parent_path(), reported_by_the_write);
  write_file_whole(path, bytes);
  return path;
}

}  // namespace hoist::support
