#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "hoist/pack/plan.hpp"
#include "hoist/pack/registry.hpp"

namespace hoist::pack::detail {

/// A strategy that the language itself has.
struct Combinator {
  std::string_view name;
  Operation operation;
  /// A letter for each parameter: `s` for a strategy, `n` for a count, `t` for a term, `c` for a cost that
  /// may be left out; `+` repeats the last.
  std::string_view parameters;

  [[nodiscard]] Signature signature() const;
  [[nodiscard]] bool is_cost(std::size_t index) const {
    return index < parameters.size() && parameters[index] == 'c';
  }
};

[[nodiscard]] std::span<const Combinator> combinators();
[[nodiscard]] const Combinator* find_combinator(std::string_view name);

}  // namespace hoist::pack::detail
