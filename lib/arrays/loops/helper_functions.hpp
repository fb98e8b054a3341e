#pragma once

// The C text of the helpers that compute.

#include <cstdint>
#include <string>
#include <vector>

#include "hoist/loops/ir.hpp"

namespace hoist::loops::detail {

/// An inline function of the generated file.
struct Helper {
  /// `at_least` and `at_most` are `max` and `min` of floats where the second is no NaN. `resize` takes a
  /// vector of integers to another width.
  enum class Job : std::uint8_t {
    select,
    abs,
    min,
    max,
    at_least,
    at_most,
    fma,
    sqrt,
    floor,
    resize,
    saturate,
    load_clamped,
    first_lanes,
    store_lanes,
    exp,
    log,
    tanh
  };

  Job job;
  /// Of its result.
  Type type;
  /// What a conversion takes.
  Number from = Number::none;

  [[nodiscard]] std::string name() const;
};

struct HelperDefinition {
  std::string text;
  std::vector<Helper> calls = {};
  /// The vectors that it names, besides those of its operands and its result, and their masks.
  std::vector<Type> types = {};
};

[[nodiscard]] HelperDefinition definition_of(const Helper& helper);

/// Of `exp`, `log` or `tanh`.
[[nodiscard]] HelperDefinition approximation_of(const Helper& helper);

/// Of `load_clamped`, `first_lanes` or `store_lanes`.
[[nodiscard]] HelperDefinition edge_helper_of(const Helper& helper);

/// The definition of `helper` with these statements. In them, and in `parameters`, `@V` is its type, `@M`
/// that of its masks, `@F` the type that it converts, and `@N` the end of the names of helpers for its type.
[[nodiscard]] std::string function_text(const Helper& helper, std::string_view parameters,
                                        std::string_view statements);

/// The integers of this many bits.
[[nodiscard]] Number integer_number(int bits, bool is_signed);

}  // namespace hoist::loops::detail
