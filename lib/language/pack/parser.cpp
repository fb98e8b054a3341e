#include "hoist/pack/detail/parser.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "hoist/pack/detail/words.hpp"
#include "hoist/support/nearest_name.hpp"

namespace hoist::pack::detail {
namespace {

using support::InputError;
using term::TokenKind;

constexpr std::size_t max_parameters = 1000;
constexpr std::array<std::string_view, 13> declaration_words = {
    "rule",    "strategy", "test",     "import",   "operator", "native", "assume",
    "meaning", "sample",   "function", "analysis", "merge",    "claim"};

/// The runs of `##` lines in the text before a token. The last is empty unless it touches the token.
std::vector<std::string> comment_blocks(std::string_view text, bool starts_file) {
  std::vector<std::string> blocks(1);
  // The first line is the rest of the line before.
  if (!starts_file) text.remove_prefix(std::min(text.find('\n'), text.size()));
  for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    std::string_view line = text.substr(0, end);
    text.remove_prefix(end + 1);
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    line = line.substr(0, line.find_last_not_of(" \t\r") + 1);
    if (line.starts_with("##")) {
      line.remove_prefix(line.starts_with("## ") || line.starts_with("##\t") ? 3 : 2);
      blocks.back().append(blocks.back().empty() ? "" : "\n").append(line);
    } else if (line.empty() && !blocks.back().empty()) {
      blocks.emplace_back();
    }
  }
  return blocks;
}

class PackParser {
 public:
  PackParser(Pack& pack, Errors& errors) : pack_(pack), errors_(errors), tokens_(pack.source) {}

  void parse() {
    const std::vector<std::string> opening = comment_blocks(tokens_.leading_text(), true);
    if (opening.size() > 1 || !(at_definition() || clause_kind())) {
      pack_.comment = opening.front();
    }
    while (tokens_.peek().kind != TokenKind::end) {
      start_ = tokens_.position();
      try {
        declaration();
      } catch (const InputError& error) {
        recover(error);
      }
    }
    for (const std::size_t index : without_domain_)
      pack_.definitions[index].domain = assumed_.value_or(Domain::all);
    for (const std::size_t index : clauses_without_domain_)
      pack_.clauses[index].domain = assumed_.value_or(Domain::all);
  }

 private:
  [[nodiscard]] bool at_definition() const {
    return tokens_.at("rule") || tokens_.at("strategy") || tokens_.at("native");
  }

  [[nodiscard]] std::optional<Clause::Kind> clause_kind() const {
    using enum Clause::Kind;
    for (const Clause::Kind kind : {function, analysis, merge, claim}) {
      if (tokens_.at(keyword_of(kind))) return kind;
    }
    return std::nullopt;
  }

  void declaration() {
    if (at_definition()) return definition();
    if (const auto kind = clause_kind()) return clause(*kind);
    if (tokens_.accept("test")) return test();
    if (tokens_.accept("import")) return imports();
    if (tokens_.accept("operator")) return operators();
    if (tokens_.accept("assume")) return assumption();
    if (tokens_.accept("meaning")) return meaning();
    if (tokens_.accept("sample")) return sample();
    unexpected_word("a declaration, such as 'rule', 'strategy', 'test' or 'import'",
                    {declaration_words.begin(), declaration_words.end()});
  }

  [[noreturn]] void unexpected_word(std::string_view expected, const std::vector<std::string>& words) const {
    if (tokens_.peek().kind == TokenKind::name) {
      const std::string found = tokens_.value(tokens_.peek());
      if (std::string fix = support::did_you_mean(found, words); !fix.empty()) {
        throw InputError(tokens_.place(tokens_.peek()),
                         "expected " + std::string(expected) + ", found '" + found + "'", std::move(fix));
      }
    }
    tokens_.unexpected(expected);
  }

  [[nodiscard]] bool at_keyword() const {
    return std::ranges::any_of(declaration_words, [&](std::string_view known) { return tokens_.at(known); });
  }

  // The words are not reserved, so only a following operand tells a declaration from a symbol.
  [[nodiscard]] bool at_declaration() const {
    const TokenKind following = tokens_.peek(1).kind;
    if (tokens_.starts_line() && tokens_.at("test") && (tokens_.at("$", 1) || tokens_.at("@", 1)))
      return true;
    return tokens_.starts_line() && following != TokenKind::punctuation && following != TokenKind::end &&
           at_keyword();
  }

  /// Past an error, a line that starts like `rul name` has an error of its own.
  [[nodiscard]] bool at_misspelt_keyword(const support::Place& error) const {
    return tokens_.peek().offset > error.offset && tokens_.leading_text().ends_with('\n') &&
           tokens_.peek().kind == TokenKind::name && tokens_.peek(1).kind == TokenKind::name &&
           support::nearest_name(tokens_.text(tokens_.peek()),
                                 {declaration_words.begin(), declaration_words.end()}) &&
           !tokens_.at("let");
  }

  /// A declaration must end its line, or be followed by another.
  void finish() const {
    if (at_keyword() || tokens_.peek().kind == TokenKind::end) return;
    if (tokens_.starts_line() && tokens_.peek().kind == TokenKind::name && !swallowed_keyword()) return;
    const support::Place place = tokens_.place(tokens_.peek());
    if (tokens_.at("if") || tokens_.at("when")) {
      throw InputError(place, "a condition starts with 'where'",
                       "write 'where' for '" + tokens_.value(tokens_.peek()) + "'");
    }
    if (tokens_.at("and") || place.text() == "&") {
      throw InputError(place, "conditions are joined by commas", "write 'where first, second'");
    }
    if (tokens_.at(";")) throw InputError(place, "a declaration does not end with ';'", "remove it");
    tokens_.unexpected("the end of the declaration");
  }

  [[nodiscard]] bool swallowed_keyword() const {
    const std::string_view last = tokens_.place_since(tokens_.position() - 1).text();
    return std::ranges::find(declaration_words, last) != declaration_words.end();
  }

  void recover(const InputError& error) {
    tokens_.seek(start_);
    if (tokens_.at("import")) errors_.import_failed = true;
    const support::Diagnostic& found = error.diagnostics().front();
    do {
      tokens_.next();
    } while (tokens_.peek().kind != TokenKind::end && !at_declaration() && !at_misspelt_keyword(found.place));
    if (open_extent_ != nullptr) *std::exchange(open_extent_, nullptr) = tokens_.place_since(start_);
    // After a term, the first slash reads as a division.
    const std::size_t before = std::max<std::size_t>(found.place.offset, 1) - 1;
    if (const std::size_t slashes = pack_.source->text.substr(before, 3).find("//");
        slashes != std::string::npos) {
      return errors_.add({pack_.source, before + slashes, 2}, "a comment starts with '#', not '//'");
    }
    if (tokens_.peek().kind == TokenKind::end || found.place.offset < tokens_.peek().offset)
      return errors_.add(error);
    // The parser ran on into the next declaration, which is not to blame.
    const support::Place last = tokens_.place_since(tokens_.position() - 1);
    if (found.place.offset == tokens_.peek().offset) return errors_.add(last, found.message, found.fix);
    errors_.add(last,
                "this declaration is unfinished: something must follow '" + std::string(last.text()) + "'");
  }

  std::string word(std::string_view expected) {
    if (tokens_.peek().kind != TokenKind::name) tokens_.unexpected(expected);
    return tokens_.value(tokens_.next());
  }

  Term read_term(bool patterns, std::span<const std::string> scope = {}, support::Place* place = nullptr) {
    const std::size_t start = tokens_.position();
    Term result = parse_term(tokens_, {patterns, pack_.places.get(), scope});
    if (place != nullptr) *place = tokens_.place_since(start);
    return result;
  }

  /// A declaration is in the pack from its start, and counts as broken until it is closed.
  template <class Declaration>
  Declaration& open(std::vector<Declaration>& list, support::Place Declaration::*extent) {
    Declaration& made = list.emplace_back();
    made.broken = true;
    open_extent_ = &(made.*extent);
    return made;
  }

  void close(bool& broken) {
    finish();
    *std::exchange(open_extent_, nullptr) = tokens_.place_since(start_);
    broken = false;
  }

  void definition() {
    std::string comment = comment_blocks(tokens_.leading_text(), start_ == 0).back();
    const bool native = tokens_.accept("native");
    const bool is_rule = tokens_.accept("rule");
    if (!is_rule && !tokens_.accept("strategy")) tokens_.unexpected("'rule' or 'strategy'");
    std::string name = word(is_rule ? "the rule's name" : "the strategy's name");
    Definition& made = open(pack_.definitions, &Definition::extent);
    made.kind = is_rule ? Definition::Kind::rule : Definition::Kind::strategy;
    made.native = native;
    made.name = std::move(name);
    made.comment = std::move(comment);
    made.place = tokens_.place_since(tokens_.position() - 1);
    made.pack = &pack_;
    if (tokens_.accept("(")) parameters(made);
    if (!made.native && made.is_rule()) rule_sides(made);
    if (!made.native && !made.is_rule()) {
      tokens_.expect("=");
      parse_expression(tokens_, {.places = pack_.places.get(), .scope = made.parameters}, made.body);
    }
    if (is_rule && tokens_.accept("for")) {
      made.domain = domain();
    } else {
      without_domain_.push_back(pack_.definitions.size() - 1);
    }
    close(made.broken);
  }

  void parameters(Definition& made) {
    do {
      const support::Place place = tokens_.place(tokens_.peek());
      if (tokens_.peek().kind == TokenKind::meta) {
        throw InputError(place, "a parameter is not a pattern variable", "write it without the '?'");
      }
      if (made.parameters.size() == max_parameters) {
        throw InputError(
            place, "'" + made.name + "' has more than " + std::to_string(max_parameters) + " parameters");
      }
      std::string name = word("a parameter's name");
      if (std::ranges::find(made.parameters, name) != made.parameters.end()) {
        throw InputError(place, "two parameters are named '" + name + "'");
      }
      if (made.native && tokens_.accept("...")) name += "...";
      made.parameters.push_back(std::move(name));
      made.parameter_places.push_back(place);
    } while (tokens_.accept(","));
    tokens_.expect(")");
  }

  void rule_sides(Definition& rule) {
    tokens_.expect(":");
    rule.left = read_term(true, rule.parameters, &rule.left_place);
    tokens_.expect("=>");
    rule.right = read_term(true, rule.parameters, &rule.right_place);
    conditions(rule.parameters, rule.conditions);
  }

  void conditions(std::span<const std::string> scope, std::vector<Condition>& into) {
    if (!tokens_.accept("where")) return;
    do {
      const std::size_t start = tokens_.position();
      Condition& condition = into.emplace_back();
      if (!negated_match(scope, condition)) {
        condition.value = read_term(true, scope);
        if (tokens_.accept("=")) {
          std::swap(condition.pattern, condition.value);
          condition.value = read_term(true, scope);
        }
      }
      condition.place = tokens_.place_since(start);
    } while (tokens_.accept(","));
  }

  /// Reads `!(pattern = value)`, or nothing.
  bool negated_match(std::span<const std::string> scope, Condition& into) {
    const std::size_t start = tokens_.position();
    if (tokens_.accept("!") && tokens_.accept("(")) {
      Term pattern = read_term(true, scope);
      if (tokens_.accept("=")) {
        into.negated = true;
        into.pattern = std::move(pattern);
        into.value = read_term(true, scope);
        tokens_.expect(")");
        return true;
      }
    }
    tokens_.seek(start);
    return false;
  }

  void clause(Clause::Kind kind) {
    std::string comment = comment_blocks(tokens_.leading_text(), start_ == 0).back();
    tokens_.next();
    const term::Token name = tokens_.peek();
    if (name.kind != TokenKind::name && name.kind != TokenKind::quoted_name) {
      tokens_.unexpected(kind == Clause::Kind::function ? "the function's name" : "the analysis's name");
    }
    Clause& made = open(pack_.clauses, &Clause::extent);
    made.kind = kind;
    made.name = tokens_.value(name);
    made.comment = std::move(comment);
    made.place = tokens_.place(name);
    made.pack = &pack_;
    made.left = clause_head(made);
    if (kind != Clause::Kind::claim && tokens_.at("=>")) {
      throw InputError(tokens_.place(tokens_.peek()), "a clause is no rewrite", "write '=' for '=>'");
    }
    tokens_.expect(kind == Clause::Kind::claim ? ":" : "=");
    made.right = read_term(true);
    conditions({}, made.conditions);
    if (tokens_.accept("for")) {
      made.domain = domain();
    } else {
      clauses_without_domain_.push_back(pack_.clauses.size() - 1);
    }
    close(made.broken);
  }

  Term clause_head(const Clause& clause) {
    Term head = read_term(true);
    const bool is_call = head.is(term::Symbol(clause.name)) && !head.has_attributes();
    if (clause.kind == Clause::Kind::function) {
      if (is_call) return head;
      throw InputError(pack_.place_of(head), "a function's clause starts with its name and its arguments",
                       "write 'function " + clause.name + "(?x) = ...'");
    }
    const bool is_merge = clause.kind == Clause::Kind::merge;
    if (is_call && head.arity() == (is_merge ? 2 : 1) &&
        std::ranges::none_of(head.children(),
                             [](const Term& part) { return part.is(term::Kind::meta_run); })) {
      return head;
    }
    throw InputError(pack_.place_of(head),
                     is_merge ? "a merge takes two facts" : "an analysis takes one term",
                     "write '" + std::string(keyword_of(clause.kind)) + " " + clause.name +
                         (is_merge ? "(?p, ?q)'" : "(?t)'"));
  }

  Domain domain() {
    if (tokens_.accept("reals")) return Domain::reals;
    if (tokens_.accept("integers")) return Domain::integers;
    if (tokens_.accept("floats")) return Domain::floats;
    unexpected_word("'reals', 'integers' or 'floats'", {"reals", "integers", "floats"});
  }

  void assumption() {
    const Domain named = domain();
    if (assumed_) throw InputError(tokens_.place_since(start_), "a file has at most one 'assume'");
    assumed_ = named;
    finish();
  }

  void test() {
    Test& made = open(pack_.tests, &Test::place);
    if (tokens_.at("$")) {
      made.input = parse_term(tokens_, {.places = pack_.places.get(), .computed = true});
      made.strategy.name = "id";
      made.strategy.place = pack_.place_of(made.input);
      if (!made.input.is(term::Form::computed) || made.input.has_attributes()) {
        throw InputError(made.strategy.place, "a test of a value is one $(...)",
                         "put it all inside the brackets");
      }
    } else {
      parse_expression(tokens_, {.places = pack_.places.get()}, made.strategy);
      tokens_.expect(":");
      made.input = read_term(false);
    }
    if (!tokens_.accept("fails")) {
      if (!tokens_.accept("=>")) unexpected_word("'=>' or 'fails'", {"fails"});
      made.expected = read_term(false);
    }
    close(made.broken);
  }

  void imports() {
    do {
      const TokenKind kind = tokens_.peek().kind;
      if (kind != TokenKind::name && kind != TokenKind::quoted_name && kind != TokenKind::string) {
        tokens_.unexpected("a pack's name, or a path in quotes");
      }
      const term::Token& token = tokens_.next();
      if (tokens_.at(".") || tokens_.at("/") || tokens_.at("-")) {
        throw InputError(tokens_.place(token), "this is not a pack's name",
                         "put a path in quotes: import \"folder/my-pack.hoist\"");
      }
      if (tokens_.value(token).empty()) throw InputError(tokens_.place(token), "this import names no pack");
      pack_.imports.push_back({tokens_.value(token), kind == TokenKind::string, tokens_.place(token)});
    } while (tokens_.accept(","));
    finish();
  }

  term::Symbol operator_symbol() {
    if (tokens_.accept("+")) return term::Symbol("add");
    if (tokens_.accept("*")) return term::Symbol("mul");
    if (tokens_.peek().kind == TokenKind::quoted_name) return term::Symbol(tokens_.value(tokens_.next()));
    return term::Symbol(word("an operator's name"));
  }

  void operators() {
    std::vector<std::pair<term::Symbol, support::Place>> symbols;
    do {
      const support::Place place = tokens_.place(tokens_.peek());
      symbols.emplace_back(operator_symbol(), place);
    } while (tokens_.accept(","));
    tokens_.expect(":");
    Laws laws;
    do {
      law(laws);
    } while (tokens_.accept(",") ||
             (tokens_.peek().kind == TokenKind::name && !tokens_.starts_line() && !at_keyword()));
    finish();
    for (const auto& [symbol, place] : symbols) {
      if (std::ranges::find(pack_.laws, symbol, &Laws::symbol) != pack_.laws.end()) {
        throw InputError(place, "the laws of '" + std::string(symbol.name()) + "' are declared twice",
                         "give them all in one declaration");
      }
      laws.symbol = symbol;
      pack_.laws.push_back(laws);
      pack_.law_places.push_back(place);
    }
  }

  void law(Laws& laws) {
    if (tokens_.accept("assoc")) {
      laws.associative = true;
    } else if (tokens_.accept("comm")) {
      laws.commutative = true;
    } else if (tokens_.accept("unit")) {
      laws.unit = read_term(false);
    } else {
      unexpected_word("'assoc', 'comm' or 'unit(...)'", {"assoc", "comm", "unit"});
    }
  }

  void meaning() {
    Meaning& made = open(pack_.meanings, &Meaning::place);
    made.left = read_term(true);
    tokens_.expect("=");
    made.right = read_term(true);
    close(made.broken);
  }

  void sample() {
    Sample& made = open(pack_.samples, &Sample::place);
    do {
      if (tokens_.peek().kind != TokenKind::meta) tokens_.unexpected("a pattern variable");
      made.variable_places.push_back(tokens_.place(tokens_.peek()));
      made.variables.push_back(tokens_.value(tokens_.next()));
    } while (tokens_.accept(","));
    tokens_.expect(":");
    made.choices = read_term(true);
    if (tokens_.accept("..")) {
      range(made);
    } else if (!made.choices.is(term::Kind::list) || made.choices.arity() == 0) {
      throw InputError(pack_.place_of(made.choices), "samples are a list of at least one term",
                       "write them as [a, b], or a range as 0..255");
    }
    close(made.broken);
  }

  void range(Sample& made) {
    made.is_range = true;
    made.choices = Term::list({made.choices, read_term(true)}).share();
    for (const Term& end : made.choices.children()) {
      if (!end.is_integer() || end.has_attributes()) {
        throw InputError(pack_.place_of(end), "the ends of a range are integers");
      }
    }
    if (term::compare(made.choices[0], made.choices[1]) > 0) {
      throw InputError(pack_.place_of(made.choices[1]), "this range is empty", "write its lower end first");
    }
  }

  Pack& pack_;
  Errors& errors_;
  term::Tokens tokens_;
  /// The position of the current declaration's first token, and its extent while it is open.
  std::size_t start_ = 0;
  support::Place* open_extent_ = nullptr;
  std::optional<Domain> assumed_;
  std::vector<std::size_t> without_domain_;
  std::vector<std::size_t> clauses_without_domain_;
};

}  // namespace

void parse_pack(Pack& pack, Errors& errors) { PackParser(pack, errors).parse(); }

}  // namespace hoist::pack::detail
