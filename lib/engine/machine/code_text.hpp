#pragma once

#include <string>
#include <type_traits>
#include <utility>

namespace hoist::pack::engine {

/// Generated C++, a line at a time.
class CodeText {
 public:
  template <class... Parts>
  void line(const Parts&... parts) {
    (append(parts), ...);
    text_ += '\n';
  }
  std::string take() { return std::move(text_); }

 private:
  template <class Part>
  void append(const Part& part) {
    if constexpr (std::is_integral_v<Part>) {
      text_ += std::to_string(part);
    } else {
      text_ += part;
    }
  }

  std::string text_;
};

}  // namespace hoist::pack::engine
