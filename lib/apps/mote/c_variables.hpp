#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "hoist/loops/ir.hpp"
#include "program.hpp"

namespace hoist::mote::detail {

using C = loops::Node;

/// Where the arrays are.
struct Arena {
  std::int64_t bytes = 0;
  int alignment = 1;
  std::map<std::size_t, std::int64_t> offsets = {};  ///< By `Symbol::id`.
};

/// Gives each symbol a C name on first use, and then declares those that were used, so that C finds none
/// unused.
class CVariables {
 public:
  CVariables(const Program& program, const Arena& arena)
      : program_(program), arena_(arena), taken_(program.foreign_names) {}

  const std::string& name(const Symbol& symbol);
  /// The variable; for an array, a pointer to its first element.
  C value(const Symbol& symbol, bool is_read = true);
  /// The position of a ring's oldest element.
  C head(const Symbol& ring);
  /// The type of an array parameter.
  loops::Type pointer_type(const Type& array);

  std::vector<C> parameters(const Symbol& function);
  /// What opens the function whose body was just generated. Frees the names of its variables.
  std::vector<C> take_locals();
  /// The types, the arena and the static variables. `constant` translates their initial values.
  std::vector<C> statics(const std::function<C(const Tree&)>& constant);

 private:
  std::string claim(const std::string& wanted, bool is_local);
  const std::string& head_name(const Symbol& ring);
  C static_declaration(const Symbol& symbol, const std::function<C(const Tree&)>& constant);

  const Program& program_;
  const Arena& arena_;
  std::set<std::string> taken_;
  std::set<std::string> local_names_;  ///< Those of the present function.
  std::set<std::string> all_local_names_;
  std::map<std::size_t, std::string> names_;
  std::map<std::size_t, std::string> head_names_;
  std::set<std::size_t> statics_;
  std::map<std::size_t, bool> locals_read_;
  std::set<std::string> shared_types_;
};

/// The whole C file.
[[nodiscard]] std::string generate_c(const Program& program, const Arena& arena, const Options& options);

}  // namespace hoist::mote::detail
