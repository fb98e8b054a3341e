#include "lines.hpp"

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <utility>

#include <hoist/support/diagnostic.hpp>
#include <hoist/support/input_guard.hpp>
#include <hoist/support/source.hpp>

#include "text.hpp"

namespace hoist::trace::detail {
namespace {

constexpr std::size_t read_block_bytes = std::size_t{1} << 16U;
constexpr std::size_t max_line_bytes = std::size_t{1} << 28U;

bool is_utf16(std::string_view start) {
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) return true;
  return start.starts_with(std::string_view("{\0", 2)) || start.starts_with(std::string_view("\0{", 2));
}

}  // namespace

std::unique_ptr<std::istream> open_input(const std::string& path) {
  support::note_input(path);
  if (path == "-") return std::make_unique<std::istream>(std::cin.rdbuf());
  std::error_code ignored;
  const bool folder = std::filesystem::is_directory(path, ignored);
  auto file = std::make_unique<std::ifstream>(path, std::ios::binary);
  if (folder || !*file) {
    throw support::InputError("cannot read '" + path + "': " + std::strerror(folder ? EISDIR : errno));
  }
  return file;
}

Lines::Lines(std::istream& stream, std::string name) : stream_(&stream), name_(std::move(name)) {
  read_block();
  if (block_.starts_with("\xEF\xBB\xBF")) position_ = 3;
  if (!is_utf16(block_)) {
    end_lines_at_lone_returns();
    return;
  }
  // Only a shell's redirection or an editor makes these, so they are decoded whole.
  std::string bytes = block_;
  while (read_block()) {
    bytes += block_;
    if (bytes.size() > support::default_source_limit) refuse(name_, 1, "a trace this large must be in UTF-8");
  }
  block_ = support::decode_source(name_, std::move(bytes))->text;
}

bool Lines::fill() {
  if (!read_block()) return false;
  end_lines_at_lone_returns();
  return true;
}

void Lines::end_lines_at_lone_returns() {
  for (std::size_t at = block_.find('\r'); at != std::string::npos; at = block_.find('\r', at + 1)) {
    if ((at + 1 < block_.size() ? block_[at + 1] : stream_->peek()) != '\n') block_[at] = '\n';
  }
}

bool Lines::read_block() {
  block_.resize(read_block_bytes);
  stream_->read(block_.data(), static_cast<std::streamsize>(block_.size()));
  if (stream_->bad()) refuse(name_, number_ + 1, "cannot read the file");
  block_.resize(static_cast<std::size_t>(stream_->gcount()));
  position_ = 0;
  return !block_.empty();
}

bool Lines::next_even_if_blank(std::string& line) {
  line.clear();
  while (position_ < block_.size() || fill()) {
    const std::size_t end = std::min(block_.find('\n', position_), block_.size());
    line.append(block_, position_, end - position_);
    position_ = end + 1;
    if (line.size() > max_line_bytes)
      refuse(name_, number_ + 1, "not a hoist trace: the line is over 256 MiB long");
    if (end < block_.size()) return true;
  }
  return !line.empty();
}

bool Lines::next(std::string& line) {
  while (next_even_if_blank(line)) {
    ++number_;
    if (line.find_first_not_of(" \t\r") != std::string::npos) return true;
  }
  return false;
}

}  // namespace hoist::trace::detail
