#include "places.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <filesystem>

namespace hoist::server {
namespace {

/// How many UTF-16 units the character has that starts with this byte; 0 inside a character.
std::size_t units_of(char byte) {
  const auto value = static_cast<unsigned char>(byte);
  return (value & 0xC0U) == 0x80U ? 0 : value >= 0xF0U ? 2 : 1;
}

std::string percent_encoded(std::string_view text, std::string_view kept) {
  static constexpr std::string_view digits = "0123456789ABCDEF";
  std::string encoded;
  for (const char byte : text) {
    const auto value = static_cast<unsigned char>(byte);
    if (std::isalnum(value) != 0 || kept.find(byte) != std::string_view::npos) {
      encoded += byte;
    } else {
      encoded += {'%', digits[value / 16], digits[value % 16]};
    }
  }
  return encoded;
}

}  // namespace

std::string canonical(const std::string& path) {
  std::error_code failed;
  const std::filesystem::path whole =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, failed), failed);
  return failed ? path : whole.string();
}

std::string path_of_uri(std::string_view uri) {
  if (!uri.starts_with("file:/")) return canonical(percent_encoded(uri, "-_") + ".hoist");
  uri.remove_prefix(uri.starts_with("file://") ? std::min(uri.find('/', 7), uri.size()) : 5);
  std::string path;
  for (std::size_t at = 0; at < uri.size(); ++at) {
    unsigned char byte = 0;
    const bool is_escape = uri[at] == '%' && at + 2 < uri.size() &&
                           std::from_chars(&uri[at + 1], &uri[at + 2] + 1, byte, 16).ptr == &uri[at + 2] + 1;
    path += is_escape ? static_cast<char>(byte) : uri[at];
    if (is_escape) at += 2;
  }
  return canonical(path);
}

std::string uri_of_path(std::string_view path) { return "file://" + percent_encoded(path, "/-._~"); }

std::string with_plain_line_ends(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at, 2) != "\r\n") plain += text[at] == '\r' ? '\n' : text[at];
  }
  return plain;
}

LineTable::LineTable(std::string_view text) : text_(text) {
  for (std::size_t end = 0; (end = text.find('\n', end)) != std::string_view::npos;) starts_.push_back(++end);
}

std::size_t LineTable::offset_of(const Json& position) const {
  const auto line = position.at("line").get<std::size_t>();
  if (line >= starts_.size()) return text_.size();
  const auto column = position.at("character").get<std::size_t>();
  std::size_t offset = starts_[line];
  for (std::size_t units = 0; offset < text_.size() && text_[offset] != '\n'; ++offset) {
    if (units >= column && units_of(text_[offset]) != 0) break;
    units += units_of(text_[offset]);
  }
  return offset;
}

Json LineTable::position(std::size_t offset) const {
  offset = std::min(offset, text_.size());
  const auto line = std::ranges::upper_bound(starts_, offset) - 1;
  std::size_t units = 0;
  for (const char byte : text_.substr(*line, offset - *line)) units += units_of(byte);
  return {{"line", line - starts_.begin()}, {"character", units}};
}

Json LineTable::range(std::size_t offset, std::size_t length) const {
  return {{"start", position(offset)}, {"end", position(offset + length)}};
}

}  // namespace hoist::server
