#include <algorithm>
#include <cctype>
#include <filesystem>
#include <map>
#include <set>
#include <unordered_map>

#include "hoist/match/functions.hpp"
#include "hoist/rec/rec.hpp"
#include "hoist/support/diagnostic.hpp"
#include "hoist/support/nearest_name.hpp"
#include "words.hpp"

namespace hoist::pack::rec {
namespace {

using support::InputError;

/// What all the files of a specification add to.
struct Declarations {
  struct Operator {
    /// The bare symbol.
    Term leaf;
    std::vector<std::string_view> parameters;
    std::string_view result;
  };

  std::set<std::string, std::less<>> files;
  /// Any other mention of a sort is a view of its name here.
  std::set<std::string, std::less<>> sorts;
  /// By the names of their symbols.
  std::unordered_map<std::string_view, Operator> operators;
  std::vector<RuleSet::Entry> rules;
  std::vector<Term> terms;
  /// What conditions call: `eq`, `ne`, and last the one that normalises.
  std::vector<std::shared_ptr<const Function>> functions;
};

std::string quoted(std::string_view name) { return "'" + std::string(name) + "'"; }

class FileReader {
 public:
  FileReader(const support::SourcePtr& source, Declarations& all, int depth)
      : source_(source), words_(source), all_(all), depth_(depth) {}

  void read() {
    expect("REC-SPEC");
    expect_name("the specification's name");
    if (accept(":")) {
      while (at_name()) include(words_[next_++]);
    }
    while (!accept("END-SPEC")) read_section();
    if (peek().kind != Word::Kind::end) unexpected("nothing after END-SPEC");
  }

 private:
  /// Variables are bound on a left side, used on the right and in conditions, and absent from `EVAL`.
  enum class Variables : std::uint8_t { bind, use, refuse };

  struct SortedTerm {
    Term term;
    std::string_view sort;
    const Word* first_word;
  };

  [[nodiscard]] const Word& peek() const { return words_[next_]; }

  bool accept(std::string_view text) {
    if (peek().spelling() != text) return false;
    ++next_;
    return true;
  }

  /// For the marks that are most of a long term.
  bool accept(char mark) {
    if (peek().kind != Word::Kind::mark || (*peek().start == ';' ? ',' : *peek().start) != mark) return false;
    ++next_;
    return true;
  }

  void expect(std::string_view text) {
    if (!accept(text)) unexpected(quoted(text));
  }

  [[noreturn]] void unexpected(const std::string& expected) const {
    const std::string found = peek().kind == Word::Kind::end ? "the end of the file" : quoted(peek().text());
    throw InputError(words_.place_of(peek()), "expected " + expected + ", found " + found);
  }

  [[nodiscard]] bool at_name() const { return peek().kind == Word::Kind::name; }

  const Word& expect_name(const char* what) {
    if (!at_name()) unexpected(what);
    return words_[next_++];
  }

  void include(const Word& name) {
    constexpr int deepest_include = 200;
    std::string file(name.text());
    std::ranges::transform(file, file.begin(),
                           [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); });
    const std::string path = beside(*source_, file + ".rec");
    if (!all_.files.insert(path).second) return;
    if (depth_ == deepest_include)
      throw InputError(words_.place_of(name), "specifications include each other too deeply");
    FileReader(read_file(path, words_.place_of(name)), all_, depth_ + 1).read();
  }

  void read_section() {
    if (peek().text() == "META") {
      throw InputError(words_.place_of(peek()), "META sections, which hold a script, are not supported",
                       "run the script, and put the terms that it prints under EVAL");
    }
    if (accept("SORTS")) {
      while (at_name()) all_.sorts.emplace(words_[next_++].text());
    } else if (accept("CONS") || accept("OPNS")) {
      while (at_name()) read_operator();
    } else if (accept("VARS")) {
      while (at_name()) read_variables();
    } else if (accept("RULES")) {
      while (at_name()) read_rule();
    } else if (accept("EVAL")) {
      while (at_name()) all_.terms.push_back(read_term(Variables::refuse).term);
    } else {
      unexpected("a section (SORTS, CONS, OPNS, VARS, RULES, EVAL) or END-SPEC");
    }
  }

  std::string_view read_sort() {
    const Word& sort = expect_name("a sort");
    if (!all_.sorts.contains(sort.text())) {
      const std::vector<std::string> known(all_.sorts.begin(), all_.sorts.end());
      throw InputError(words_.place_of(sort), "unknown sort " + quoted(sort.text()),
                       support::did_you_mean(sort.text(), known));
    }
    return *all_.sorts.find(sort.text());
  }

  void read_operator() {
    const Word& name = words_[next_++];
    Declarations::Operator declared{Term::call(name.text()), {}, {}};
    expect(":");
    while (at_name()) declared.parameters.push_back(read_sort());
    expect("->");
    declared.result = read_sort();
    if (!all_.operators.emplace(declared.leaf.name(), declared).second) {
      throw InputError(words_.place_of(name), quoted(name.text()) + " is declared twice");
    }
  }

  void read_variables() {
    std::vector<std::string_view> names;
    while (at_name()) names.push_back(words_[next_++].text());
    expect(":");
    const std::string_view sort = read_sort();
    for (const std::string_view name : names) variables_.insert_or_assign(name, sort);
  }

  void read_rule() {
    auto rule = std::make_shared<Rule>();
    bound_.clear();
    const SortedTerm left = read_term(Variables::bind);
    rule->place = words_.place_of(*left.first_word);
    if (left.term.is(term::Kind::meta))
      throw InputError(rule->place, "a rule's left side cannot be a bare variable");
    rule->name = std::string(left.term.name()) + '@' +
                 std::filesystem::path(rule->place.source->name).filename().string() + ':' +
                 std::to_string(line_of(rule->place));
    expect("->");
    rule->left = left.term.share();
    rule->right = of_sort(read_term(Variables::use), left.sort).share();
    // An operator may be called `if`; a new rule starts a line.
    if (!(words_.starts_line(next_) && all_.operators.contains("if")) && accept("if")) {
      rule->functions = all_.functions;
      do {
        rule->conditions.push_back(read_condition());
      } while (accept("and-if"));
    }
    all_.rules.push_back({std::move(rule)});
  }

  /// Counts on from the rule before, since `Place::line` scans the whole text.
  std::size_t line_of(const support::Place& place) {
    if (place.source != counted_.source || place.offset < counted_.offset) counted_ = {place.source, 0, 1};
    const std::string_view since =
        std::string_view(place.source->text).substr(counted_.offset, place.offset - counted_.offset);
    counted_.line += static_cast<std::size_t>(std::ranges::count(since, '\n'));
    counted_.offset = place.offset;
    return counted_.line;
  }

  Condition read_condition() {
    const SortedTerm left = read_term(Variables::use);
    const bool equal = accept("=");
    if (!equal && !accept("<>")) unexpected("'=' or '<>'");
    const Term right = of_sort(read_term(Variables::use), left.sort);
    const term::Symbol normalise = all_.functions.back()->name;
    const Term test =
        Term::call(equal ? "eq" : "ne", {Term::call(normalise, {left.term}), Term::call(normalise, {right})});
    return {{}, test.share(), words_.place_of(*left.first_word)};
  }

  [[nodiscard]] Term of_sort(SortedTerm found, std::string_view expected) const {
    if (found.sort.data() != expected.data()) {
      throw InputError(words_.place_of(*found.first_word), "expected a term of sort " + quoted(expected) +
                                                               ", found one of sort " + quoted(found.sort));
    }
    return std::move(found.term);
  }

  SortedTerm read_term(Variables variables) {
    std::vector<std::pair<const Word*, std::size_t>> open;
    std::vector<SortedTerm> done;
    do {
      const Word& name = expect_name("a term");
      if (accept('(')) {
        open.emplace_back(&name, done.size());
        continue;
      }
      done.push_back(variables_.contains(name.text()) ? variable(name, variables) : node(name, {}));
      while (!open.empty() && !accept(',')) {
        if (!accept(')')) unexpected("',' or ')'");
        const auto [head, first] = open.back();
        SortedTerm closed = node(*head, std::span(done).subspan(first));
        done.resize(first);
        done.push_back(std::move(closed));
        open.pop_back();
      }
    } while (!open.empty());
    return std::move(done.back());
  }

  SortedTerm variable(const Word& name, Variables variables) {
    if (variables == Variables::refuse)
      throw InputError(words_.place_of(name),
                       "a term to evaluate cannot have the variable " + quoted(name.text()));
    if (variables == Variables::bind) bound_.insert(name.text());
    if (!bound_.contains(name.text()))
      throw InputError(words_.place_of(name),
                       "the variable " + quoted(name.text()) + " is not on the left side");
    // With a prefix, no name means anything special in a pattern.
    return {Term::meta(term::Symbol('v' + std::string(name.text()))), variables_.at(name.text()), &name};
  }

  [[nodiscard]] SortedTerm node(const Word& name, std::span<SortedTerm> arguments) {
    const auto found = all_.operators.find(name.text());
    if (found == all_.operators.end()) {
      std::vector<std::string> known;
      for (const auto& entry : all_.operators) known.emplace_back(entry.first);
      std::ranges::sort(known);
      for (const auto& entry : variables_) known.emplace_back(entry.first);
      if (variables_.contains(name.text()))
        throw InputError(words_.place_of(name),
                         "the variable " + quoted(name.text()) + " takes no arguments");
      throw InputError(words_.place_of(name), "unknown name " + quoted(name.text()),
                       support::did_you_mean(name.text(), known));
    }
    const Declarations::Operator& declared = found->second;
    if (const std::size_t count = declared.parameters.size(); count != arguments.size()) {
      throw InputError(words_.place_of(name), quoted(name.text()) + " takes " + std::to_string(count) +
                                                  (count == 1 ? " argument, not " : " arguments, not ") +
                                                  std::to_string(arguments.size()));
    }
    children_.clear();
    for (SortedTerm& argument : arguments)
      children_.push_back(of_sort(std::move(argument), declared.parameters[children_.size()]));
    return {declared.leaf.rebuild(children_), declared.result, &name};
  }

  support::SourcePtr source_;
  Words words_;
  std::size_t next_ = 0;
  Declarations& all_;
  int depth_;
  std::map<std::string_view, std::string_view> variables_;
  std::set<std::string_view> bound_;
  /// Spares `node` an allocation.
  std::vector<Term> children_;
  struct {
    support::SourcePtr source;
    std::size_t offset = 0;
    std::size_t line = 1;
  } counted_;
};

}  // namespace

Specification load(const support::SourcePtr& source, RuleSet::Options options) {
  // The rules hold the function, so it refers to them without owning them.
  const auto self = std::make_shared<std::optional<RuleSet>>();
  auto normalise = std::make_shared<Function>();
  normalise->name = term::Symbol("normal form");
  normalise->call = [self](std::span<const Term> arguments) -> std::optional<Term> {
    RewriteResult<Term> result = self->value().innermost()(arguments[0]);
    return result ? std::optional(*std::move(result)) : std::nullopt;
  };
  normalise->innermost_of = [self] { return &self->value(); };

  Declarations all;
  for (const auto& function : standard_functions()) {
    if (function->name.name() == "eq" || function->name.name() == "ne") all.functions.push_back(function);
  }
  all.functions.push_back(normalise);
  all.files.insert(beside(*source, std::filesystem::path(source->name).filename().string()));
  FileReader(source, all, 0).read();
  RuleSet rules(std::move(all.rules), std::move(options));
  *self = rules.borrowed();
  return {std::move(rules), std::move(all.terms)};
}

Specification load(const std::string& path, RuleSet::Options options) {
  return load(read_file(path), std::move(options));
}

}  // namespace hoist::pack::rec
