#include "program.hpp"

namespace hoist::mote::detail {

Symbol& Program::add(Symbol symbol) {
  symbol.id = symbols.size();
  return symbols.emplace_back(std::move(symbol));
}

Symbol& Program::add_temporary(const Type& type, const Place& place, Role role) {
  const char* stem = role == Role::counter ? "i"
                     : role == Role::table ? "table"
                     : type.is_array()     ? "temporary"
                                           : "t";
  return add({role, stem + std::to_string(++temporaries_), "", {type.element, type.shape}, place});
}

Tree Program::stored(const Tree& value) {
  const Tree temporary = variable(add_temporary(value->type, value->place), value->place);
  return after(assignment(temporary, value), temporary);
}

}  // namespace hoist::mote::detail
