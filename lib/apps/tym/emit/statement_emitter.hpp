#pragma once

#include "emit/expression_emitter.hpp"

namespace hoist::tym {

/// Writes the statements of one function.
class StatementEmitter {
 public:
  StatementEmitter(Writer& out, std::string return_statement)
      : out_(out), expressions_(out), return_statement_(std::move(return_statement)) {}

  void statement(const Tree& tree);

 private:
  void simple_statement(const Node& node);
  void store(const Node& element, const Tree& value);
  void store_slice(const Node& slice, const Tree& value);
  void assign_results(const Node& node);
  std::string test(const Tree& condition);
  void conditional(const Node& node);
  void tested_loop(const Node& node);
  void for_loop(const Node& node);
  void counted_loop(const Tree& tree);
  void guarded(const Node& node);
  void set_variable(const Node& variable, const std::string& value, Type type);

  Writer& out_;
  ExpressionEmitter expressions_;
  std::string return_statement_;
};

}  // namespace hoist::tym
