#pragma once

#include <string>

#include "hoist/pack/syntax.hpp"

namespace hoist::pack {

/// A pack's reference in Markdown, from its comments, definitions and tests. `level` is that of its title.
[[nodiscard]] std::string document(const Pack& pack, int level = 1);

}  // namespace hoist::pack
