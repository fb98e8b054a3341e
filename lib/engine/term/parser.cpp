#include "hoist/term/parser.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <vector>

#include "hoist/support/diagnostic.hpp"
#include "hoist/support/numbers.hpp"
#include "lexicon.hpp"

namespace hoist::term {
namespace {

/// Types nest by recursion, and lambdas may sit in their sizes.
constexpr int deepest_type = 200;
constexpr std::uint32_t greatest_loose_index = 1U << 24;

enum Tightness : std::uint8_t { bracket, binder, pipeline, comparison, sum, product, negation };

struct Infix {
  std::string_view spelling;
  Symbol symbol;
  Tightness tightness;
};

const Infix* find_infix(std::string_view spelling) {
  static const std::array<Infix, 12> operators{{
      {"+", Symbol("add"), sum},
      {"-", Symbol("sub"), sum},
      {"*", Symbol("mul"), product},
      {"/", Symbol("div"), product},
      {"%", Symbol("mod"), product},
      {"|>", Symbol(), pipeline},
      {"==", Symbol("eq"), comparison},
      {"!=", Symbol("ne"), comparison},
      {"<", Symbol("lt"), comparison},
      {"<=", Symbol("le"), comparison},
      {">", Symbol("gt"), comparison},
      {">=", Symbol("ge"), comparison},
  }};
  const auto* found = std::ranges::find(operators, spelling, &Infix::spelling);
  return found == operators.end() ? nullptr : found;
}

/// Operator precedence over explicit stacks, so that depth costs no call stack.
class TermParser {
 public:
  TermParser(Tokens& tokens, const ParseOptions& options, int type_depth)
      : tokens_(tokens), options_(options), type_depth_(type_depth) {
    for (const std::string& name : options.scope) bind(Symbol(name));
  }

  Term parse() {
    do {
      while (!read_operand()) {
      }
    } while (read_operator());
    return std::move(operands_.back());
  }

 private:
  enum class Form : std::uint8_t { infix, negate, lambda, let_body, let_value, group, call, list, meta };

  /// Something begun, which waits for operands.
  struct Open {
    Form form;
    Tightness tightness;
    Symbol name;
    /// Its first operand, and its first token.
    std::size_t base;
    std::size_t start;
    Term type;
  };

  void open(Form form, Tightness tightness, std::size_t start, Symbol name = {}, Term type = {}) {
    open_.push_back({form, tightness, name, operands_.size(), start, std::move(type)});
  }

  void push(Term term, std::size_t start, bool written_as_call = false) {
    if (options_.places != nullptr) options_.places->record(term, tokens_.place_since(start));
    operands_.push_back(std::move(term));
    starts_.push_back(start);
    last_was_call_ = written_as_call;
  }

  void bind(Symbol name) { levels_[name].push_back(depth_++); }

  void unbind(Symbol name) {
    levels_[name].pop_back();
    --depth_;
  }

  /// True once an operand is complete; false after a prefix or an opening bracket.
  bool read_operand() {
    const std::size_t start = tokens_.position();
    const Token token = tokens_.peek();
    if (const bool negative = tokens_.at("-"); is_number(negative ? 1 : 0)) {
      if (negative) tokens_.next();
      push(read_number(negative), start);
    } else if (is_name()) {
      push(resolve(read_name()), start);
    } else if (token.kind == TokenKind::string) {
      push(Term::string(tokens_.value(tokens_.next())), start);
    } else if (token.kind == TokenKind::loose) {
      push(read_loose(), start);
    } else if (token.kind == TokenKind::meta) {
      return read_meta();
    } else {
      return read_prefix();
    }
    return true;
  }

  bool read_prefix() {
    const std::size_t start = tokens_.position();
    if (tokens_.accept("-")) {
      open(Form::negate, negation, start);
    } else if (tokens_.accept("(")) {
      open(Form::group, bracket, start);
    } else if (tokens_.accept("[")) {
      if (tokens_.accept("]")) {
        push(Term::list(std::span<const Term>()), start);
        return true;
      }
      open(Form::list, bracket, start);
    } else if (tokens_.accept("fun")) {
      read_parameters(start);
    } else if (tokens_.accept("let")) {
      open(Form::let_value, bracket, start, read_name());
      tokens_.expect("=");
    } else {
      tokens_.unexpected("a term");
    }
    return false;
  }

  void read_parameters(std::size_t start) {
    do {
      const bool bracketed = tokens_.accept("(");
      const Symbol name = read_name();
      Term type = bracketed && tokens_.accept(":") ? read_type(type_depth_ + 1) : Term();
      if (bracketed) tokens_.expect(")");
      open(Form::lambda, binder, start, name, std::move(type));
      bind(name);
      start = tokens_.position();
    } while (is_name() || tokens_.at("("));
    tokens_.expect("=>");
  }

  Term read_type(int depth) {
    if (depth > deepest_type) {
      throw support::InputError(tokens_.place(tokens_.peek()),
                                "a type may nest " + std::to_string(deepest_type) + " deep at most");
    }
    const std::size_t start = tokens_.position();
    const ParseOptions inner{options_.patterns, options_.places, {}};
    Term type;
    if (tokens_.accept("[")) {
      const Term size = TermParser(tokens_, inner, depth).parse();
      tokens_.expect("]");
      type = Term::call("array", {size, read_type(depth + 1)});
    } else if (tokens_.accept("(")) {
      std::vector<Term> parts{read_type(depth + 1)};
      while (tokens_.accept(",")) parts.push_back(read_type(depth + 1));
      tokens_.expect(")");
      type = parts.size() == 1 ? parts.front() : Term::call(Symbol("tuple"), parts);
    } else if (tokens_.at(")") || tokens_.at(",")) {
      tokens_.unexpected("a type, such as [N]f32");
    } else {
      type = TermParser(tokens_, inner, depth).parse();
      if (!type.is(Kind::call) && !type.is(Kind::meta)) {
        throw support::InputError(tokens_.place_since(start), "expected a type, such as [N]f32");
      }
    }
    if (options_.places != nullptr) options_.places->record(type, tokens_.place_since(start));
    return type;
  }

  [[nodiscard]] bool is_name() const {
    const Token& token = tokens_.peek();
    return token.kind == TokenKind::quoted_name ||
           (token.kind == TokenKind::name && !detail::is_keyword(tokens_.text(token)));
  }

  Symbol read_name() {
    if (!is_name()) tokens_.unexpected("a name");
    const Token& token = tokens_.next();
    return token.kind == TokenKind::name ? Symbol(tokens_.text(token)) : Symbol(tokens_.value(token));
  }

  [[nodiscard]] Term resolve(Symbol name) const {
    const auto bound = levels_.find(name);
    if (bound == levels_.end() || bound->second.empty()) return Term::call(name);
    return Term::variable(depth_ - 1 - bound->second.back());
  }

  [[nodiscard]] bool is_number(std::size_t ahead) const {
    const TokenKind kind = tokens_.peek(ahead).kind;
    return kind == TokenKind::integer || kind == TokenKind::real || tokens_.at("inf", ahead) ||
           tokens_.at("nan", ahead);
  }

  template <class Number>
  Number convert(const Token& token, const std::string& text, const char* range) const {
    Number value{};
    std::errc error{};
    if constexpr (std::is_floating_point_v<Number>) {
      error = support::parse_real(text, value);
    } else {
      error = std::from_chars(text.data(), text.data() + text.size(), value).ec;
    }
    if (error != std::errc()) {
      throw support::InputError(tokens_.place(token), std::string("this number does not fit in ") + range);
    }
    return value;
  }

  Term read_number(bool negative) {
    const Token& token = tokens_.next();
    const std::string text = (negative ? "-" : "") + std::string(tokens_.text(token));
    if (token.kind == TokenKind::integer) {
      return Term::integer(convert<std::int64_t>(token, text, "a 64-bit integer"));
    }
    return Term::real(convert<double>(token, text, "a 64-bit float"));
  }

  Term read_loose() {
    const Token& token = tokens_.next();
    const auto index = convert<std::uint32_t>(token, std::string(tokens_.text(token).substr(1)), "32 bits");
    if (index > greatest_loose_index)
      throw support::InputError(tokens_.place(token), "this index is too large");
    return Term::variable(depth_ + index);
  }

  bool read_meta() {
    const std::size_t start = tokens_.position();
    const Token token = tokens_.next();
    if (!options_.patterns) {
      throw support::InputError(tokens_.place(token), "a pattern variable belongs in a rule, not in a term");
    }
    const Symbol name(tokens_.value(token));
    if (tokens_.peek().offset == token.offset + token.length && tokens_.accept("[")) {
      open(Form::meta, bracket, start, name);
      return false;
    }
    Term variable = tokens_.accept("...") ? Term::meta_run(name) : Term::meta(name);
    push(std::move(variable), start);
    return true;
  }

  /// Reads what follows an operand. True if another operand must come; false at the end of the term.
  bool read_operator() {
    while (true) {
      if (tokens_.accept("(")) {
        if (tokens_.accept(")")) continue;
        open(Form::call, bracket, starts_.back());
        --open_.back().base;
        return true;
      }
      const Token& token = tokens_.peek();
      if (const Infix* infix =
              token.kind == TokenKind::punctuation ? find_infix(tokens_.text(token)) : nullptr) {
        close_down_to(infix->tightness);
        tokens_.next();
        open(Form::infix, infix->tightness, starts_.back(), infix->symbol);
        --open_.back().base;
        return true;
      }
      close_down_to(binder);
      if (open_.empty()) return false;
      if (continue_bracket()) return true;
    }
  }

  /// True after a separator; false once the innermost bracket is closed.
  bool continue_bracket() {
    Open& inner = open_.back();
    if (inner.form == Form::let_value) {
      tokens_.expect("in");
      inner.form = Form::let_body;
      inner.tightness = binder;
      bind(inner.name);
      return true;
    }
    if (inner.form == Form::group) {
      tokens_.expect(")");
      starts_.back() = inner.start;
      open_.pop_back();
      return false;
    }
    if (tokens_.accept(",")) return true;
    const bool round = inner.form == Form::call;
    if (!tokens_.accept(round ? ")" : "]")) tokens_.unexpected(round ? "',' or ')'" : "',' or ']'");
    close();
    return false;
  }

  void close_down_to(Tightness tightness) {
    while (!open_.empty() && open_.back().tightness >= tightness) close();
  }

  void close() {
    const Open inner = std::move(open_.back());
    open_.pop_back();
    Term term = build(inner, std::span(operands_).subspan(inner.base));
    if (inner.tightness == binder) unbind(inner.name);
    operands_.resize(inner.base);
    starts_.resize(inner.base);
    push(std::move(term), inner.start, inner.form == Form::call);
  }

  [[nodiscard]] Term build(const Open& form, std::span<Term> parts) const {
    switch (form.form) {
      case Form::infix:
        return form.tightness == pipeline ? pipe(parts[0], parts[1]) : Term::call(form.name, parts);
      case Form::negate:
        return Term::call("neg", {parts[0]});
      case Form::lambda:
        return Term::lambda(form.name, parts[0], form.type);
      case Form::let_body:
        return Term::let(form.name, parts[0], parts[1]);
      case Form::call:
        return Term::apply(parts[0], parts.subspan(1));
      case Form::meta:
        return Term::meta(form.name, parts);
      default:
        return Term::list(parts);
    }
  }

  /// `data |> f(a)` is `f(a, data)`; any other right side is applied to the data.
  [[nodiscard]] Term pipe(const Term& data, const Term& function) const {
    if (!last_was_call_) return Term::apply(function, {data});
    std::vector<Term> children(function.children().begin(), function.children().end());
    children.push_back(data);
    return function.rebuild(children);
  }

  Tokens& tokens_;
  const ParseOptions& options_;
  int type_depth_;
  std::vector<Open> open_;
  std::vector<Term> operands_;
  std::vector<std::size_t> starts_;
  bool last_was_call_ = false;
  std::unordered_map<Symbol, std::vector<std::uint32_t>> levels_;
  std::uint32_t depth_ = 0;
};

}  // namespace

void SourceMap::record(const Term& term, support::Place place) {
  places_.insert_or_assign(term.identity(), std::pair(term, std::move(place)));
}

std::optional<support::Place> SourceMap::find(const Term& term) const {
  const auto found = places_.find(term.identity());
  if (found == places_.end()) return std::nullopt;
  return found->second.second;
}

Term parse(Tokens& tokens, const ParseOptions& options) { return TermParser(tokens, options, 0).parse(); }

Term parse(std::shared_ptr<const support::Source> source, const ParseOptions& options) {
  Tokens tokens(std::move(source));
  Term term = parse(tokens, options);
  if (tokens.peek().kind != TokenKind::end) tokens.unexpected("an operator or the end of the term");
  return term;
}

Term parse(std::string_view text, const ParseOptions& options) {
  return parse(support::make_source("<term>", std::string(text)), options);
}

Term parse_pattern(std::string_view text) { return parse(text, {.patterns = true}); }

}  // namespace hoist::term
