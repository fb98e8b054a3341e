#include "project.hpp"

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <set>
#include <utility>

namespace hoist::server {

const std::vector<Mention>& Reading::mentions() {
  if (!mentions_) mentions_ = find_mentions(draft);
  return *mentions_;
}

const Mention* Reading::mention_at(const Json& position) {
  if (draft.pack == nullptr) return nullptr;
  const std::size_t offset = offset_of(position);
  const auto next = std::ranges::upper_bound(mentions(), offset, {},
                                             [](const Mention& mention) { return mention.place.offset; });
  if (next == mentions().begin()) return nullptr;
  const Mention& last = *(next - 1);
  return offset <= last.place.offset + last.place.length ? &last : nullptr;
}

const LineTable& Reading::lines_of(const support::SourcePtr& source) {
  return lines_.try_emplace(source, source->text).first->second;
}

Json Reading::range_of(const support::Place& place) {
  return place.source ? lines_of(place.source).range(place.offset, place.length) : LineTable("").range(0, 0);
}

void Project::set_text(const std::string& path, Document document, std::string text) {
  open_[path] = std::move(document);
  texts_[path] = std::move(text);
  forget();
}

void Project::close(const std::string& path) {
  open_.erase(path);
  texts_.erase(path);
  forget();
}

std::shared_ptr<Reading> Project::read(const std::string& path) {
  if (const auto known = readings_.find(path); known != readings_.end()) return known->second;
  // Reading a pipe or a device might never end.
  if (std::error_code failed; !open_.contains(path) && !std::filesystem::is_regular_file(path, failed))
    throw Refusal(Refusal::invalid_params, "'" + path + "' is neither open nor a file");
  auto reading = std::make_shared<Reading>(pack::read_draft(path, texts_, registry_));
  if (open_.contains(path)) readings_[path] = reading;
  return reading;
}

std::vector<std::string> Project::packs_with(std::string_view word, const std::string& neighbour) const {
  namespace fs = std::filesystem;
  std::set<std::string> paths;
  const auto search = [&](const fs::path& folder, bool below) {
    std::error_code failed;
    for (fs::recursive_directory_iterator next(folder, fs::directory_options::skip_permission_denied, failed),
         end;
         !failed && next != end; next.increment(failed)) {
      if (!below || next->path().filename().string().starts_with('.')) next.disable_recursion_pending();
      if (std::error_code ignored; next->path().extension() == ".hoist" && next->is_regular_file(ignored))
        paths.insert(canonical(next->path().string()));
    }
  };
  for (const std::string& folder : folders_) search(folder, true);
  search(fs::path(neighbour).parent_path(), false);
  for (const auto& [path, text] : texts_) paths.insert(path);

  const auto has_word = [&](const std::string& path) {
    try {
      return (texts_.contains(path) ? texts_.at(path) : support::read_source(path)->text).find(word) !=
             std::string::npos;
    } catch (const support::InputError&) {
      return false;
    }
  };
  std::vector<std::string> found;
  std::ranges::copy_if(paths, std::back_inserter(found), has_word);
  return found;
}

std::string Project::path_of(const support::Source& source) const {
  return is_built_in(source) ? source.name : canonical(source.name);
}

std::string Project::uri_of(const support::Source& source) {
  if (is_built_in(source)) {
    if (!built_in_) built_in_.emplace();
    return uri_of_path(built_in_->write(std::filesystem::path(source.name).filename().string(), source.text));
  }
  const std::string path = path_of(source);
  return open_.contains(path) ? open_.at(path).uri : uri_of_path(path);
}

Json Project::location_of(Reading& reading, const support::Place& place) {
  return {{"uri", uri_of(*place.source)}, {"range", reading.range_of(place)}};
}

}  // namespace hoist::server
