#pragma once

/// \file
/// Extending and tracing the optimiser, which is the strategy `planMatrices` of the pack `linalg`.

#include <memory>

#include "hoist/core.hpp"
#include "hoist/linalg/matrix.hpp"
#include "hoist/pack/library.hpp"
#include "hoist/term/traversal.hpp"

namespace hoist::linalg {
namespace detail {
class Optimiser;
}

/// The pack `linalg`, with all that it needs, for a `pack::Library`. `builtin::registry()` has it too.
[[nodiscard]] pack::Registry registry();

/// The term that the optimiser is given for this expression. Values that are known or kept are its leaves.
[[nodiscard]] Term to_term(const Matrix& matrix);

/// While it lives, this thread plans with another strategy; `hoist::id` evaluates expressions as written.
/// What has been planned keeps its plan. A strategy that fails or stops makes the read throw `Error`.
///
///     pack::Library library(linalg::registry());
///     library.load("mine.hoist");
///     const linalg::UseStrategy mine(library.strategy("planMatricesWith(logExp)"));
class UseStrategy {
 public:
  /// `options` hold for each run. With observers, no plan is taken from the cache.
  explicit UseStrategy(Strategy<Term> strategy, RunOptions options = {});
  UseStrategy(const UseStrategy&) = delete;
  UseStrategy& operator=(const UseStrategy&) = delete;
  ~UseStrategy();

 private:
  std::unique_ptr<detail::Optimiser> optimiser_;
  detail::Optimiser* outer_;
};

}  // namespace hoist::linalg
