#include <optional>
#include <utility>

#include "hoist/pack/detail/parser.hpp"
#include "hoist/term/parser.hpp"

namespace hoist::pack::detail {
namespace {

class ExpressionParser {
 public:
  ExpressionParser(term::Tokens& tokens, std::span<const std::string> parameters)
      : tokens_(tokens), parameters_(parameters) {}

  Expression choice() {
    if (++depth_ > max_expression_depth) {
      throw support::InputError(
          tokens_.place(tokens_.peek()),
          "this strategy nests more than " + std::to_string(max_expression_depth) + " deep",
          "give its parts names with 'strategy'");
    }
    Expression result = chain(Expression::Form::choice, "<+", &ExpressionParser::sequence);
    if (tokens_.at("|")) {
      throw support::InputError(tokens_.place(tokens_.peek()), "'|' is not an operator of strategies",
                                "write a choice as 'a <+ b'");
    }
    --depth_;
    return result;
  }

 private:
  Expression sequence() { return chain(Expression::Form::sequence, ";", &ExpressionParser::primary); }

  Expression chain(Expression::Form form, std::string_view separator,
                   Expression (ExpressionParser::*part)()) {
    const std::size_t start = tokens_.position();
    Expression first = (this->*part)();
    if (!tokens_.at(separator)) return first;
    Expression result;
    result.form = form;
    result.operands.push_back(std::move(first));
    while (tokens_.accept(separator)) result.operands.push_back((this->*part)());
    result.place = tokens_.place_since(start);
    return result;
  }

  Expression primary() {
    if (tokens_.accept("(")) {
      Expression inner = choice();
      tokens_.expect(")");
      return inner;
    }
    const std::size_t start = tokens_.position();
    Expression call;
    call.name = name("a rule or a strategy");
    while (tokens_.accept(".")) {
      call.qualifier += (call.qualifier.empty() ? "" : ".") + call.name;
      call.name = name("a name after '.'");
    }
    if (tokens_.accept("(")) {
      do {
        call.operands.push_back(argument());
      } while (tokens_.accept(","));
      if (!tokens_.accept(")")) tokens_.unexpected("',' or ')'");
    }
    call.place = tokens_.place_since(start);
    return call;
  }

  std::string name(std::string_view expected) {
    if (!at_name(0)) tokens_.unexpected(expected);
    return tokens_.value(tokens_.next());
  }

  Expression argument() {
    if (reads_as_strategy()) return choice();
    const std::size_t start = tokens_.position();
    Expression result;
    result.form = Expression::Form::term;
    result.term = term::parse(tokens_, {.scope = parameters_}).share();
    result.place = tokens_.place_since(start);
    if (result.term.loose() > parameters_.size()) {
      throw support::InputError(result.place, "this argument has a variable that nothing binds");
    }
    return result;
  }

  // Which kind an argument must be is not known until its callee is. So all that has the shape of a
  // strategy is read as one; a call among those can still be taken as a term later.
  [[nodiscard]] bool reads_as_strategy() const {
    std::size_t open = 0;
    bool after_operand = false;
    for (std::size_t ahead = 0; tokens_.peek(ahead).kind != term::TokenKind::end; ++ahead) {
      if (tokens_.at(";", ahead) || tokens_.at("<+", ahead) || tokens_.at(".", ahead) ||
          tokens_.at("|", ahead)) {
        return true;
      }
      if (tokens_.at(")", ahead) || tokens_.at(",", ahead)) {
        if (open == 0) return true;
        if (tokens_.at(",", ahead)) return false;
        --open;
      } else if (after_operand) {
        return false;
      } else if (tokens_.at("(", ahead)) {
        ++open;
      } else if (at_name(ahead)) {
        if (tokens_.at("(", ahead + 1)) ahead = closing_bracket(ahead + 1);
        after_operand = true;
      } else {
        return false;
      }
    }
    return true;
  }

  [[nodiscard]] std::size_t closing_bracket(std::size_t ahead) const {
    for (std::size_t open = 0; tokens_.peek(ahead).kind != term::TokenKind::end; ++ahead) {
      if (tokens_.at("(", ahead)) ++open;
      if (tokens_.at(")", ahead) && --open == 0) break;
    }
    return ahead;
  }

  [[nodiscard]] bool at_name(std::size_t ahead) const {
    const term::TokenKind kind = tokens_.peek(ahead).kind;
    return kind == term::TokenKind::name || kind == term::TokenKind::quoted_name;
  }

  term::Tokens& tokens_;
  std::span<const std::string> parameters_;
  std::size_t depth_ = 0;
};

}  // namespace

Expression parse_expression(term::Tokens& tokens, std::span<const std::string> parameters) {
  return ExpressionParser(tokens, parameters).choice();
}

Expression parse_expression(const support::SourcePtr& source) {
  term::Tokens tokens(source);
  Expression expression = parse_expression(tokens, {});
  if (tokens.peek().kind != term::TokenKind::end) tokens.unexpected("';', '<+' or the end of the strategy");
  return expression;
}

}  // namespace hoist::pack::detail
