#pragma once

/// \file
/// One imperative IR, close to C: expressions, statements, functions and files are all `Node`s.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "hoist/loops/operators.hpp"

namespace hoist::loops {

/// A C type. `name` is that of a `Number` (see `type_of`), or any other (`struct sensor`), or empty if it is
/// not known.
struct Type {
  /// The name of the type, without its pointers.
  std::string name = {};
  /// How many levels of pointer lead to it.
  int pointers = 0;
  /// Whether it is `const`.
  bool is_const = false;
  /// Whether the pointer is `restrict`.
  bool is_restrict = false;
  /// The number of lanes. Above 1, the type is a SIMD vector.
  int lanes = 1;

  /// What a value of this type is, or each of its lanes. `none` for a pointer.
  [[nodiscard]] Number number() const;

  /// Whether all their members are equal.
  friend bool operator==(const Type&, const Type&) = default;
};

/// A number, or a vector of them.
[[nodiscard]] Type type_of(Number number, int lanes = 1);

/// `long`: the type of counters, sizes and subscripts. The passes reason about arithmetic in it alone.
[[nodiscard]] Type index_type();

/// What a node is. The comments list its children, or say that it has none.
enum class Kind : std::uint8_t {
  none,           ///< an absent child
  integer,        ///< an integer literal, with no children
  sized_integer,  ///< a literal that has its type in C too
  real,           ///< a floating-point literal, with no children
  string,         ///< a string literal, with no children
  variable,       ///< a name, with no children
  counter,        ///< a loop's counter or a size: it has a range, and nothing assigns to it
  element,        ///< array, subscript
  unary,          ///< operand
  binary,         ///< left, right
  call,           ///< arguments...
  cast,           ///< operand
  select,         ///< condition, then, else
  list,           ///< elements...: an initializer, or the lanes of a vector
  vector_at,      ///< array, subscript: the `type.lanes` elements from there on, at any alignment
  broadcast,      ///< scalar
  shuffle,        ///< low, high: the `type.lanes` lanes from lane `integer` of the two vectors joined
  permute,        ///< low, high, lanes...: those lanes of the two vectors joined
  clamped_at,     ///< array, subscript, first, last: `vector_at`, with each subscript kept from first to last
  first_lanes,    ///< count: a mask of that many lanes, of none if it is negative, or of all
  store_lanes,    ///< array, subscript, vector, count: stores that many lanes, and no others
  operation,      ///< operands...: an `Operator` for which C has no sign, at this type

  block,          ///< statements...
  declare,        ///< initial value or none, dimensions...
  assign,         ///< target, value
  evaluate,       ///< expression
  branch,         ///< condition, block, block
  while_loop,     ///< condition, block
  for_loop,       ///< counter, begin, end, step, block
  break_loop,     ///< `break`, with no children
  continue_loop,  ///< `continue`, with no children
  return_value,   ///< value or none
  comment,        ///< a comment, with no children
  verbatim,       ///< lines of C, with no children
  prefetch,       ///< array, subscript
  region,         ///< block: every thread runs it, and they share its parallel loop
  function,       ///< block or none, parameters...
  file,           ///< declarations, functions, comments and verbatim lines...
};

/// How the iterations of a `for_loop` run.
enum class Schedule : std::uint8_t {
  /// One after another.
  sequential,
  /// One after another, with the body written out for each.
  unrolled,
  /// The iterations are independent, and become SIMD lanes where the body allows.
  vector,
  /// Sequential, and prefetches the arrays that it walks.
  stream,
  /// They are independent, and are shared out among threads.
  parallel,
  /// Its iterations are shared out with those of the parallel loop directly around it.
  collapsed,
  /// Each iteration joins a term to a running total and then uses that total. Vectors may regroup the terms.
  scan,
};

/// Where a declared variable lives.
enum class Storage : std::uint8_t {
  /// On the stack.
  automatic,
  /// `static`, for a variable or a function.
  internal,
  /// Automatic, and aligned for vectors.
  aligned,
  /// A one-dimensional array that the pass `placeBuffers` puts on the heap.
  heap,
};

/// The integers `low <= x <= high`. The extreme values stand for no bound.
struct Range {
  /// The least value.
  std::int64_t low = std::numeric_limits<std::int64_t>::min();
  /// The greatest value.
  std::int64_t high = std::numeric_limits<std::int64_t>::max();

  /// Whether they have the same bounds.
  friend bool operator==(const Range&, const Range&) = default;
};

/// All of a node but its children.
struct Label {
  /// What the node is.
  Kind kind = Kind::none;
  /// A name, an operator, or the bytes of a string or a comment.
  std::string text = {};
  /// The type of an expression, or of what is declared.
  Type type = {};
  /// A literal; the number of elements of a variable that is a local array; or 1, from `eager`.
  std::int64_t integer = 0;
  /// The value of a floating-point literal.
  double real = 0;
  /// The values that a counter takes.
  Range range = {};
  /// How a `for_loop` runs.
  Schedule schedule = Schedule::sequential;
  /// Where a declared variable lives.
  Storage storage = Storage::automatic;
};

/// Nodes nest at most this deep, so that recursion over them is safe.
inline constexpr std::size_t max_depth = 1000;

/// An immutable, shared tree. Copying is O(1).
class Node {
 public:
  /// The absent node.
  Node();
  /// A node with this label and these children. Throws `std::length_error` past `max_depth`.
  explicit Node(Label label, std::vector<Node> children = {});

  /// All of the node but its children.
  [[nodiscard]] const Label& label() const { return data_->label; }
  /// The same as `label().kind`.
  [[nodiscard]] Kind kind() const { return data_->label.kind; }
  /// Whether the node is of this kind.
  [[nodiscard]] bool is(Kind expected) const { return kind() == expected; }
  /// What an expression computes, or with what an assignment such as `+=` updates its target.
  [[nodiscard]] Operator op() const { return data_->op; }
  /// Whether it is an expression that computes this.
  [[nodiscard]] bool is(Operator expected) const { return op() == expected && !is(Kind::assign); }
  /// `type().number()`.
  [[nodiscard]] Number number() const { return data_->number; }
  /// The same as `label().text`.
  [[nodiscard]] const std::string& text() const { return data_->label.text; }
  /// The same as `label().type`.
  [[nodiscard]] const Type& type() const { return data_->label.type; }
  /// The children, as `Kind` lists them.
  [[nodiscard]] const std::vector<Node>& children() const { return data_->children; }
  /// One child.
  [[nodiscard]] const Node& operator[](std::size_t index) const { return data_->children[index]; }
  /// False for the absent node.
  explicit operator bool() const { return !is(Kind::none); }

  /// A node with the same label over other children.
  [[nodiscard]] Node with_children(std::vector<Node> children) const;
  /// The same node with one child replaced.
  [[nodiscard]] Node with_child(std::size_t index, Node child) const;

  /// The number of nodes when unfolded to a tree, saturating.
  [[nodiscard]] std::uint32_t size() const { return data_->size; }
  /// The same for copies of one node.
  [[nodiscard]] const void* identity() const { return data_.get(); }

  /// Whether they have equal labels and equal children.
  friend bool operator==(const Node& left, const Node& right);

 private:
  struct Data {
    Label label;
    std::vector<Node> children;
    std::size_t hash = 0;
    std::uint32_t size = 1;
    std::uint32_t depth = 1;
    Operator op = Operator::none;
    Number number = Number::none;
  };
  std::shared_ptr<const Data> data_;
};

/// Whether `test` holds of the node or of any node below it. Asks in preorder, and stops at the first.
bool any_node(const Node& node, const std::function<bool(const Node&)>& test);

// Expressions. Names are written out as they are given: the caller sees to it that they are C identifiers.

/// An integer literal.
[[nodiscard]] Node integer(std::int64_t value, Type type = index_type());
/// A whole literal of any type of numbers. One that is too large for a type of integers wraps.
[[nodiscard]] Node literal(std::int64_t value, Number number);
/// A floating-point literal. `type` is `float` or `double`. An infinity or a NaN needs `<math.h>`.
[[nodiscard]] Node real(double value, Type type);
/// A string literal with these bytes.
[[nodiscard]] Node string(std::string bytes);
/// A use of a variable.
[[nodiscard]] Node variable(std::string name, Type type = {});
/// A loop's counter or a size, whose values lie in `range`.
[[nodiscard]] Node counter(std::string name, Range range = {});
/// `array[subscript]`.
[[nodiscard]] Node element(Node array, Node subscript);
/// `op` of operands that have one type, in which it is computed: 8-bit and 16-bit integers wrap, where
/// `unary` and `binary` would compute in C's `int`. A vector may have a scalar beside it. Throws
/// `std::invalid_argument` for a wrong number of operands.
[[nodiscard]] Node operation(Operator op, std::vector<Node> operands);
/// `Operator::saturate` of a float, or of a vector of them.
[[nodiscard]] Node saturated(Number integer, Node operand);
/// `op` is one of `- + ! ~ & *`.
[[nodiscard]] Node unary(std::string op, Node operand);
/// `op` is a binary operator of C, or `min` or `max` of two indices. The passes take the left operand of
/// those two for the usual result.
[[nodiscard]] Node binary(std::string op, Node left, Node right);
/// A call of a C function, whose value has the type `result`.
[[nodiscard]] Node call(std::string function, std::vector<Node> arguments, Type result = {});
/// `(type)operand`.
[[nodiscard]] Node cast(Type type, Node operand);
/// `condition ? then : otherwise`.
[[nodiscard]] Node select(Node condition, Node then, Node otherwise);
/// `left * right + addend`, in `float` or `double`, rounded only once if the machine can.
[[nodiscard]] Node multiply_add(Node left, Node right, Node addend);
/// A `select` or a `branch`, marked to say that computing the value which is not chosen does no harm.
[[nodiscard]] Node eager(const Node& choice);
/// Whether `eager` has marked it.
[[nodiscard]] bool is_eager(const Node& choice);
/// An initializer in braces, or the lanes of a vector.
[[nodiscard]] Node list(std::vector<Node> elements);

// Statements. Where a block is wanted, one statement will do.

/// A block inside a block has braces only if it declares something.
[[nodiscard]] Node block(std::vector<Node> statements);
/// Declares a variable, which is an array if it has `dimensions`.
[[nodiscard]] Node declare(std::string name, Type type, Node initial = {}, std::vector<Node> dimensions = {},
                           Storage storage = Storage::automatic);
/// `op` is `=`, `+=` and so on.
[[nodiscard]] Node assign(Node target, Node value, std::string op = "=");
/// `target += value`, and so on.
[[nodiscard]] Node update(Node target, Operator op, Node value);
/// An expression as a statement.
[[nodiscard]] Node evaluate(Node expression);
/// An `if`, perhaps with an `else`.
[[nodiscard]] Node branch(Node condition, Node then, Node otherwise = {});
/// `while (condition) body`.
[[nodiscard]] Node while_loop(Node condition, Node body);
/// Declares `name`, a counter or a typed variable, and runs it from `begin` to just short of `end`:
/// downwards if `step` is negative. `end` and `step` are evaluated on each iteration.
[[nodiscard]] Node for_loop(Node name, Node begin, Node end, Node step, Node body,
                            Schedule schedule = Schedule::sequential);
/// `break`.
[[nodiscard]] Node break_loop();
/// `continue`.
[[nodiscard]] Node continue_loop();
/// `return`, perhaps with a value.
[[nodiscard]] Node return_value(Node value = {});
/// Any text: it cannot end the comment.
[[nodiscard]] Node comment(std::string text);
/// Lines of C, such as `#include <math.h>`. Never give it a user's text.
[[nodiscard]] Node verbatim(std::string lines);

/// The parameters are `declare` nodes. With no body, a prototype.
[[nodiscard]] Node function(std::string name, Type result, std::vector<Node> parameters, Node body,
                            Storage storage = Storage::automatic);
/// A whole file of declarations, functions, comments and verbatim lines.
[[nodiscard]] Node file(std::vector<Node> items);

}  // namespace hoist::loops
