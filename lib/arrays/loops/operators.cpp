#include "hoist/loops/operators.hpp"

#include <algorithm>
#include <array>

namespace hoist::loops {
namespace {

// Both tables are in the order of their enumerations.

// clang-format off
constexpr auto number_table = std::to_array<NumberTraits>({
    {Number::none, "", "", 0, false},
    {Number::truth, "bool", "int", 32, true},   {Number::index, "int", "long", 64, true},
    {Number::i8, "i8", "int8_t", 8, true},      {Number::u8, "u8", "uint8_t", 8, false},
    {Number::i16, "i16", "int16_t", 16, true},  {Number::u16, "u16", "uint16_t", 16, false},
    {Number::i32, "i32", "int32_t", 32, true},  {Number::u32, "u32", "uint32_t", 32, false},
    {Number::i64, "i64", "int64_t", 64, true},  {Number::u64, "u64", "uint64_t", 64, false},
    {Number::f32, "f32", "float", 32, true},    {Number::f64, "f64", "double", 64, true},
});

constexpr auto operator_table = [] {
  using enum Operator;
  return std::to_array<OperatorTraits>({
      {none, "", 0},
      {add, "add", 2, "+"}, {sub, "sub", 2, "-"}, {mul, "mul", 2, "*"}, {div, "div", 2, "/"}, {mod, "mod", 2, "%"},
      {min, "min", 2, "min"}, {max, "max", 2, "max"},
      {lt, "lt", 2, "<"}, {le, "le", 2, "<="}, {gt, "gt", 2, ">"}, {ge, "ge", 2, ">="},
      {eq, "eq", 2, "=="}, {ne, "ne", 2, "!="}, {and_, "and", 2, "&&"}, {or_, "or", 2, "||"},
      {bit_and, "bitAnd", 2, "&"}, {bit_or, "bitOr", 2, "|"}, {bit_xor, "bitXor", 2, "^"},
      {shift_left, "shiftLeft", 2, "<<"}, {shift_right, "shiftRight", 2, ">>"},
      {neg, "neg", 1, "-"}, {not_, "not", 1, "!"}, {bit_not, "bitNot", 1, "~"},
      {abs, "abs", 1}, {floor, "floor", 1}, {sqrt, "sqrt", 1}, {exp, "exp", 1}, {log, "log", 1},
      {sin, "sin", 1}, {cos, "cos", 1}, {tan, "tan", 1}, {tanh, "tanh", 1}, {pow, "pow", 2},
      {mul_add, "mulAdd", 3}, {saturate, "saturate", 1}, {blend, "blend", 3},
  });
}();
// clang-format on

}  // namespace

std::span<const NumberTraits> numbers() { return std::span(number_table).subspan(1); }
const NumberTraits& traits(Number number) { return number_table.at(static_cast<std::size_t>(number)); }

std::span<const OperatorTraits> operators() { return std::span(operator_table).subspan(1); }
const OperatorTraits& traits(Operator op) { return operator_table.at(static_cast<std::size_t>(op)); }

Operator operator_named(std::string_view name) {
  const auto* found = std::ranges::find(operator_table, name, &OperatorTraits::name);
  return found == operator_table.end() ? Operator::none : found->op;
}

}  // namespace hoist::loops
