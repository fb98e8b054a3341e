// What the checker knows of the functions and variables of a file.
#pragma once

#include <map>
#include <set>

#include "node.hpp"
#include "syntax/syntax.hpp"

namespace hoist::tym {

struct Variable {
  Type type;
  bool is_declared = false;
  support::Place place;
  /// Why it is untyped, if it is.
  std::string reason = {};
  /// Which of the function's outermost statements, from 1, first assigns to it; 0 if it is there from the
  /// start.
  std::size_t first_statement = 0;
};

/// Thrown where a type is needed that has not been inferred yet.
struct NotInferred {
  std::string name;
  support::Place place;
};

struct FunctionScope {
  const syntax::Function* syntax = nullptr;
  std::map<std::string, Variable> variables;
};

struct FileScope {
  std::map<std::string, FunctionScope> functions;
  /// The offset at which each line starts.
  std::vector<std::size_t> line_starts;
  /// The functions that are left to Octave, each with its first call.
  std::map<std::string, support::Place> foreign_calls;
  bool has_widened = false;

  /// Makes room in an undeclared variable for values of `type`.
  void widen(Variable& variable, Type type);
  [[nodiscard]] std::size_t line_of(const support::Place& place) const;
};

/// Checks the expressions and statements of one function, with the types that are inferred so far.
class Checker {
 public:
  /// Until the pass is final, a statement that cannot be checked is skipped.
  Checker(FileScope& file, FunctionScope& function, bool is_final)
      : file_(file), function_(function), is_final_(is_final) {}

  Tree function();

 private:
  using Expression = syntax::Expression;
  using Statement = syntax::Statement;

  // expressions.cpp
  Tree expression(const Expression& source);
  Trees expressions(const std::vector<Expression>& sources);
  Tree condition(const Expression& source);
  Tree tested_value(const Expression& source);
  Tree read(const std::string& name, const support::Place& place);
  Tree indexed(const Tree& array, const Expression& source);
  Tree end_of_subscript(const Expression& source);
  Tree matrix(const Expression& source);
  Tree apply_operator(const std::string& name, Trees operands) const;
  [[nodiscard]] bool is_imaginary_unit(const Expression& source) const;
  [[nodiscard]] Variable* find_variable(const std::string& name) const;

  // calls.cpp
  /// The call, and the types of its first `wanted` results.
  struct Call {
    Tree tree;
    std::vector<Type> results;
  };
  Call call(const Expression& source, std::size_t wanted);
  Call call_in_file(const Expression& source, FunctionScope& callee, std::size_t wanted);
  [[noreturn]] void fail_unknown_name(const Expression& source) const;

  // statements.cpp
  Tree body(const std::vector<Statement>& statements);
  void statement(const Statement& source, Trees& out);
  void attempt(const std::function<void()>& step) const;
  Tree branches(const Statement& source, std::size_t position, const Tree& subject);
  Tree for_loop(const Statement& source);
  Tree loop_body(const Statement& source);
  Tree case_test(const Statement& branch, const Tree& subject);
  Tree target(const Expression& source, Type assigned);
  Tree part(const Expression& source, Type stored);
  Tree deletion(const Expression& source, const Expression& literal);
  Tree assignment(const Expression& source, const Tree& value, const support::Place& value_place);
  Tree store(const Tree& part, const Tree& value, const support::Place& value_place) const;
  void update(const Statement& source, Trees& out);
  void assign_results(const Statement& source, Trees& out);
  Tree create_array(const Expression& source);
  Tree keep(const Tree& value, Trees& out);
  Tree temporary(Type type);
  [[nodiscard]] Tree make_statement(Kind kind, Trees children) const;
  void enter(const Statement& source);

  struct Subscript {
    Tree array;
    std::size_t position = 0;
    std::size_t count = 0;
  };

  FileScope& file_;
  FunctionScope& function_;
  bool is_final_;
  syntax::Directives directives_;
  std::size_t line_ = 0;
  /// What `end` refers to.
  Subscript subscript_;
  /// The variables that an earlier line gives a value.
  std::set<std::string> defined_;
  /// Counts the outermost statements, up to the one that is being checked.
  std::size_t outer_statement_ = 0;
  std::size_t loop_depth_ = 0;
  std::size_t temporaries_ = 0;
};

/// Whether an `if` would take `value` for true.
[[nodiscard]] Tree truth_of(const Tree& value);

/// `value` as a declared type, or an error if it can never be one. `what` names the receiver.
[[nodiscard]] Tree convert_to_declared(const Tree& value, Type type, const std::string& what,
                                       const support::Place& place);

}  // namespace hoist::tym
