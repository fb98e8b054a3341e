#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hoist/support/files.hpp"
#include "mentions.hpp"
#include "places.hpp"

namespace hoist::server {

/// One pack, as it is written just now.
class Reading {
 public:
  explicit Reading(pack::Draft read) : draft(std::move(read)) {}

  const std::vector<Mention>& mentions();
  /// The name at a position, or just before it; else null.
  const Mention* mention_at(const Json& position);
  /// Requires `draft.pack`.
  std::size_t offset_of(const Json& position) { return lines_of(draft.pack->source).offset_of(position); }
  /// The start of the text, for no place.
  Json range_of(const support::Place& place);

  const pack::Draft draft;

 private:
  const LineTable& lines_of(const support::SourcePtr& source);

  std::optional<std::vector<Mention>> mentions_;
  std::map<support::SourcePtr, LineTable> lines_;
};

/// The packs of an editor: those that it has open, whose text may be unsaved, and the others in its folders.
/// They are known by their canonical paths.
class Project {
 public:
  struct Document {
    std::string uri;
    Json version;
  };

  explicit Project(const pack::Registry& registry) : registry_(registry) {}

  void add_folder(const std::string& path) { folders_.push_back(path); }
  void set_text(const std::string& path, Document document, std::string text);
  void close(const std::string& path);
  /// After files have changed on disk.
  void forget() {
    if (!readings_.empty()) forgotten_ = std::exchange(readings_, {});
  }
  /// Freeing a large pack takes long, so it waits until the editor has its answer.
  void free_forgotten() { forgotten_.clear(); }

  [[nodiscard]] const std::map<std::string, Document>& open() const { return open_; }
  /// Of a pack that is open.
  [[nodiscard]] const std::string& text(const std::string& path) const { return texts_.at(path); }
  [[nodiscard]] const pack::Registry& registry() const { return registry_; }

  /// Reads a pack that is not open afresh each time.
  std::shared_ptr<Reading> read(const std::string& path);
  /// The packs that are open, in the editor's folders, or beside `neighbour`, and have `word` in their text.
  [[nodiscard]] std::vector<std::string> packs_with(std::string_view word,
                                                    const std::string& neighbour) const;

  /// The canonical path of a file, or the name of a built-in pack's text.
  [[nodiscard]] std::string path_of(const support::Source& source) const;
  /// A built-in pack is written to a temporary file, so that an editor can open it.
  std::string uri_of(const support::Source& source);
  Json location_of(Reading& reading, const support::Place& place);

 private:
  const pack::Registry& registry_;
  std::vector<std::string> folders_;
  std::map<std::string, Document> open_;
  std::map<std::string, std::string> texts_;
  std::map<std::string, std::shared_ptr<Reading>> readings_;
  std::map<std::string, std::shared_ptr<Reading>> forgotten_;
  std::optional<support::TemporaryDirectory> built_in_;
};

[[nodiscard]] inline bool is_built_in(const support::Source& source) {
  return source.name.starts_with("<built-in>/");
}

}  // namespace hoist::server
