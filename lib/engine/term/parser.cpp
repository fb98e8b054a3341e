#include "hoist/term/parser.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <new>
#include <unordered_set>
#include <vector>

#include "hoist/support/diagnostic.hpp"
#include "hoist/support/numbers.hpp"
#include "hoist/term/detail/make.hpp"
#include "hoist/term/integers.hpp"
#include "lexicon.hpp"

namespace hoist::term {
namespace {

/// Types nest by recursion, and lambdas may sit in their sizes.
constexpr int deepest_type = 200;
constexpr std::uint32_t greatest_loose_index = 1U << 24;

enum Tightness : std::uint8_t {
  bracket,
  binder,
  alternative,
  pipeline,
  disjunction,
  conjunction,
  comparison,
  sum,
  product,
  negation
};

struct Infix {
  std::string_view spelling;
  Symbol symbol;
  Tightness tightness;
};

const Infix* find_infix(std::string_view spelling) {
  static const std::array<Infix, 14> operators{{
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
      {"&&", Symbol("and"), conjunction},
      {"||", Symbol("or"), disjunction},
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
  enum class Shape : std::uint8_t {
    infix,
    prefix,
    lambda,
    let_body,
    let_value,
    group,
    call,
    list,
    meta,
    attributes,
    alias,
    either,
    computed
  };

  /// Something begun, which waits for operands.
  struct Open {
    Shape shape;
    Tightness tightness;
    Symbol name;
    /// Its first operand, and its first token.
    std::size_t base;
    std::size_t start;
    Term type;
    /// Of attributes: they are written after a call's arguments.
    bool follows_call = false;
  };

  void open(Shape shape, Tightness tightness, std::size_t start, Symbol name = {}, Term type = {}) {
    open_.push_back({shape, tightness, name, operands_.size(), start, std::move(type)});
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
      open(Shape::prefix, negation, start, Symbol("neg"));
    } else if (tokens_.accept("!")) {
      open(Shape::prefix, negation, start, Symbol("not"));
    } else if (tokens_.at("$")) {
      if (!options_.patterns && !options_.computed) refuse_outside_rules("a computed value");
      tokens_.next();
      tokens_.expect("(");
      open(Shape::computed, bracket, start);
    } else if (tokens_.accept("(")) {
      open(Shape::group, bracket, start);
    } else if (tokens_.accept("[")) {
      if (tokens_.accept("]")) {
        push(Term::list(std::span<const Term>()), start);
        return true;
      }
      open(Shape::list, bracket, start);
    } else if (tokens_.accept("fun")) {
      read_parameters(start);
    } else if (tokens_.accept("let")) {
      open(Shape::let_value, bracket, start, read_name());
      tokens_.expect("=");
    } else {
      tokens_.unexpected("a term");
    }
    return false;
  }

  [[noreturn]] void refuse_outside_rules(const std::string& what) const {
    throw support::InputError(tokens_.place(tokens_.peek()), what + " belongs in a rule, not in a term");
  }

  void read_parameters(std::size_t start) {
    do {
      const bool bracketed = tokens_.accept("(");
      const Symbol name = read_name();
      Term type = bracketed && tokens_.accept(":") ? read_type(type_depth_ + 1) : Term();
      if (bracketed) tokens_.expect(")");
      open(Shape::lambda, binder, start, name, std::move(type));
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
    const ParseOptions inner{options_.patterns, options_.places, {}, options_.computed};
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
      if (!detail::is_type(type)) {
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
      try {
        return parse_integer(text);
      } catch (const std::bad_alloc&) {
        throw support::InputError(tokens_.place(token), "this number does not fit in memory");
      }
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
    if (!options_.patterns) refuse_outside_rules("a pattern variable");
    const Token token = tokens_.next();
    const Symbol name(tokens_.value(token));
    if (tokens_.peek().offset == token.offset + token.length && tokens_.accept("[")) {
      open(Shape::meta, bracket, start, name);
      return false;
    }
    const bool is_run = tokens_.accept("...");
    push(is_run ? Term::meta_run(name) : Term::meta(name), start);
    if (is_run && (tokens_.at(":") || tokens_.at("@"))) {
      throw support::InputError(tokens_.place(tokens_.peek()),
                                "only a variable for one term takes '" + tokens_.value(tokens_.peek()) + "'");
    }
    if (tokens_.accept("@")) {
      open_after_operand(Shape::alias, negation);
      return false;
    }
    if (tokens_.accept(":")) read_test();
    return true;
  }

  void read_test() {
    if (!is_name()) tokens_.unexpected("the name of a test, such as int");
    const std::size_t start = tokens_.position();
    const Term name = resolve(read_name());
    if (options_.places != nullptr) options_.places->record(name, tokens_.place_since(start));
    Term test = Term::form(Form::test, {operands_.back(), name});
    const std::size_t variable_start = starts_.back();
    operands_.pop_back();
    starts_.pop_back();
    push(std::move(test), variable_start);
  }

  /// Opens something whose first operand is the one just read.
  void open_after_operand(Shape shape, Tightness tightness, Symbol name = {}) {
    open(shape, tightness, starts_.back(), name);
    --open_.back().base;
  }

  /// Reads `name:`. Its node stands among the operands, before its value.
  void read_attribute_name() {
    const std::size_t start = tokens_.position();
    const TokenKind kind = tokens_.peek().kind;
    if (kind != TokenKind::name && kind != TokenKind::quoted_name) tokens_.unexpected("an attribute's name");
    push(Term::call(tokens_.value(tokens_.next())), start);
    tokens_.expect(":");
  }

  /// `parts` are a node, and then names and values in turn.
  [[nodiscard]] Term add_attributes(std::span<const Term> parts) const {
    std::vector<Term> all(parts[0].attributes().begin(), parts[0].attributes().end());
    std::unordered_set<Symbol> names;
    for (const Term& entry : all) names.insert(entry.symbol());
    for (std::size_t i = 1; i < parts.size(); i += 2) {
      const std::size_t start = starts_[starts_.size() - parts.size() + i];
      const support::Place place = tokens_.place_at(start);
      if (!names.insert(parts[i].symbol()).second) {
        throw support::InputError(place,
                                  "the attribute '" + std::string(parts[i].name()) + "' is given twice");
      }
      all.push_back(Term::call(parts[i].symbol(), {parts[i + 1]}));
      if (options_.places != nullptr) options_.places->record(all.back(), place);
    }
    return parts[0].with_attributes(all);
  }

  /// Reads what follows an operand. True if another operand must come; false at the end of the term.
  bool read_operator() {
    while (true) {
      if (tokens_.accept("(")) {
        if (tokens_.accept(")")) continue;
        open_after_operand(Shape::call, bracket);
        return true;
      }
      if (tokens_.accept("{")) {
        if (tokens_.accept("}")) continue;
        open_after_operand(Shape::attributes, bracket);
        open_.back().follows_call = last_was_call_;
        read_attribute_name();
        return true;
      }
      if (tokens_.at("|") && options_.patterns) {
        close_down_to(pipeline);
        tokens_.next();
        if (open_.empty() || open_.back().shape != Shape::either)
          open_after_operand(Shape::either, alternative);
        return true;
      }
      if (tokens_.at("@") && options_.patterns) {
        throw support::InputError(tokens_.place(tokens_.peek()), "only a plain variable can stand before '@'",
                                  "write ?name @ pattern");
      }
      const Token& token = tokens_.peek();
      if (const Infix* infix =
              token.kind == TokenKind::punctuation ? find_infix(tokens_.text(token)) : nullptr) {
        close_down_to(infix->tightness);
        tokens_.next();
        open_after_operand(Shape::infix, infix->tightness, infix->symbol);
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
    if (inner.shape == Shape::let_value) {
      tokens_.expect("in");
      inner.shape = Shape::let_body;
      inner.tightness = binder;
      bind(inner.name);
      return true;
    }
    if (inner.shape == Shape::group) {
      tokens_.expect(")");
      starts_.back() = inner.start;
      open_.pop_back();
      return false;
    }
    if (inner.shape == Shape::computed) {
      tokens_.expect(")");
    } else if (tokens_.accept(",")) {
      if (inner.shape == Shape::attributes) read_attribute_name();
      return true;
    } else {
      const char* closing = inner.shape == Shape::call ? ")" : inner.shape == Shape::attributes ? "}" : "]";
      if (!tokens_.accept(closing)) tokens_.unexpected(std::string("',' or '") + closing + "'");
    }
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
    push(std::move(term), inner.start, inner.shape == Shape::call || inner.follows_call);
  }

  [[nodiscard]] Term build(const Open& form, std::span<Term> parts) const {
    switch (form.shape) {
      case Shape::infix:
        return form.tightness == pipeline ? pipe(parts[0], parts[1]) : detail::make_call(form.name, parts);
      case Shape::prefix:
        return detail::make_call(form.name, parts);
      case Shape::attributes:
        return add_attributes(parts);
      case Shape::alias:
        return Term::form(Form::alias, parts);
      case Shape::either:
        return Term::form(Form::either, parts);
      case Shape::computed:
        return Term::form(Form::computed, parts);
      case Shape::lambda:
        return Term::lambda(form.name, parts[0], form.type);
      case Shape::let_body:
        return Term::let(form.name, parts[0], parts[1]);
      case Shape::call:
        if (parts[0].is_symbol() && !parts[0].has_attributes())
          return detail::make_call(parts[0].symbol(), parts.subspan(1));
        return Term::apply(parts[0], parts.subspan(1));
      case Shape::meta:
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
