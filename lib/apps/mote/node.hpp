#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "hoist/mote/tree.hpp"
#include "hoist/support/diagnostic.hpp"
#include "types.hpp"

namespace hoist::mote::detail {

using support::InputError;
using support::Place;
using Trees = std::vector<Tree>;

/// The comments list a node's children.
enum class Kind : std::uint8_t {
  // Only as parsed.
  name,
  apply,        ///< callee, arguments...
  keyword,      ///< value: the argument `text=value`
  type,         ///< extents...
  declaration,  ///< type, initial value or none, address or none

  // Expressions. `unary`, `binary`, `cast` and `math` work on each element of an array.
  integer,
  real,
  string,
  list,  ///< elements...; once checked, flat
  variable,
  foreign,       ///< a name that is left to C
  member,        ///< object
  index,         ///< array, subscript
  unary,         ///< operand
  binary,        ///< left, right
  cast,          ///< operand
  math,          ///< arguments...
  select,        ///< condition, then, else
  product,       ///< left, right
  transpose,     ///< matrix
  reduce,        ///< array; `text` is sum, min, max or argmax
  address,       ///< operand
  call,          ///< arguments...
  foreign_call,  ///< callee, arguments...
  with,          ///< statement, value: the value, once the statement has run

  // Statements.
  block,     ///< statements...
  assign,    ///< target, value
  evaluate,  ///< expression
  branch,    ///< condition, block, block
  while_loop,
  for_loop,  ///< begin, end, step, block
  break_loop,
  continue_loop,
  return_value,  ///< the value, if any
  next,          ///< arguments...; `symbol` is the stage, or null to start again
  advance,       ///< ring: its oldest element becomes its newest
  straighten,    ///< ring: moves its elements so that the oldest is first in memory
  overwrite,     ///< variable, statement that writes all of it
  function,      ///< block
  program,       ///< functions...
};

enum class Role : std::uint8_t {
  global,
  local,
  temporary,
  counter,
  parameter,
  stage_parameter,
  table,  ///< a constant array
  function,
  stage,
};

struct Symbol {
  Role role;
  std::string name;
  std::string scope;  ///< `module` or `module.function`
  Type type;          ///< A function's result.
  Place place;
  std::size_t id = 0;
  bool is_const = false;
  Tree value = {};  ///< A literal that a global starts with, or that a constant stands for; a table's list.
  std::optional<std::int64_t> address = {};
  std::vector<Symbol*> parameters = {};
  std::vector<const Symbol*> arguments = {};  ///< The arrays that may be passed for an array parameter.

  [[nodiscard]] std::string full_name() const { return scope.empty() ? name : scope + "." + name; }
  [[nodiscard]] bool is_parameter() const { return role == Role::parameter || role == Role::stage_parameter; }
  [[nodiscard]] bool is_in_arena() const {
    return type.is_array() && type.number() != nullptr && !address && !is_parameter() && role != Role::table;
  }
};

struct Node {
  Kind kind;
  Place place;
  Trees children = {};
  Type type = {};
  std::string text = {};
  const Symbol* symbol = nullptr;
  std::int64_t integer = 0;
  double real = 0;
  std::size_t depth = 1;
};

/// The `Node::integer` of a `next` in a function that is not checked as a stage.
inline constexpr std::int64_t next_outside_stage = 1;

/// Source nests at most this deep, so that recursion over it is safe.
inline constexpr std::size_t max_nesting = 256;

[[nodiscard]] Tree make(Node node);
[[nodiscard]] Tree with_children(const Tree& tree, Trees children);
[[nodiscard]] Tree with_child(const Tree& tree, std::size_t index, Tree child);
/// Whether `test` holds of the node or of any below it. Asks in preorder, and stops at the first.
[[nodiscard]] bool any_part(const Tree& tree, const std::function<bool(const Tree&)>& test);
void for_each_part(const Tree& tree, const std::function<void(const Tree&)>& visit);

[[nodiscard]] Tree integer_literal(std::int64_t value, const Place& place, std::string element = "int");
[[nodiscard]] Tree variable(const Symbol& symbol, const Place& place);
[[nodiscard]] Tree element_of(const Tree& array, Tree subscript);
[[nodiscard]] Tree address_of(const Tree& operand);
[[nodiscard]] Tree assignment(Tree target, Tree value);
[[nodiscard]] Tree block_of(Trees statements, const Place& place);
[[nodiscard]] Tree branch_of(Tree condition, Tree then, Tree otherwise = {});
/// `value`, once `statement` has run.
[[nodiscard]] Tree after(Tree statement, Tree value);

[[nodiscard]] inline bool is_literal(const Tree& tree) {
  return tree->kind == Kind::integer || tree->kind == Kind::real;
}
[[nodiscard]] inline bool is_statement(const Tree& tree) { return tree->kind >= Kind::block; }
[[nodiscard]] bool is_short_circuit(const Tree& tree);
/// The variable of `x`, `x[i]`, `x[i][j]` and so on; null for anything else.
[[nodiscard]] const Symbol* base_of(const Tree& tree);

[[nodiscard]] inline std::string in_quotes(const std::string& name) { return "'" + name + "'"; }

}  // namespace hoist::mote::detail
