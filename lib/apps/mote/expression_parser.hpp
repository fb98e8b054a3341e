#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tokens.hpp"

namespace hoist::mote::detail {

/// Python's levels of the binary operators, from loose to tight; 0 for any other token.
[[nodiscard]] int operator_level(std::string_view sign);

/// A cursor over a file's tokens that can read an expression.
class ExpressionParser {
 public:
  explicit ExpressionParser(const support::SourcePtr& source) : source_(source), tokens_(tokenize(source)) {}

  /// Counts one level of the parser's recursion while it lives.
  class Nesting {
   public:
    explicit Nesting(ExpressionParser& parser);
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --parser_.nesting_; }

   private:
    ExpressionParser& parser_;
  };

  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const;
  [[nodiscard]] bool at(TokenKind kind) const { return peek().kind == kind; }
  [[nodiscard]] bool at(std::string_view text) const { return peek().text == text; }
  [[nodiscard]] Place here() const { return {source_, peek().offset, peek().text.size()}; }
  const Token& take();
  bool accept(std::string_view text);
  bool accept(TokenKind kind);
  void expect(std::string_view text);
  [[noreturn]] void expected(const std::string& what) const;

  /// Refuses a tree that is too deep.
  [[nodiscard]] static Tree node(Kind kind, const Place& place, Trees children, std::string text = {});
  Tree name();
  Tree expression();

 private:
  Tree operators(int least);
  Tree prefixed();
  Tree postfixed();
  Tree primary();
  Trees items(std::string_view closing, Trees first = {});

  support::SourcePtr source_;
  std::vector<Token> tokens_;
  std::size_t position_ = 0;
  std::size_t nesting_ = 0;
};

}  // namespace hoist::mote::detail
