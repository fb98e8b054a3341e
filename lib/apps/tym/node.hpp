// The typed program: an immutable tree in which every conversion is explicit.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <hoist/tym/tree.hpp>

#include "types.hpp"

namespace hoist::tym {

/// Each comment lists the children.
enum class Kind {
  number,
  string,  // `name` is the text, `number` the quote
  colon,
  variable,
  operation,     // operands; `name` is in `operations()`
  convert,       // value; `name` describes it in an error
  element,       // array, scalar subscripts
  extent,        // array; `name` is the member of the run-time array
  slice,         // array, subscripts
  matrix,        // scalars, row after row; `number` counts the rows
  and_also,      // left, right; if untyped, it is `&` unless the left is 1x1
  or_else,       // likewise
  call,          // arguments, of a function in the file
  octave_call,   // arguments, of a function or operator of Octave's
  runtime_call,  // arguments, of a C++ function of the run-time support
  map,           // an element-wise expression, computed in one loop
  operand,       // a value that a map computes before its loop

  block,           // statements
  assign,          // variable, value
  store,           // element, value
  store_slice,     // slice, value
  assign_results,  // call, variables
  evaluate,        // expression
  if_,             // condition, block, block
  while_,          // condition, block
  do_until,        // block, condition
  for_columns,     // variable, array, block
  for_range,       // variable, first, step, last, block
  counted,         // the same, but known to be non-empty and whole; `name` is its counter
  break_,
  continue_,
  return_,

  guarded,       // block of the next three, block for when they hold, fallback
  counter_span,  // first, step, last; `name` is the counter
  bounds_check,  // array, offset; `name` is the extent that bounds it
  claim,         // array, which the guarded block writes
  fallback,      // statement, which strategies leave as it is

  function,  // block of parameters, block of results, block
  program,   // functions
};

enum class Access {
  checked,
  /// On the author's word.
  unchecked,
  /// Under a guard; the subscripts have become offsets.
  proved,
};

using Trees = std::vector<Tree>;

struct Node {
  Kind kind;
  Type type = {};
  std::string name = {};
  Trees children = {};
  double number = 0;
  /// Of an element or a slice: the first subscript.
  int origin = 1;
  Access access = Access::checked;
  /// Of a statement or a function.
  std::size_t line = 0;
  /// Of a variable.
  bool is_declared = false;

  const Tree& operator[](std::size_t position) const { return children[position]; }
  [[nodiscard]] std::span<const Tree> after_first() const { return std::span(children).subspan(1); }
  [[nodiscard]] bool is_number(double value) const { return kind == Kind::number && number == value; }
  [[nodiscard]] bool is_operation(std::string_view wanted) const {
    return kind == Kind::operation && name == wanted;
  }
  [[nodiscard]] bool is_loop() const { return kind >= Kind::while_ && kind <= Kind::counted; }
};

[[nodiscard]] Tree make(Node node);
[[nodiscard]] Tree with_children(const Tree& tree, Trees children);
[[nodiscard]] Tree with_child(const Tree& tree, std::size_t position, Tree child);
[[nodiscard]] Tree number(double value, Type type = real_type);
[[nodiscard]] Tree variable(std::string name, Type type);
[[nodiscard]] Tree operation(std::string name, Type type, Trees operands);
[[nodiscard]] Tree block(Trees statements);
/// `value` itself if it has that type.
[[nodiscard]] Tree convert(Tree value, Type type, std::string description = "the value");

/// Visits every node, parents first, fallbacks included.
void visit(const Tree& tree, const std::function<void(const Tree&)>& visitor);
[[nodiscard]] bool any_node(const Tree& tree, const std::function<bool(const Node&)>& test);
[[nodiscard]] bool same_expression(const Tree& first, const Tree& second);

/// The member of the run-time array that bounds subscript `position` of `count`, for up to three.
[[nodiscard]] std::string extent_name(std::size_t position, std::size_t count);
inline constexpr std::size_t most_element_subscripts = 3;

}  // namespace hoist::tym
