#pragma once

#include <string>
#include <vector>

#include "hoist/pack/syntax.hpp"

namespace hoist::pack::proving {

/// Simple conditions on the constants of a rule that might mend it, the weakest first. Each is one or two
/// tests.
[[nodiscard]] std::vector<std::vector<Term>> candidate_conditions(const Definition& rule);

/// As one writes it in a condition: `?c > 0`.
[[nodiscard]] std::string condition_text(const Term& test);

}  // namespace hoist::pack::proving
