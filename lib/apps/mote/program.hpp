#pragma once

#include <deque>
#include <set>
#include <string>
#include <vector>

#include "application.hpp"
#include "node.hpp"

namespace hoist::mote::detail {

/// A checked application.
struct Program {
  Symbol& add(Symbol symbol);
  /// A new variable of the compiler's own.
  Symbol& add_temporary(const Type& type, const Place& place, Role role = Role::temporary);
  /// Stores `value` in a new temporary, and gives that.
  [[nodiscard]] Tree stored(const Tree& value);

  std::deque<Symbol> symbols;
  /// The functions that can run, each after those that it calls.
  Tree root;
  const Symbol* setup = nullptr;
  std::vector<const Symbol*> stages;
  std::vector<std::string> headers;
  /// The names that are left to C, which nothing of ours may take.
  std::set<std::string> foreign_names;
  std::vector<support::Diagnostic> warnings;

 private:
  std::size_t temporaries_ = 0;
};

/// Resolves names, and checks types and shapes.
[[nodiscard]] Program check(const Application& application);

}  // namespace hoist::mote::detail
