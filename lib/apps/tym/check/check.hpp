#pragma once

#include <set>

#include "node.hpp"
#include "syntax/syntax.hpp"

namespace hoist::tym {

/// Resolves names, infers the undeclared types and returns the program. Octave can pass anything to the
/// `exported` functions; the others take what the file passes them. Throws `InputError`.
[[nodiscard]] Tree check(const std::vector<syntax::Function>& functions,
                         const std::set<std::string>& exported, std::vector<support::Diagnostic>& warnings);

}  // namespace hoist::tym
