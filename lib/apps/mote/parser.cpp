#include "parser.hpp"

#include "expression_parser.hpp"
#include "hoist/support/nearest_name.hpp"

namespace hoist::mote::detail {
namespace {

class ModuleParser : ExpressionParser {
 public:
  using ExpressionParser::ExpressionParser;

  ModuleSyntax module() && {
    while (!at(TokenKind::end)) {
      if (!accept(TokenKind::newline)) definition();
    }
    return std::move(module_);
  }

  Tree pipeline() && {
    if (accept(TokenKind::string)) end_statement();
    while (at("import")) definition();  // The list names its modules itself.
    if (!at("[")) expected("a list of stages, such as [source.read, model.predict]");
    Tree list = expression();
    accept(TokenKind::newline);
    if (!at(TokenKind::end)) expected("the end of the file");
    return list;
  }

 private:
  struct Decorators {
    bool is_flow = false;
    Tree address;
  };

  void definition() {
    if (at("import") || at("include")) {
      const bool is_include = take().text == "include";
      do {
        module_.imports.push_back({name(), is_include});
      } while (accept(","));
      return end_statement();
    }
    if (accept(TokenKind::string)) return end_statement();
    const Decorators found = decorators();
    if (accept("def")) return function(found.is_flow);
    if (found.is_flow) expected("'def' after @flow");
    if (at(TokenKind::end) && !found.address) return;
    if (peek(1).text != ":") expected("'def', 'import' or a declaration such as 'x: float'");
    module_.declarations.push_back(declaration(found.address));
    end_statement();
  }

  Decorators decorators() {
    Decorators found;
    while (accept("@")) {
      const Tree decorator = name();
      if (decorator->text == "flow") {
        found.is_flow = true;
      } else if (decorator->text == "address") {
        expect("(");
        found.address = expression();
        expect(")");
      } else if (decorator->text == "effects") {
        // The brackets of its body, if it has one, make it one line. It changes nothing in the output.
        if (at(TokenKind::newline) && peek(1).text == "{") take();
        while (!at(TokenKind::newline)) take();
      } else {
        throw InputError(decorator->place, "unknown decorator " + in_quotes(decorator->text),
                         support::did_you_mean(decorator->text, {"flow", "address", "effects"}));
      }
      end_statement();
    }
    return found;
  }

  void function(bool is_flow) {
    FunctionSyntax syntax{name(), is_flow};
    expect("(");
    while (!accept(")")) {
      const Tree parameter = name();
      if (!accept(":")) expected("':' and the parameter's type");
      syntax.parameters.push_back(
          node(Kind::declaration, parameter->place, {type(), {}, {}}, parameter->text));
      if (!at(")")) expect(",");
    }
    syntax.result = accept("->") ? type() : node(Kind::type, syntax.name->place, {}, "void");
    expect(":");
    syntax.body = suite();
    module_.functions.push_back(std::move(syntax));
  }

  Tree type() {
    Node result{Kind::type, here()};
    if (accept("const")) result.integer |= const_type_bit;
    if (at("struct") || at("enum") || at("union")) result.text = std::string(take().text) + " ";
    if (!at(TokenKind::word)) expected("a type");
    result.text += name()->text;
    if (accept("ring")) {
      result.integer |= ring_type_bit;
      if (!at("[")) expected("the ring's length, as in ring[100]");
    }
    while (accept("[")) {
      do {
        result.children.push_back(expression());
      } while (accept(","));
      expect("]");
    }
    return make(std::move(result));
  }

  Tree declaration(const Tree& address) {
    const Tree declared = name();
    expect(":");
    Tree declared_type = type();
    return node(Kind::declaration, declared->place,
                {std::move(declared_type), accept("=") ? expression() : Tree(), address}, declared->text);
  }

  /// Whether the line has ended too.
  bool end_simple_statement() {
    const bool separated = accept(";");
    if (accept(TokenKind::newline)) return true;
    if (!separated) expected("the end of the line");
    return false;
  }

  void end_statement() { end_simple_statement(); }

  Tree suite() {
    const Nesting nesting(*this);
    const Place place = here();
    Trees statements;
    if (!accept(TokenKind::newline)) {
      simple_statements(statements);
    } else {
      if (!accept(TokenKind::indent)) expected("an indented block");
      while (!accept(TokenKind::dedent)) statement(statements);
    }
    return node(Kind::block, place, std::move(statements));
  }

  void statement(Trees& statements) {
    const Place place = here();
    if (accept("if")) return statements.push_back(branches(place));
    if (accept("for")) return statements.push_back(counted_loop());
    if (accept("while")) {
      Tree condition = expression();
      if (!at(TokenKind::newline)) expect(":");
      return statements.push_back(node(Kind::while_loop, place, {std::move(condition), suite()}));
    }
    if (at("def"))
      throw InputError(place, "a function cannot be defined inside another", "remove the indentation");
    if (at("elif") || at("else")) {
      throw InputError(place, in_quotes(std::string(peek().text)) + " has no 'if'",
                       "indent it as far as its 'if'");
    }
    if (!at("@")) return simple_statements(statements);
    statements.push_back(declaration(decorators().address));
    end_statement();
  }

  Tree branches(const Place& place) {
    const Nesting nesting(*this);
    Tree condition = expression();
    expect(":");
    Tree then = suite();
    const Place other = here();
    Tree otherwise = block_of({}, other);
    if (accept("elif")) {
      otherwise = node(Kind::block, other, {branches(other)});
    } else if (accept("else")) {
      expect(":");
      otherwise = suite();
    }
    return node(Kind::branch, place, {std::move(condition), std::move(then), std::move(otherwise)});
  }

  Tree counted_loop() {
    const Tree counter = name();
    expect("in");
    const Place place = here();
    if (!accept("range")) expected("range(…)");
    expect("(");
    Trees parts = {expression()};
    while (parts.size() < 3 && accept(",")) parts.push_back(expression());
    expect(")");
    expect(":");
    if (parts.size() == 1) parts.insert(parts.begin(), integer_literal(0, place));
    if (parts.size() == 2) parts.push_back(integer_literal(1, place));
    parts.push_back(suite());
    return node(Kind::for_loop, counter->place, std::move(parts), counter->text);
  }

  void simple_statements(Trees& statements) {
    do {
      if (!accept("pass") && !accept(TokenKind::string)) statements.push_back(simple_statement());
    } while (!end_simple_statement());
  }

  Tree simple_statement() {
    const Place place = here();
    if (accept("break")) return node(Kind::break_loop, place, {});
    if (accept("continue")) return node(Kind::continue_loop, place, {});
    if (accept("return")) {
      if (at(TokenKind::newline) || at(";")) return node(Kind::return_value, place, {});
      return node(Kind::return_value, place, {expression()});
    }
    if (at(TokenKind::word) && peek(1).text == ":") return declaration({});
    Tree target = expression();
    if (!at(TokenKind::sign) || !peek().text.ends_with('=') || at("//="))
      return node(Kind::evaluate, place, {std::move(target)});
    const Place sign_place = here();
    const std::string_view sign = take().text;
    return node(Kind::assign, sign_place, {std::move(target), expression()},
                std::string(sign.substr(0, sign.size() - 1)));
  }

  ModuleSyntax module_;
};

}  // namespace

ModuleSyntax parse_module(const support::SourcePtr& source) { return ModuleParser(source).module(); }

Tree parse_pipeline(const support::SourcePtr& source) { return ModuleParser(source).pipeline(); }

}  // namespace hoist::mote::detail
