#pragma once

#include <unistd.h>

#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace hoist::cli {

/// A line that a signal handler may build: it allocates nothing, and drops what does not fit.
class ShortText {
 public:
  ShortText& operator<<(std::string_view text) {
    size_ += text.copy(letters_.data() + size_, letters_.size() - 1 - size_);
    return *this;
  }
  ShortText& operator<<(std::uint64_t number) {
    std::array<char, 20> digits{};
    return *this << std::string_view(digits.data(),
                                     std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
  }

  [[nodiscard]] const char* c_str() const { return letters_.data(); }
  [[nodiscard]] std::string_view view() const { return {letters_.data(), size_}; }
  void write_to(int file) const { [[maybe_unused]] const ssize_t count = write(file, c_str(), size_); }

 private:
  std::array<char, 160> letters_{};
  std::size_t size_ = 0;
};

}  // namespace hoist::cli
