#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "hoist/support/source.hpp"

namespace hoist::pack::rec {

struct Word {
  enum class Kind : std::uint8_t { name, mark, include, invalid, end };

  Kind kind;
  bool starts_line;
  /// Older spellings have become the current ones. For an include, the file's name.
  std::string_view text;
  support::Place place;
};

/// Reads a REC file, which may be in Latin-1. An error that has no place is put at `wanted_at`.
[[nodiscard]] support::SourcePtr read_file(const std::string& path, const support::Place& wanted_at = {});

/// The path of a file in the folder of another.
[[nodiscard]] std::string beside(const support::Source& source, std::string_view name);

/// The words of a text, with each `#include` pasted in. The last is `end`.
[[nodiscard]] std::vector<Word> split_words(const support::SourcePtr& source);

}  // namespace hoist::pack::rec
