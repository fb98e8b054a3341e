#pragma once

#include <cstdint>
#include <stdexcept>

#include "hoist/term/parser.hpp"
#include "hoist/term/term.hpp"

namespace hoist::array {

/// The options of `evaluate`.
struct EvaluateOptions {
  /// Gives errors their places.
  const term::SourceMap* places = nullptr;
  /// Whether to check types first. Without the check, only what goes wrong on the way is an error, and
  /// arithmetic on arrays is by element.
  bool check_types = true;
  /// Each call and each element of an array that is made is a step.
  std::uint64_t max_steps = 4'000'000'000;
};

/// The program needs more steps than it was given.
class OutOfSteps : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The value of a closed program, made of numbers, `true`, `false`, `pair`s and lists. This is the plain
/// reference: it runs on the term itself, stores every array, and takes no notice of schedules.
///
/// Integers wrap at 64 bits, and `/` and `%` on them round towards zero. Reals are doubles, but a parameter
/// of type `f32` is rounded to a float, as is all that is computed from it.
/// Throws `support::InputError`, or `OutOfSteps`.
///
/// \snippet reference/tools.cpp evaluate
[[nodiscard]] Term evaluate(const Term& program, const EvaluateOptions& options = {});

}  // namespace hoist::array
