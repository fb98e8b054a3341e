#include <algorithm>
#include <set>

#include "features.hpp"
#include "hoist/term/tokens.hpp"

namespace hoist::server {
namespace {

std::string name_of(const Mention& mention) {
  if (mention.definition != nullptr) return mention.definition->name;
  if (mention.first_clause != nullptr) return mention.first_clause->name;
  return mention.pack != nullptr ? mention.pack->name : std::string(mention.place.text());
}

/// Calls `visit(reading, mention)` for each mention of the same thing, in all packs of the project.
template <class Visit>
void for_each_use(Project& project, const std::string& path, const Mention& asked, const Visit& visit) {
  if (!asked.declaration.source) return;
  const std::string home = project.path_of(*asked.declaration.source);
  std::set<std::string> paths = {path};
  if (asked.kind != Mention::Kind::local) {
    for (const std::string& other : project.packs_with(name_of(asked), path)) paths.insert(other);
    if (!is_built_in(*asked.declaration.source)) paths.insert(home);
  }
  for (const std::string& other : paths) {
    const std::shared_ptr<Reading> reading = project.read(other);
    for (const Mention& mention : reading->mentions()) {
      if (mention.kind == asked.kind && mention.declaration.offset == asked.declaration.offset &&
          project.path_of(*mention.declaration.source) == home)
        visit(*reading, mention);
    }
  }
}

const Mention& renamable(Reading& reading, const Json& params) {
  const Mention* mention = reading.mention_at(params.at("position"));
  if (mention == nullptr || mention->kind == Mention::Kind::pack)
    throw Refusal(Refusal::failed,
                  "only a rule, a strategy, a function, a parameter or a variable can be renamed");
  if (!mention->declaration.source || is_built_in(*mention->declaration.source) ||
      (mention->definition != nullptr && mention->definition->native))
    throw Refusal(Refusal::failed, "'" + name_of(*mention) + "' is built in, or written in C++");
  return *mention;
}

/// The text that a name has in a pack. Throws if it is not one name.
std::string spelling_of(std::string name, bool is_variable) {
  if (is_variable && !name.starts_with('?')) name.insert(0, "?");
  const term::Tokens tokens(support::make_source("", name));
  if (tokens.peek().kind != (is_variable ? term::TokenKind::meta : term::TokenKind::name) ||
      tokens.text(tokens.peek()) != name || name == "?")
    throw Refusal(Refusal::failed, "'" + name + "' is no name");
  return name;
}

/// For each name of a pack in turn, the first that means the same, and whether that is declared in the pack.
std::vector<std::pair<std::size_t, bool>> meanings_in(const std::vector<Mention>& mentions) {
  std::map<std::pair<const support::Source*, std::size_t>, std::size_t> firsts;
  std::vector<std::pair<std::size_t, bool>> meanings;
  for (const Mention& mention : mentions) {
    const support::Place& declaration = mention.declaration;
    meanings.emplace_back(
        firsts.try_emplace({declaration.source.get(), declaration.offset}, meanings.size()).first->second,
        declaration.source == mention.place.source);
  }
  return meanings;
}

}  // namespace

Json definition(Project& project, const Json& params) {
  const std::shared_ptr<Reading> reading = project.read(document_path(params));
  const Mention* mention = reading->mention_at(params.at("position"));
  return mention != nullptr && mention->declaration.source
             ? project.location_of(*reading, mention->declaration)
             : Json();
}

Json references(Project& project, const Json& params) {
  const std::string path = document_path(params);
  const std::shared_ptr<Reading> reading = project.read(path);
  const bool with_declaration = params.value("context", Json::object()).value("includeDeclaration", true);
  Json found = Json::array();
  if (const Mention* asked = reading->mention_at(params.at("position"))) {
    for_each_use(project, path, *asked, [&](Reading& user, const Mention& use) {
      const bool declares =
          use.place.source == use.declaration.source && use.place.offset == use.declaration.offset;
      if (with_declaration || !declares) found.push_back(project.location_of(user, use.place));
    });
  }
  return found;
}

Json prepare_rename(Project& project, const Json& params) {
  const std::shared_ptr<Reading> reading = project.read(document_path(params));
  return reading->range_of(renamable(*reading, params).place);
}

Json rename(Project& project, const Json& params) {
  const std::string path = document_path(params);
  const std::shared_ptr<Reading> reading = project.read(path);
  const Mention& asked = renamable(*reading, params);
  const std::string name =
      spelling_of(params.at("newName").get<std::string>(), asked.place.text().starts_with('?'));

  Json changes = Json::object();
  std::map<std::string, std::vector<support::Place>> places;
  for_each_use(project, path, asked, [&](Reading& user, const Mention& use) {
    changes[project.uri_of(*use.place.source)].push_back(
        {{"range", user.range_of(use.place)}, {"newText", name}});
    places[project.path_of(*use.place.source)].push_back(use.place);
  });

  // The new name may be a keyword, hide another name or turn a symbol into a call. Reading the result tells.
  std::map<std::string, std::string> renamed;
  for (const auto& [other, document] : project.open()) renamed[other] = project.text(other);
  for (const auto& [other, uses] : places) {
    std::string& text = renamed[other] = uses.front().source->text;
    for (auto use = uses.rbegin(); use != uses.rend(); ++use) text.replace(use->offset, use->length, name);
  }
  for (const auto& [other, uses] : places) {
    const std::shared_ptr<Reading> before = project.read(other);
    Reading after(pack::read_draft(other, renamed, project.registry()));
    if (after.draft.diagnostics.size() > before->draft.diagnostics.size())
      throw Refusal(Refusal::failed,
                    "'" + name + "' cannot be used: " + after.draft.diagnostics.front().message);
    if (meanings_in(after.mentions()) != meanings_in(before->mentions()))
      throw Refusal(Refusal::failed, "'" + name + "' is in use in " + other);
  }
  return {{"changes", changes}};
}

Json document_symbols(Project& project, const Json& params) {
  enum SymbolKind : std::uint8_t { method = 6, function = 12, operation = 25 };
  const std::shared_ptr<Reading> reading = project.read(document_path(params));
  Json symbols = Json::array();
  if (reading->draft.pack == nullptr) return symbols;
  const auto add = [&](const auto& declared, SymbolKind kind) {
    if (declared.name.empty() || !declared.extent.source) return;
    symbols.push_back({{"name", declared.name},
                       {"kind", static_cast<int>(kind)},
                       {"range", reading->range_of(declared.extent)},
                       {"selectionRange", reading->range_of(declared.place)}});
  };
  for (const pack::Definition& one : reading->draft.pack->definitions)
    add(one, one.is_rule() ? operation : method);
  for (const pack::Clause& clause : reading->draft.pack->clauses) add(clause, function);
  return symbols;
}

}  // namespace hoist::server
