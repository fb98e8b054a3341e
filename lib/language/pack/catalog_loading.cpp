#include <algorithm>
#include <filesystem>
#include <utility>

#include "hoist/pack/detail/workspace.hpp"
#include "hoist/support/nearest_name.hpp"

namespace hoist::pack::detail {
namespace {

constexpr std::size_t max_import_depth = 100;
constexpr std::size_t max_pack_bytes = std::size_t{64} << 20;
constexpr std::string_view pack_extension = ".hoist";

std::string pack_name_of(const std::string& path) {
  if (path == "-") return "stdin";
  std::string name = std::filesystem::path(path).filename().string();
  if (name.ends_with(pack_extension)) name.resize(name.size() - pack_extension.size());
  return name;
}

bool is_readable_entry(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored) && !std::filesystem::is_directory(path, ignored);
}

std::string canonical_path(const std::string& path) {
  std::error_code error;
  const std::filesystem::path canonical =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  return error ? path : canonical.string();
}

void add_packs_in(const std::filesystem::path& folder, std::vector<std::string>& names) {
  std::error_code error;
  const std::size_t first = names.size();
  for (std::filesystem::directory_iterator file(folder.empty() ? "." : folder, error), end;
       !error && file != end; file.increment(error)) {
    if (file->path().extension() == pack_extension) names.push_back(file->path().stem().string());
  }
  std::sort(names.begin() + static_cast<std::ptrdiff_t>(first), names.end());
}

void add_missing(std::vector<const Pack*>& packs, const std::vector<const Pack*>& more) {
  for (const Pack* pack : more) {
    if (std::ranges::find(packs, pack) == packs.end()) packs.push_back(pack);
  }
}

}  // namespace

Catalog::Catalog(Registry registry, bool keep_builtins, Validator validator)
    : registry_(std::move(registry)), keep_builtins_(keep_builtins), validator_(std::move(validator)) {}

const Pack& Catalog::load(const std::string& name_or_path) {
  const auto is_file = [&] { return is_readable_entry(name_or_path + std::string(pack_extension)); };
  if (const PackText* text = builtin_text(name_or_path); text != nullptr && !(text->gives_way && is_file()))
    return load_builtin(name_or_path);
  std::string path = name_or_path;
  if (path != "-" && !is_readable_entry(path)) {
    if (is_readable_entry(path + std::string(pack_extension))) {
      path += pack_extension;
    } else if (path.find_first_of("/.") == std::string::npos) {
      std::vector<std::string> known = builtin_names();
      add_packs_in(".", known);
      throw support::InputError({}, "'" + path + "' is neither a built-in pack nor a file",
                                support::did_you_mean(path, known));
    }
  }
  Loading loading;
  return finish(read_file(path, {}, loading), loading, true);
}

const Pack& Catalog::load_builtin(const std::string& name) {
  if (builtin_text(name) == nullptr) throw support::InputError("there is no built-in pack '" + name + "'");
  Loading loading;
  return finish(read_builtin(name, {}, loading), loading, true);
}

const Pack& Catalog::load_text(const std::string& name, std::string text, bool in_scope) {
  auto entry = std::make_unique<Entry>();
  entry->pack.name = name;
  entry->pack.source = support::decode_source(name + std::string(pack_extension), std::move(text));
  Loading loading;
  return finish(read(std::move(entry), {}, loading), loading, in_scope);
}

void Catalog::load_draft(const std::string& path, const std::map<std::string, std::string>& unsaved,
                         Draft& into) {
  Loading loading;
  for (const auto& [name, text] : unsaved) loading.unsaved[canonical_path(name)] = &text;
  const Pack* good = read_file(path, {}, loading);
  into.pack = good != nullptr ? &finish(good, loading, true) : loading.failed[canonical_path(path)];
  into.diagnostics = std::move(loading.diagnostics);
}

const Pack& Catalog::builtin(std::string_view name) {
  Loading loading;
  return finish(read_builtin(name, {}, loading), loading, false);
}

const Pack& Catalog::finish(const Pack* pack, Loading& loading, bool in_scope) {
  if (pack == nullptr) throw support::InputError(std::move(loading.diagnostics));
  if (in_scope) {
    add_missing(scope_, {pack});
    add_missing(visible_, visible_from(*pack));
  }
  return *pack;
}

const Pack* Catalog::read_file(const std::string& path, const support::Place& from, Loading& loading) {
  auto entry = std::make_unique<Entry>();
  entry->path = canonical_path(path);
  for (const Pack* pack : loaded_) {
    if (entries_.at(pack)->path == entry->path) return pack;
  }
  if (loading.failed.contains(entry->path)) return nullptr;
  entry->pack.name = pack_name_of(path);
  try {
    const auto text = loading.unsaved.find(entry->path);
    entry->pack.source = text != loading.unsaved.end() ? support::decode_source(path, *text->second)
                                                       : support::read_source(path, max_pack_bytes);
  } catch (const support::InputError& error) {
    for (support::Diagnostic diagnostic : error.diagnostics()) {
      if (!diagnostic.place.source) diagnostic.place = from;
      loading.diagnostics.push_back(std::move(diagnostic));
    }
    return nullptr;
  }
  return read(std::move(entry), from, loading);
}

const Pack* Catalog::read_builtin(std::string_view name, const support::Place& from, Loading& loading) {
  if (const Pack* known = loaded(name, true)) return known;
  auto entry = std::make_unique<Entry>();
  entry->pack.name = name;
  entry->pack.builtin = true;
  entry->pack.source = support::make_source("<built-in>/" + entry->pack.name + std::string(pack_extension),
                                            builtin_text(name)->text);
  return read(std::move(entry), from, loading);
}

const Pack* Catalog::read(std::unique_ptr<Entry> owned, const support::Place& from, Loading& loading) {
  Entry& entry = *owned;
  Pack& pack = entry.pack;
  const auto same_name = std::ranges::find_if(loading.open, [&](const Entry* open) {
    return open->pack.name == pack.name && open->pack.builtin == pack.builtin;
  });
  if (same_name != loading.open.end() && (*same_name)->path == entry.path) {
    std::string cycle;
    for (auto open = same_name; open != loading.open.end(); ++open) cycle += (*open)->pack.name + " imports ";
    loading.add(from, "import cycle: " + cycle + pack.name, "move what they share to a pack of its own");
    return nullptr;
  }
  if (const Pack* other =
          same_name != loading.open.end() ? &(*same_name)->pack : loaded(pack.name, pack.builtin)) {
    loading.add(
        from, "two packs are named '" + pack.name + "': " + other->source->name + " and " + pack.source->name,
        "rename one of them");
    return nullptr;
  }
  if (loading.open.size() >= max_import_depth) {
    loading.add(from, "imports nest more than " + std::to_string(max_import_depth) + " deep");
    return nullptr;
  }
  entries_.emplace(&pack, std::move(owned));

  Errors errors;
  parse_pack(pack, errors);
  for (const Definition& definition : pack.definitions) {
    const auto [first, is_new] = entry.definitions.emplace(definition.name, &definition);
    if (is_new || definition.broken) continue;
    errors.add(definition.place, "'" + definition.name + "' is defined twice", "rename one of them",
               {{first->second->place, "the first definition is here"}});
  }
  for (const Clause& clause : pack.clauses) {
    if (clause.kind == Clause::Kind::function || clause.kind == Clause::Kind::analysis)
      entry.clauses[clause.name].push_back(&clause);
  }
  entry.visible = {&pack};
  loading.open.push_back(&entry);
  for (Import& import : pack.imports) {
    import.pack = follow(import, entry, loading);
    if (import.pack == nullptr) {
      errors.import_failed = true;
    } else {
      add_missing(entry.visible, visible_from(*import.pack));
    }
  }
  loading.open.pop_back();
  // A built-in pack's definitions are checked one by one, when they are used.
  if (!pack.builtin) validator_(pack, errors);

  if (errors.diagnostics.empty() && !errors.import_failed) return loaded_.emplace_back(&pack);
  std::ranges::stable_sort(errors.diagnostics, {},
                           [](const support::Diagnostic& one) { return one.place.offset; });
  loading.diagnostics.insert(loading.diagnostics.end(), errors.diagnostics.begin(), errors.diagnostics.end());
  loading.failed[entry.path] = &pack;
  return nullptr;
}

const Pack* Catalog::follow(const Import& import, const Entry& importer, Loading& loading) {
  const std::string name = import.is_path ? pack_name_of(import.target) : import.target;
  const std::filesystem::path folder = std::filesystem::path(importer.pack.source->name).parent_path();
  const bool on_disk = !importer.path.empty();
  if (on_disk) {
    const std::string path =
        (folder / (import.is_path ? import.target : name + std::string(pack_extension))).string();
    // A file that is named after a built-in pack may import that pack.
    const bool extends_builtin = name == importer.pack.name && builtin_text(name) != nullptr;
    const bool exists = is_readable_entry(path) || loading.unsaved.contains(canonical_path(path));
    if (import.is_path || (exists && !extends_builtin)) {
      return read_file(path == "-" ? "./-" : path, import.place, loading);
    }
  }
  if (const Pack* known = importer.pack.builtin ? nullptr : loaded(name, false)) return known;
  if (!import.is_path && builtin_text(name) != nullptr) return read_builtin(name, import.place, loading);

  std::vector<std::string> known = builtin_names();
  if (on_disk) add_packs_in(folder, known);
  const std::string where = on_disk
                                ? "there is no " + name + std::string(pack_extension) + " beside this file"
                                : "no pack of that name is loaded";
  loading.add(import.place, "cannot find the pack '" + name + "': it is not built in, and " + where,
              support::did_you_mean(name, known));
  return nullptr;
}

std::vector<SavedPack> Catalog::save() const {
  // Each text follows those that it imports.
  std::vector<SavedPack> packs;
  for (const Pack* pack : loaded_) {
    const bool in_scope = std::ranges::find(scope_, pack) != scope_.end();
    const bool imported = !pack->builtin && std::ranges::find(visible_, pack) != visible_.end();
    if (!in_scope && !imported) continue;
    packs.push_back({pack->name, pack->builtin ? std::nullopt : std::optional(pack->source->text), in_scope});
  }
  return packs;
}

std::vector<const Pack*> Catalog::packs_in_scope() {
  std::vector<const Pack*> packs = scope_;
  if (builtins_in_scope()) {
    for (const PackText& text : registry_.packs()) add_missing(packs, {&builtin(text.name)});
  }
  return packs;
}

const PackText* Catalog::builtin_text(std::string_view name) const {
  const auto found = std::ranges::find(registry_.packs(), name, &PackText::name);
  return found == registry_.packs().end() ? nullptr : &*found;
}

std::vector<std::string> Catalog::builtin_names() const {
  std::vector<std::string> names;
  for (const PackText& text : registry_.packs()) names.push_back(text.name);
  return names;
}

const Pack* Catalog::loaded(std::string_view name, bool is_builtin) const {
  const auto found = std::ranges::find_if(
      loaded_, [&](const Pack* pack) { return pack->name == name && pack->builtin == is_builtin; });
  return found == loaded_.end() ? nullptr : *found;
}

}  // namespace hoist::pack::detail

hoist::pack::Draft hoist::pack::read_draft(const std::string& path,
                                           const std::map<std::string, std::string>& unsaved,
                                           Registry registry) {
  Draft draft{Library(std::move(registry))};
  draft.library.workspace().catalog().load_draft(path, unsaved, draft);
  return draft;
}
