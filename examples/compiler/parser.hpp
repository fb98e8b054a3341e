#pragma once

#include <cctype>
#include <stdexcept>
#include <string>
#include <string_view>

#include "ast.hpp"

namespace tiny {

/// Recursive descent, for the programs of this example.
class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) { advance(); }

  /// The statements up to a `}` or the end.
  Stmt statements() {
    const Location start = where_;
    Block block;
    while (!token_.empty() && token_ != "}") block.statements.push_back(statement());
    return statement_at(start, block);
  }

 private:
  Stmt statement() {
    const Location start = where_;
    if (token_ == "{") return braces();
    if (accept("if")) {
      If branch{sum(), braces(), std::nullopt};
      if (accept("else")) branch.otherwise = braces();
      return statement_at(start, branch);
    }
    if (accept("let")) {
      Let let{advance(), nullptr, nullptr};
      expect("=");
      let.value = sum();
      expect(";");
      let.body = statements();
      return statement_at(start, let);
    }
    if (accept("while")) return statement_at(start, While{sum(), braces()});
    if (accept("print")) {
      const Print print{sum()};
      expect(";");
      return statement_at(start, print);
    }
    Assign assign{advance(), nullptr};
    expect("=");
    assign.value = sum();
    expect(";");
    return statement_at(start, assign);
  }
  Stmt braces() {
    expect("{");
    Stmt block = statements();
    expect("}");
    return block;
  }

  Expr sum() { return chain<Add, Sub>("+", "-", &Parser::product); }
  Expr product() { return chain<Mul, Div>("*", "/", &Parser::atom); }
  template <class First, class Second>
  Expr chain(std::string_view first, std::string_view second, Expr (Parser::*operand)()) {
    Expr left = (this->*operand)();
    for (Location sign = where_; token_ == first || token_ == second; sign = where_) {
      const bool is_first = advance() == first;
      const Expr right = (this->*operand)();
      left = is_first ? expression_at(sign, First{left, right}) : expression_at(sign, Second{left, right});
    }
    return left;
  }
  Expr atom() {
    const Location start = where_;
    if (accept("(")) {
      Expr inner = sum();
      expect(")");
      return inner;
    }
    if (token_.empty() || !is_word(token_.front())) fail("an expression");
    const std::string word = advance();
    return word.front() <= '9' ? expression_at(start, Number{std::stol(word)})
                               : expression_at(start, Use{word});
  }

  static Expr expression_at(Location where, decltype(ExprNode::form) form) {
    return std::make_shared<ExprNode>(ExprNode{std::move(form), where});
  }
  static Stmt statement_at(Location where, decltype(StmtNode::form) form) {
    return std::make_shared<StmtNode>(StmtNode{std::move(form), where});
  }

  static bool is_word(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0; }
  /// Moves to the next token, and gives the one that it leaves.
  std::string advance() {
    std::string left(token_);
    where_.column += static_cast<int>(token_.size());
    for (; text_.starts_with(' ') || text_.starts_with('\n'); text_.remove_prefix(1)) {
      where_ =
          text_.front() == '\n' ? Location{where_.line + 1, 1} : Location{where_.line, where_.column + 1};
    }
    std::size_t length = 0;
    while (length < text_.size() && is_word(text_[length])) ++length;
    token_ = text_.substr(0, length > 0 ? length : 1);
    text_.remove_prefix(token_.size());
    return left;
  }
  bool accept(std::string_view wanted) { return token_ == wanted && !advance().empty(); }
  void expect(std::string_view wanted) {
    if (!accept(wanted)) fail(wanted);
  }
  [[noreturn]] void fail(std::string_view wanted) const {
    throw std::runtime_error(std::to_string(where_.line) + ":" + std::to_string(where_.column) +
                             ": expected " + std::string(wanted));
  }

  std::string_view text_;
  std::string_view token_;
  Location where_{1, 1};
};

}  // namespace tiny
