#pragma once

#include <string>
#include <vector>

#include "hoist/array/infer.hpp"
#include "hoist/core/options.hpp"
#include "hoist/loops/ir.hpp"
#include "hoist/term/term.hpp"

namespace hoist::lower {

/// `void name(float* out, long size..., const float* input...)`, in a file of its own. Arrays are row-major,
/// a pair is its first part and then its second, and `out` must not overlap an input.
struct Function {
  array::Signature signature;
  /// The type of the elements of `out`: `f32`, `f64` or `i32`; from `to_exact_loops`, also `integer`.
  array::Scalar output = array::Scalar::f32;
  loops::Node file;
  /// The widest vectors that its C may use.
  int vector_bits = 512;
};

/// The elements of `out`: `i32` if the result holds those and no floats, `f64` if it or, for literals and
/// other integers, a parameter holds doubles, and else `f32`.
[[nodiscard]] array::Scalar output_type(const array::Signature& signature);
/// The same where that rounds no integer: `integer` if the result has those and no floats, and `f64` if it
/// has both.
[[nodiscard]] array::Scalar exact_output_type(const array::Signature& signature);

/// The width of this machine's vectors: 128, 256 or 512.
[[nodiscard]] int native_vector_bits();

/// The loops of a program just as its primitives lay them out, before any pass. Apply the strategy
/// `lowerToC` first: here a plain `map` is never stored, and so is computed again wherever it is read.
/// Throws `support::InputError` for a type error, or if `name` cannot name a C function.
[[nodiscard]] Function to_loops(const Term& program, const std::string& name);

/// The same, with `exact_output_type` for the elements of `out`.
[[nodiscard]] Function to_exact_loops(const Term& program, const std::string& name);

/// The C text of a function, after `loops::optimize` has run with these options.
/// Throws `support::InputError` if it is too large, or if that run is stopped.
[[nodiscard]] std::string generate_c(const Function& function, const RunOptions& options = {});
/// The same. Adds a sentence to `warnings` for each loop that cannot have the vectors that it asks for.
[[nodiscard]] std::string generate_c(const Function& function, const RunOptions& options,
                                     std::vector<std::string>& warnings);

[[nodiscard]] inline std::string generate_c(const Term& program, const std::string& name) {
  return generate_c(to_loops(program, name));
}

}  // namespace hoist::lower
