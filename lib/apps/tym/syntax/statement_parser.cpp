#include <fmt/format.h>

#include <map>

#include <hoist/support/nearest_name.hpp>

#include "syntax/expression_parser.hpp"

namespace hoist::tym::syntax {
namespace {

using support::InputError;

void check_target(const Expression& target) {
  if (target.kind != Expression::Kind::name && target.kind != Expression::Kind::apply) {
    throw InputError(target.place, "only a variable, or a part of one, can be assigned to");
  }
}

class StatementParser : ExpressionParser {
 public:
  StatementParser(const support::SourcePtr& source, std::vector<support::Diagnostic>& warnings)
      : ExpressionParser(source), warnings_(warnings) {}

  std::vector<Function> file() {
    while (true) {
      skip_separators();
      if (peek().kind == Token::Kind::end_of_file && !functions_.empty()) return std::move(functions_);
      if (peek().is("end") && !functions_.empty()) {
        warnings_.push_back({support::Severity::warning, take().place, "this 'end' closes nothing"});
      } else {
        function();
      }
    }
  }

 private:
  void skip_separators() {
    while (true) {
      if (accept("$")) {
        directive();
      } else if (!accept("\n") && !accept(";") && !accept(",")) {
        return;
      }
    }
  }

  void directive() {
    static const std::map<std::string, bool Directives::*> switches = {
        {"zero_based_arrays", &Directives::zero_based_arrays},
        {"no_init_vars", &Directives::no_init_vars},
        {"no_check_ranges", &Directives::no_check_ranges},
        {"no_saturation", &Directives::no_saturation}};
    if (peek().kind != Token::Kind::string) fail_expected("a directive in quotes");
    const Token& token = take();
    std::vector<std::string> names;
    for (const auto& [name, flag] : switches) {
      const std::string opposite = name.starts_with("no_") ? name.substr(3) : "one_based_arrays";
      if (string_value(token) == name || string_value(token) == opposite) {
        directives_.*flag = string_value(token) == name;
        return;
      }
      names.insert(names.end(), {name, opposite});
    }
    throw InputError(token.place, "unknown directive " + std::string(token.text()),
                     support::did_you_mean(string_value(token), names));
  }

  [[nodiscard]] bool at_two_names() const {
    return peek().kind == Token::Kind::name && peek(1).kind == Token::Kind::name &&
           !is_keyword(peek().text()) && !is_keyword(peek(1).text());
  }

  Type declared_type() {
    const Token& token = take();
    if (const auto type = type_named(token.text())) return *type;
    throw InputError(token.place,
                     "'" + std::string(token.text()) +
                         "' is not a type, and commands without parentheses are not supported",
                     "the types are int, real, float, bool, intArray, realArray, floatArray and boolArray");
  }

  Declaration declaration(Type type) {
    const Token& name = expect_name("a name");
    return {std::string(name.text()), type, name.place};
  }

  std::vector<Declaration> declarations(std::string_view closing) {
    std::vector<Declaration> list;
    while (!accept(closing)) {
      // Results may be separated by blanks alone.
      if (!list.empty() && !accept(",") && closing == ")") fail_expected("',' or ')'");
      const bool is_typed = at_two_names() && (closing == ")" || type_named(peek().text()));
      list.push_back(declaration(is_typed ? declared_type() : Type{}));
    }
    return list;
  }

  void function() {
    if (!accept("function")) fail_expected("'function' (a tym file holds only functions)");
    Function& made = functions_.emplace_back();
    if (accept("[")) {
      made.results = declarations("]");
      expect("=");
    } else if (at_two_names() || peek(1).is("=")) {
      made.results.push_back(declaration(at_two_names() ? declared_type() : Type{}));
      expect("=");
    }
    const Token& name = expect_name("the function's name");
    made.name = name.text();
    made.place = name.place;
    if (accept("(")) made.parameters = declarations(")");
    made.body = block();
    const bool is_closed = accept("end") || accept("endfunction");
    if (!is_closed && !peek().is("function") && peek().kind != Token::Kind::end_of_file)
      fail_expected("'end'");
  }

  [[nodiscard]] bool at_block_end() const {
    const std::string_view word = peek().text();
    return peek().kind == Token::Kind::end_of_file || (word.starts_with("end") && is_keyword(word)) ||
           word == "else" || word == "elseif" || word == "case" || word == "otherwise" || word == "until" ||
           word == "function";
  }

  std::vector<Statement> block() {
    const Nested nested(*this);
    std::vector<Statement> body;
    for (skip_separators(); !at_block_end(); skip_separators()) {
      if (at_two_names()) {
        local_declarations(body);
      } else {
        body.push_back(statement());
      }
      if (!peek().is("\n") && !peek().is(";") && !peek().is(",") && !at_block_end()) {
        fail_expected("the end of the statement");
      }
    }
    return body;
  }

  void local_declarations(std::vector<Statement>& body) {
    const Type type = declared_type();
    const auto continues = [&] {
      const bool names_one = peek(1).kind == Token::Kind::name && !is_keyword(peek(1).text()) &&
                             peek(2).kind != Token::Kind::name && !peek(2).is("(");
      return names_one && accept(",");
    };
    do {
      const Declaration local = declaration(type);
      functions_.back().locals.push_back(local);
      if (!accept("=")) continue;
      Statement& assignment = body.emplace_back(Statement{Statement::Kind::assign, local.place, directives_});
      assignment.expressions.push_back({Expression::Kind::name, local.place, local.name});
      assignment.expressions.push_back(expression());
    } while (continues());
  }

  Statement begin(Statement::Kind kind) { return {kind, take().place, directives_}; }

  void close(const Statement& opened) {
    const std::string word(opened.place.text());
    if (accept("end") || accept("end" + word)) return;
    throw InputError(opened.place, "this '" + word + "' has no 'end'");
  }

  Statement statement() {
    const Token& token = peek();
    if (token.is("if")) return conditional();
    if (token.is("switch")) return selection();
    if (token.is("for") || token.is("while") || token.is("do")) return loop();
    if (token.is("return")) return begin(Statement::Kind::return_);
    if (token.is("break") || token.is("continue")) {
      if (loop_depth_ == 0)
        throw InputError(token.place, "'" + std::string(token.text()) + "' is outside any loop");
      return begin(token.is("break") ? Statement::Kind::break_ : Statement::Kind::continue_);
    }
    if (is_keyword(token.text()))
      throw InputError(token.place, "'" + std::string(token.text()) + "' is not supported");
    return simple_statement();
  }

  /// The branches become a chain of nested `if`s, so the limit counts those of enclosing statements too.
  void add_branch(Statement& parent, Statement branch) {
    if (++open_branches_ > chain_limit) {
      throw InputError(branch.place, fmt::format("there are more than {} branches here", chain_limit));
    }
    branch.body = block();
    parent.body.push_back(std::move(branch));
  }

  Statement finish_branches(Statement node, std::string_view default_word) {
    if (peek().is(default_word)) add_branch(node, begin(Statement::Kind::branch));
    open_branches_ -= node.body.size();
    close(node);
    return node;
  }

  Statement conditional() {
    Statement node{Statement::Kind::if_, peek().place, directives_};
    do {
      Statement branch = begin(Statement::Kind::branch);
      branch.expressions.push_back(expression());
      add_branch(node, std::move(branch));
    } while (peek().is("elseif"));
    return finish_branches(std::move(node), "else");
  }

  Statement selection() {
    Statement node = begin(Statement::Kind::switch_);
    node.expressions.push_back(expression());
    skip_separators();
    while (peek().is("case")) {
      Statement branch = begin(Statement::Kind::branch);
      if (peek().is("{")) {
        branch.expressions = braced_list();
      } else {
        branch.expressions.push_back(expression());
      }
      add_branch(node, std::move(branch));
    }
    return finish_branches(std::move(node), "otherwise");
  }

  Statement loop() {
    Statement node{Statement::Kind::do_until, peek().place, directives_};
    if (accept("while")) {
      node.kind = Statement::Kind::while_;
      node.expressions.push_back(expression());
    } else if (take().is("for")) {
      node.kind = Statement::Kind::for_;
      const bool is_parenthesised = accept("(");
      const Declaration variable = declaration(at_two_names() ? declared_type() : Type{});
      if (variable.type.is_known()) functions_.back().locals.push_back(variable);
      node.expressions.push_back({Expression::Kind::name, variable.place, variable.name});
      expect("=");
      node.expressions.push_back(expression());
      if (is_parenthesised) expect(")");
    }
    ++loop_depth_;
    node.body = block();
    --loop_depth_;
    if (node.kind == Statement::Kind::do_until) {
      expect("until");
      node.expressions.push_back(expression());
    } else {
      close(node);
    }
    return node;
  }

  Statement simple_statement() {
    Statement node{Statement::Kind::evaluate, peek().place, directives_};
    const Token* step = peek().is("++") || peek().is("--") ? &take() : nullptr;
    node.expressions.push_back(expression());
    if (step == nullptr && (peek().is("++") || peek().is("--"))) step = &take();
    const std::string_view spelling = peek().text();
    const auto update =
        spelling.ends_with('=') ? operator_function(spelling.substr(0, spelling.size() - 1)) : std::nullopt;
    if (step != nullptr || update) {
      check_target(node.expressions.front());
      node.kind = Statement::Kind::update;
      if (step != nullptr) {
        node.text = step->is("++") ? "plus" : "minus";
        node.expressions.push_back({Expression::Kind::number, step->place, "", {}, 1});
      } else {
        take();
        node.text = *update;
        node.expressions.push_back(expression());
      }
    } else if (accept("=")) {
      node.kind = Statement::Kind::assign;
      node.expressions = targets(std::move(node.expressions.front()));
      node.expressions.push_back(expression());
    }
    return node;
  }

  static std::vector<Expression> targets(Expression left) {
    std::vector<Expression> list;
    if (left.kind == Expression::Kind::matrix && left.operands.size() == 1) {
      list = std::move(left.operands.front().operands);
    } else {
      list.push_back(std::move(left));
    }
    for (const Expression& target : list) {
      if (target.kind != Expression::Kind::ignored) check_target(target);
    }
    return list;
  }

  std::vector<support::Diagnostic>& warnings_;
  std::vector<Function> functions_;
  Directives directives_;
  std::size_t loop_depth_ = 0;
  std::size_t open_branches_ = 0;
};

}  // namespace

std::vector<Function> parse(const support::SourcePtr& source, std::vector<support::Diagnostic>& warnings) {
  return StatementParser(source, warnings).file();
}

}  // namespace hoist::tym::syntax
