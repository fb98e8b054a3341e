#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include "features.hpp"
#include "hoist/match/clauses.hpp"
#include "hoist/pack/detail/words.hpp"
#include "hoist/pack/detail/workspace.hpp"
#include "hoist/term/tokens.hpp"

namespace hoist::server {
namespace {

/// A fence is longer than any run of backticks in its text.
std::string as_code(std::string_view text) {
  std::string fence = "```";
  while (text.find(fence) != std::string_view::npos) fence += '`';
  return fence + "hoist\n" + std::string(text) + '\n' + fence + '\n';
}

std::string describe_built_in(std::string_view name) {
  const pack::detail::Combinator* combinator = pack::detail::find_combinator(name);
  if (combinator == nullptr) return as_code(name) + "Built in.";
  std::vector<std::string> parameters;
  for (const char kind : combinator->parameters)
    parameters.emplace_back(kind == 's'   ? "strategy"
                            : kind == 'n' ? "count"
                            : kind == '+' ? "…"
                            : kind == 'c' ? "cost"
                                          : "term");
  return as_code(std::string(name) +
                 (parameters.empty() ? "" : '(' + pack::detail::joined(parameters, ", ") + ')')) +
         "A strategy of the language.";
}

std::string describe(const Mention& mention) {
  if (mention.kind == Mention::Kind::built_in) return describe_built_in(mention.place.text());
  if (mention.kind == Mention::Kind::local)
    return as_code(mention.place.text()) +
           (mention.place.text().starts_with('?') ? "A pattern variable." : "A parameter.");
  if (mention.pack != nullptr) return as_code("import " + mention.pack->name) + mention.pack->comment;
  if (mention.definition != nullptr) {
    const pack::Definition& named = *mention.definition;
    return as_code(named.extent.source ? named.extent.text() : named.name) + named.comment + "\n\nFrom `" +
           named.pack->name + "`.";
  }
  std::vector<std::string> clauses;
  for (const pack::Clause& clause : mention.first_clause->pack->clauses) {
    if (clause.name == mention.first_clause->name && clause.extent.source)
      clauses.emplace_back(clause.extent.text());
  }
  return as_code(pack::detail::joined(clauses, "\n")) + mention.first_clause->comment;
}

/// What can stand at a place. It goes by the tokens, since the declaration there is usually unfinished.
class Completer {
 public:
  Completer(Reading& reading, std::size_t cursor)
      : reading_(reading),
        pack_(*reading.draft.pack),
        catalog_(reading.draft.library.workspace().catalog()),
        cursor_(cursor),
        word_start_(cursor) {
    const std::string& text = pack_.source->text;
    const auto is_in_word = [](unsigned char byte) {
      return std::isalnum(byte) != 0 || byte == '_' || byte == '\'' || byte >= 0x80;
    };
    while (word_start_ > 0 && is_in_word(text[word_start_ - 1])) --word_start_;
    if (word_start_ > 0 && text[word_start_ - 1] == '?') --word_start_;
    read_declaration();
  }

  Json complete() {
    const std::string& text = pack_.source->text;
    if (is_in_comment_) return items_;
    if (word_start_ < cursor_ && text[word_start_] == '?') {
      for (const std::string& name : variables_) add(name, variable);
    } else if (word_start_ == 0 || text[word_start_ - 1] == '\n' || before_.empty()) {
      for (const std::string_view word : declaration_words) add(std::string(word), keyword);
    } else if (before_.back() == "import") {
      for (const pack::PackText& built_in : catalog_.registry().packs()) add(built_in.name, module);
    } else if (before_.size() >= 2 && before_.back() == ".") {
      add_members(before_[before_.size() - 2]);
    } else {
      const bool is_strategy =
          before_[0] == "strategy" ||
          (before_[0] == "test" && std::ranges::count(before_, ":") + std::ranges::count(before_, "$") == 0);
      add_names(is_strategy);
    }
    return std::move(items_);
  }

 private:
  enum ItemKind : std::uint8_t { method = 2, function = 3, variable = 6, module = 9, keyword = 14 };
  static constexpr std::array<std::string_view, 13> declaration_words = {
      "rule",  "strategy", "test",    "import", "operator", "function", "analysis",
      "merge", "claim",    "meaning", "sample", "assume",   "native"};

  void read_declaration() {
    std::size_t last_end = 0;
    for (term::Tokens tokens(pack_.source); tokens.peek().kind != term::TokenKind::end; tokens.next()) {
      const term::Token& token = tokens.peek();
      const std::string_view text = tokens.text(token);
      if (tokens.starts_line() && std::ranges::count(declaration_words, text) != 0) {
        if (token.offset >= cursor_) break;
        before_.clear();
        variables_.clear();
      }
      if (token.offset < word_start_) {
        before_.push_back(text);
        last_end = token.offset + token.length;
      }
      if (token.kind == term::TokenKind::meta && token.offset != word_start_ && text != "?")
        variables_.emplace(text);
    }
    const std::string_view gap =
        std::string_view(pack_.source->text).substr(0, cursor_).substr(std::min(last_end, cursor_));
    is_in_comment_ = gap.substr(gap.rfind('\n') + 1).find('#') != std::string_view::npos;
  }

  void add(const std::string& label, ItemKind kind, const pack::Definition* definition = nullptr) {
    if (label.empty() || !seen_.insert(label).second) return;
    Json item = {{"label", label}, {"kind", static_cast<int>(kind)}};
    // Editors do not count the `?` as a part of the word.
    if (label.starts_with('?'))
      item["textEdit"] = {{"range", reading_.range_of({pack_.source, word_start_, cursor_ - word_start_})},
                          {"newText", label}};
    if (definition != nullptr)
      item["detail"] =
          (definition->is_rule() ? "rule " : "strategy ") + pack::detail::heading_of(*definition);
    if (definition != nullptr && !definition->comment.empty()) item["documentation"] = definition->comment;
    items_.push_back(std::move(item));
  }

  void add_members(std::string_view qualifier) {
    const pack::Expression all{.qualifier = std::string(qualifier), .name = "rules"};
    for (const pack::Pack* named : catalog_.resolve(all, &pack_).packs) {
      for (const pack::Definition& member : named->definitions) add(member.name, method, &member);
      add("rules", keyword);
    }
  }

  void add_names(bool is_strategy) {
    if (before_.size() > 2 && before_[2] == "(" && (before_[0] == "rule" || before_[0] == "strategy")) {
      for (std::size_t at = 3; at < before_.size() && before_[at - 1] != ")"; at += 2)
        add(std::string(before_[at]), variable);
    }
    // A pack with errors is in no scope, but its imports are loaded.
    std::vector<const pack::Pack*> visible = {&pack_};
    for (const pack::Pack* other : catalog_.visible_from(pack_)) visible.push_back(other);
    for (const pack::Pack* one : visible) {
      for (const pack::Definition& member : one->definitions) {
        if (is_strategy || !member.is_rule()) add(member.name, method, &member);
      }
      if (is_strategy && one != &pack_) add(one->name, module);
    }
    if (is_strategy) {
      for (const std::string& name : catalog_.names(&pack_)) add(name, keyword);
      return;
    }
    for (const std::string& name : catalog_.function_names(&pack_)) add(name, function);
    for (const auto& computed : pack::computed_functions()) add(std::string(computed->name.name()), function);
    add("where", keyword);
  }

  Reading& reading_;
  const pack::Pack& pack_;
  pack::detail::Catalog& catalog_;
  std::size_t cursor_;
  std::size_t word_start_;
  /// The tokens of the declaration, up to the word.
  std::vector<std::string_view> before_;
  std::set<std::string> variables_;
  bool is_in_comment_ = false;
  std::set<std::string> seen_;
  Json items_ = Json::array();
};

}  // namespace

Json hover(Project& project, const Json& params) {
  const std::shared_ptr<Reading> reading = project.read(document_path(params));
  const Mention* mention = reading->mention_at(params.at("position"));
  if (mention == nullptr) return {};
  return {{"contents", {{"kind", "markdown"}, {"value", describe(*mention)}}},
          {"range", reading->range_of(mention->place)}};
}

Json completion(Project& project, const Json& params) {
  const std::shared_ptr<Reading> reading = project.read(document_path(params));
  return reading->draft.pack != nullptr
             ? Completer(*reading, reading->offset_of(params.at("position"))).complete()
             : Json::array();
}

}  // namespace hoist::server
