#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

#include <hoist/support/diagnostic.hpp>

namespace hoist::support::detail {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { reset(); }

  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] bool is_open() const { return number_ >= 0; }

  /// Closes it and takes `number` instead. False if closing failed.
  bool reset(int number = -1) {
    const int old = std::exchange(number_, number);
    return old < 0 || ::close(old) == 0;
  }

 private:
  int number_;
};

[[noreturn]] inline void throw_system_error(const char* action, const std::string& path, int code = errno) {
  throw InputError(std::string("cannot ") + action + " '" + path + "': " + std::strerror(code));
}

/// False, with `errno` set, on an error.
inline bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

}  // namespace hoist::support::detail
