#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace hoist::support {

/// A named text: UTF-8, with `\n` line ends.
struct Source {
  /// What messages call it. That is usually its path.
  std::string name;
  /// The whole text.
  std::string text;
};

/// A source, shared by all the places in it.
using SourcePtr = std::shared_ptr<const Source>;

/// A range of bytes in a source, or nowhere if `source` is null.
struct Place {
  /// The text that it is in.
  SourcePtr source;
  /// The number of bytes before it.
  std::size_t offset = 0;
  /// The number of bytes in it.
  std::size_t length = 0;

  /// Its line, from 1. Costs a scan of the text before the place.
  [[nodiscard]] std::size_t line() const;
  /// Its column, from 1 and in code points.
  [[nodiscard]] std::size_t column() const;
  /// `name:line:column`.
  [[nodiscard]] std::string to_string() const;
  /// The bytes in the range.
  [[nodiscard]] std::string_view text() const;
};

/// The most bytes that `read_source` takes by default: 1 GiB.
inline constexpr std::size_t default_source_limit = std::size_t{1} << 30;

/// Wraps `text` as it is.
[[nodiscard]] SourcePtr make_source(std::string name, std::string text);

/// Decodes UTF-8 or UTF-16 (either byte order), with or without a byte order mark, and turns CRLF and CR
/// into `\n`. Throws `InputError` for any other encoding, and for binary data.
[[nodiscard]] SourcePtr decode_source(std::string name, std::string bytes);

/// Reads and decodes a file, or standard input for `-`. Throws `InputError`.
[[nodiscard]] SourcePtr read_source(const std::string& path, std::size_t max_bytes = default_source_limit);

}  // namespace hoist::support
