#include "types.hpp"

#include <fmt/format.h>

#include <array>

namespace hoist::mote::detail {

const Number* find_number(std::string_view name) {
  static constexpr std::array<Number, 14> numbers = {{
      {"float", 4, true, true},
      {"int", 4, false, true},
      {"double", 8, true, true},
      {"bool", 1, false, false},
      {"long", 8, false, true},
      {"char", 1, false, true},
      {"int8_t", 1, false, true},
      {"uint8_t", 1, false, false},
      {"int16_t", 2, false, true},
      {"uint16_t", 2, false, false},
      {"int32_t", 4, false, true},
      {"uint32_t", 4, false, false},
      {"int64_t", 8, false, true},
      {"uint64_t", 8, false, false},
  }};
  for (const Number& number : numbers) {
    if (number.name == name) return &number;
  }
  return nullptr;
}

std::int64_t Type::count() const {
  std::int64_t product = 1;
  for (const std::int64_t extent : shape) product *= extent;
  return product;
}

std::string Type::to_string() const {
  std::string text = element.empty() ? "a value from C" : element == "bool" ? "boolean" : element;
  if (is_ring) text += " ring";
  for (const std::int64_t extent : shape) text += fmt::format("[{}]", extent);
  return text;
}

std::string common_element(const Type& left, const Type& right) {
  const auto either_is = [&](std::string_view name) {
    return (left.element == name && !left.is_weak) || (right.element == name && !right.is_weak);
  };
  if (either_is("double")) return "double";
  if (either_is("float")) return "float";
  if (left.is_weak || right.is_weak) return "double";
  if (left.number() == nullptr || right.number() == nullptr) return "";
  for (const char* name : {"uint64_t", "int64_t", "long", "uint32_t", "int32_t"}) {
    if (either_is(name)) return name;
  }
  return "int";
}

}  // namespace hoist::mote::detail
