#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string>

namespace hoist::trace::detail {

/// A file, or standard input for `-`. Throws `InputError`.
std::unique_ptr<std::istream> open_input(const std::string& path);

/// The lines of a trace that are not blank, in UTF-8, read a block at a time.
class Lines {
 public:
  Lines(std::istream& stream, std::string name);

  /// False at the end. Throws `InputError`.
  bool next(std::string& line);
  [[nodiscard]] std::uint64_t number() const { return number_; }

 private:
  /// `read_block`, with its line ends made regular.
  bool fill();
  bool read_block();
  void end_lines_at_lone_returns();
  bool next_even_if_blank(std::string& line);

  std::istream* stream_;
  std::string name_;
  std::string block_;
  std::size_t position_ = 0;
  std::uint64_t number_ = 0;
};

}  // namespace hoist::trace::detail
