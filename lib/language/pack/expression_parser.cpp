#include <algorithm>
#include <utility>

#include "hoist/pack/detail/parser.hpp"
#include "hoist/term/binders.hpp"

namespace hoist::pack::detail {
namespace {

class ExpressionParser {
 public:
  ExpressionParser(term::Tokens& tokens, const term::ParseOptions& options)
      : tokens_(tokens), options_(options) {
    // An argument may be a sketch.
    options_.patterns = true;
  }

  void choice(Expression& into) {
    if (++depth_ > max_expression_depth) {
      throw support::InputError(
          tokens_.place(tokens_.peek()),
          "this strategy nests more than " + std::to_string(max_expression_depth) + " deep",
          "give its parts names with 'strategy'");
    }
    chain(Expression::Form::choice, "<+", &ExpressionParser::sequence, into);
    if (tokens_.at("|")) {
      throw support::InputError(tokens_.place(tokens_.peek()), "'|' is not an operator of strategies",
                                "write a choice as 'a <+ b'");
    }
    --depth_;
  }

 private:
  void sequence(Expression& into) {
    chain(Expression::Form::sequence, ";", &ExpressionParser::primary, into);
  }

  void chain(Expression::Form form, std::string_view separator, void (ExpressionParser::*part)(Expression&),
             Expression& into) {
    const std::size_t start = tokens_.position();
    (this->*part)(into);
    if (!tokens_.at(separator)) return;
    Expression first = std::exchange(into, {.form = form});
    into.operands.push_back(std::move(first));
    while (tokens_.accept(separator)) (this->*part)(into.operands.emplace_back());
    into.place = tokens_.place_since(start);
  }

  void primary(Expression& into) {
    if (tokens_.accept("(")) {
      choice(into);
      tokens_.expect(")");
      return;
    }
    const std::size_t start = tokens_.position();
    if (tokens_.accept("@")) {
      congruence(into);
      into.place = tokens_.place_since(start);
      return;
    }
    name("a rule or a strategy", into);
    while (tokens_.at(".")) {
      into.qualifier_place = tokens_.place_since(start);
      into.qualifier += (into.qualifier.empty() ? "" : ".") + std::exchange(into.name, {});
      tokens_.next();
      name("a name after '.'", into);
    }
    if (tokens_.accept("{")) options(into);
    if (tokens_.accept("(")) {
      const bool outer = in_sketch_;
      do {
        in_sketch_ = outer || (into.name == "reach" && into.operands.size() == 1);
        argument(into.operands.emplace_back());
      } while (tokens_.accept(","));
      in_sketch_ = outer;
      if (!tokens_.accept(")")) tokens_.unexpected("',' or ')'");
    }
    into.place = tokens_.place_since(start);
  }

  void congruence(Expression& into) {
    into.form = Expression::Form::congruence;
    name("a symbol after '@'", into);
    if (!tokens_.accept("(")) return;
    do {
      choice(into.operands.emplace_back());
    } while (tokens_.accept(","));
    if (!tokens_.accept(")")) tokens_.unexpected("',' or ')'");
  }

  void options(Expression& call) {
    if (tokens_.accept("}")) return;
    do {
      const support::Place place = tokens_.place(tokens_.peek());
      if (!at_name(0)) tokens_.unexpected("an option's name");
      const term::Symbol option(tokens_.value(tokens_.next()));
      if (std::ranges::find(call.attributes, option, &Term::symbol) != call.attributes.end()) {
        throw support::InputError(place, "the option '" + std::string(option.name()) + "' is given twice");
      }
      tokens_.expect(":");
      call.attributes.push_back(Term::call(option, {parse_term(tokens_, options_)}).share());
      options_.places->record(call.attributes.back(), place);
    } while (tokens_.accept(","));
    if (!tokens_.accept("}")) tokens_.unexpected("',' or '}'");
    std::ranges::sort(call.attributes, {}, &Term::name);
  }

  void name(std::string_view expected, Expression& call) {
    call.name_place = tokens_.place(tokens_.peek());
    if (!at_name(0)) tokens_.unexpected(expected);
    call.name = tokens_.value(tokens_.next());
  }

  void argument(Expression& into) {
    if (reads_as_strategy()) return choice(into);
    const std::size_t start = tokens_.position();
    into.form = Expression::Form::term;
    into.term = parse_term(tokens_, options_);
    into.place = tokens_.place_since(start);
  }

  // Which kind an argument must be is not known until its callee is. So all that has the shape of a
  // strategy is read as one; a call among those can still be taken as a term later.
  [[nodiscard]] bool reads_as_strategy() const {
    std::size_t open = 0;
    bool after_operand = false;
    for (std::size_t ahead = 0; tokens_.peek(ahead).kind != term::TokenKind::end; ++ahead) {
      if (tokens_.at(";", ahead) || tokens_.at("<+", ahead) || tokens_.at(".", ahead) ||
          tokens_.at("@", ahead)) {
        return true;
      }
      // Outside a sketch, it is more likely a mistake for `<+`.
      if (tokens_.at("|", ahead)) return !in_sketch_;
      if (tokens_.at(")", ahead) || tokens_.at(",", ahead)) {
        if (open == 0) return true;
        if (tokens_.at(",", ahead)) return false;
        --open;
      } else if (after_operand) {
        return false;
      } else if (tokens_.at("(", ahead)) {
        ++open;
      } else if (at_name(ahead)) {
        if (tokens_.at("{", ahead + 1)) ahead = closing_bracket(ahead + 1, "{", "}");
        if (tokens_.at("(", ahead + 1)) ahead = closing_bracket(ahead + 1, "(", ")");
        after_operand = true;
      } else {
        return false;
      }
    }
    return true;
  }

  [[nodiscard]] std::size_t closing_bracket(std::size_t ahead, std::string_view opening,
                                            std::string_view closing) const {
    for (std::size_t open = 0; tokens_.peek(ahead).kind != term::TokenKind::end; ++ahead) {
      if (tokens_.at(opening, ahead)) ++open;
      if (tokens_.at(closing, ahead) && --open == 0) break;
    }
    return ahead;
  }

  [[nodiscard]] bool at_name(std::size_t ahead) const {
    const term::TokenKind kind = tokens_.peek(ahead).kind;
    return kind == term::TokenKind::name || kind == term::TokenKind::quoted_name;
  }

  term::Tokens& tokens_;
  term::ParseOptions options_;
  bool in_sketch_ = false;
  std::size_t depth_ = 0;
};

}  // namespace

Term parse_term(term::Tokens& tokens, const term::ParseOptions& options) {
  const Term whole = term::parse(tokens, options);
  term::for_each_part(whole, [&](const Term& part, std::uint32_t depth) {
    if (part.loose() <= depth + options.scope.size()) return false;
    if (!part.is(term::Kind::variable) || part.index() < depth + options.scope.size()) return true;
    throw support::InputError(*options.places->find(part), "this term has a variable that nothing binds");
  });
  return whole.share();
}

void parse_expression(term::Tokens& tokens, const term::ParseOptions& options, Expression& into) {
  ExpressionParser(tokens, options).choice(into);
}

Expression parse_expression(const support::SourcePtr& source) {
  term::Tokens tokens(source);
  term::SourceMap places;
  Expression expression;
  parse_expression(tokens, {.places = &places}, expression);
  if (tokens.peek().kind != term::TokenKind::end) tokens.unexpected("';', '<+' or the end of the strategy");
  return expression;
}

}  // namespace hoist::pack::detail
