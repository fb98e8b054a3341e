#pragma once

#include <algorithm>
#include <optional>

#include "syntax/lexer.hpp"
#include "syntax/syntax.hpp"

namespace hoist::tym::syntax {

/// A cursor over tokens that reads expressions.
class ExpressionParser {
 public:
  explicit ExpressionParser(const support::SourcePtr& source) : tokens_(tokenise(source)) {}

  Expression expression();
  /// The items of `{…}`, which are separated as those of a matrix are.
  std::vector<Expression> braced_list();

  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(position_ + ahead, tokens_.size() - 1)];
  }
  const Token& take();
  bool accept(std::string_view spelling);
  void expect(std::string_view spelling);
  const Token& expect_name(const std::string& what);
  [[noreturn]] void fail_expected(const std::string& what) const;

  /// Counts one level of nesting while it lives.
  class Nested {
   public:
    explicit Nested(ExpressionParser& parser);
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { --parser_.depth_; }

   private:
    ExpressionParser& parser_;
  };

 private:
  Expression binary(int level);
  Expression range();
  Expression prefixed(bool is_exponent);
  Expression postfixed();
  Expression primary();
  Expression parenthesised();
  Expression application(const Token& name);
  /// A matrix, from the opening bracket that is the next token.
  Expression rows_until(const std::string& closing);
  void refuse_selectors() const;
  [[nodiscard]] bool starts_element() const;

  std::vector<Token> tokens_;
  std::size_t position_ = 0;
  std::size_t depth_ = 0;
  bool in_brackets_ = false;
  bool in_arguments_ = false;
};

/// The function that a binary operator stands for.
[[nodiscard]] std::optional<std::string> operator_function(std::string_view spelling);

}  // namespace hoist::tym::syntax
