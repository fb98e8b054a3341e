#pragma once

#include <string>
#include <vector>

namespace hoist::tym {

/// Indented lines of C++, each of which knows the source line that it came from.
class Writer {
 public:
  /// The source line of what follows.
  void from(std::size_t source_line) { source_line_ = source_line; }
  void line(const std::string& text) {
    lines_.push_back({std::string(2 * depth_, ' ') + text, source_line_});
  }
  void open(const std::string& head) {
    line(head.empty() ? "{" : head + " {");
    ++depth_;
  }
  void otherwise() {
    --depth_;
    open("} else");
  }
  void close() {
    --depth_;
    line("}");
  }

  [[nodiscard]] std::size_t size() const { return lines_.size(); }
  /// Puts the lines from `first` on in braces, if there are several, to end the life of their temporaries.
  void enclose(std::size_t first);

  /// All the lines, with the `#line` directives that point into `file`.
  [[nodiscard]] std::string text(const std::string& file) const;

 private:
  struct Line {
    std::string text;
    std::size_t source_line;
  };

  std::vector<Line> lines_;
  std::size_t depth_ = 0;
  std::size_t source_line_ = 1;
};

}  // namespace hoist::tym
