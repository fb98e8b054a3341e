#pragma once

#include <map>

#include "emit/writer.hpp"
#include "node.hpp"

namespace hoist::tym {

[[nodiscard]] std::string cpp_type(Type type);
/// Prefixes keep the source's names apart from C++'s keywords and macros.
[[nodiscard]] inline std::string cpp_variable(const std::string& name) { return "v_" + name; }
[[nodiscard]] inline std::string cpp_function(const std::string& name) { return "f_" + name; }
[[nodiscard]] std::string cpp_conversion(const std::string& value, Type from, Type to,
                                         const std::string& what);
[[nodiscard]] std::string comma_list(const std::vector<std::string>& items);

/// Turns expressions into C++. Whatever can raise an error or have an effect goes into a statement of its
/// own, since C++ would not evaluate it from left to right.
class ExpressionEmitter {
 public:
  explicit ExpressionEmitter(Writer& out) : out_(out) {}

  /// An expression with no effects, valid after the statements that this writes.
  std::string value(const Tree& tree);
  /// The same, but the outermost operation is left in the expression.
  std::string final_value(const Tree& tree);
  std::vector<std::string> values(std::span<const Tree> trees);
  /// A braced list of Octave values.
  std::string boxed(std::span<const Tree> trees);
  std::string boxed(const Tree& tree);
  /// All the results of a call; an Octave function is asked for `wanted`.
  std::string results(const Tree& call, std::size_t wanted);
  /// The arguments of a checked access, after the array.
  std::string checked_subscripts(const Node& element);
  /// An element that needs no check, which can be assigned to.
  std::string cell(const Node& element);
  /// The bounds of an offset, as a `Span`.
  std::string span(const Tree& offset);

  std::string fresh_name() { return "t" + std::to_string(++temporaries_); }
  std::string keep(const std::string& expression);

 private:
  std::string short_circuit(const Node& node);
  std::string untyped_short_circuit(const Node& node);
  std::string octave_call(const Node& node);
  std::string map(const Node& node);
  void compute_operands(const Tree& tree, Trees& arrays);

  Writer& out_;
  std::size_t temporaries_ = 0;
  /// What stands for each operand of the maps being written.
  std::map<const Node*, std::string> operands_;
  /// Within a map's loop, an array type stands for its element.
  bool in_kernel_ = false;
};

}  // namespace hoist::tym
