#include "types.hpp"

#include <array>

namespace hoist::tym {

std::string type_name(Type type) {
  constexpr std::array names = {"unknown", "bool", "int", "float", "real", "index", "untyped"};
  return std::string(names.at(static_cast<std::size_t>(type.element))) + (type.is_array ? "Array" : "");
}

std::optional<Type> type_named(std::string_view name) {
  for (const Element element : {Element::logical, Element::integer, Element::single, Element::real}) {
    for (const Type type : {Type{element, false}, Type{element, true}}) {
      if (type_name(type) == name) return type;
    }
  }
  return std::nullopt;
}

Type join(Type first, Type second) {
  if (!first.is_known()) return second;
  if (!second.is_known()) return first;
  if (first.element != second.element) return untyped;
  return {first.element, first.is_array || second.is_array};
}

Element dominant(Element first, Element second) {
  for (const Element element : {Element::untyped, Element::integer, Element::single, Element::real}) {
    if (first == element || second == element) return element;
  }
  return Element::logical;
}

}  // namespace hoist::tym
