#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "hoist/support/source.hpp"

namespace hoist::pack::rec {

/// Small, since a file of long terms has millions.
struct Word {
  enum class Kind : std::uint8_t { name, keyword, mark, include, invalid, end };

  /// For an include, the file's name.
  [[nodiscard]] std::string_view text() const { return {start, length}; }
  /// The same, but an older spelling of a mark becomes the current one.
  [[nodiscard]] std::string_view spelling() const;

  const char* start;
  std::uint32_t length;
  Kind kind;
};

/// The words of a text, with each `#include` pasted in. The last is `end`.
class Words {
 public:
  explicit Words(const support::SourcePtr& source);

  [[nodiscard]] const Word& operator[](std::size_t index) const { return words_[index]; }
  [[nodiscard]] support::Place place_of(const Word& word) const;
  [[nodiscard]] bool starts_line(std::size_t index) const;

 private:
  void paste(const support::SourcePtr& source, int depth);

  std::vector<Word> words_;
  std::vector<support::SourcePtr> sources_;
};

/// Reads a REC file, which may be in Latin-1. An error that has no place is put at `wanted_at`.
[[nodiscard]] support::SourcePtr read_file(const std::string& path, const support::Place& wanted_at = {});

/// The path of a file in the folder of another.
[[nodiscard]] std::string beside(const support::Source& source, std::string_view name);

}  // namespace hoist::pack::rec
