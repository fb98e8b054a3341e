#pragma once

// The protocol's names for places: URIs, and lines with columns in UTF-16 units.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "channel.hpp"

namespace hoist::server {

/// The canonical path of a `file:` URI. Any other URI gets a path of its own, in the current folder.
[[nodiscard]] std::string path_of_uri(std::string_view uri);
[[nodiscard]] std::string uri_of_path(std::string_view path);
[[nodiscard]] std::string canonical(const std::string& path);

/// A text as packs are read: with `\n` for each line end.
[[nodiscard]] std::string with_plain_line_ends(std::string_view text);

class LineTable {
 public:
  /// The text must outlive it.
  explicit LineTable(std::string_view text);

  /// A position past the end of a line, or of the text, stands for that end.
  [[nodiscard]] std::size_t offset_of(const Json& position) const;
  [[nodiscard]] Json range(std::size_t offset, std::size_t length) const;

 private:
  [[nodiscard]] Json position(std::size_t offset) const;

  std::string_view text_;
  std::vector<std::size_t> starts_ = {0};
};

}  // namespace hoist::server
