#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hoist/array/infer.hpp"
#include "hoist/core/options.hpp"
#include "hoist/loops/passes.hpp"
#include "hoist/term/traversal.hpp"

namespace hoist::lower {

/// `void name(float* out, long size..., const float* input...)`, in a file of its own. Arrays are row-major,
/// a pair is its first part and then its second, and `out` must not overlap an input.
struct Function {
  /// The type of the program that it computes.
  array::Signature signature;
  /// The type of the elements of `out`: a float or a sized integer; from `to_exact_loops`, also `integer`.
  array::Scalar output = array::Scalar::f32;
  /// The file that defines it, before any pass.
  loops::Node file;
  /// The widest vectors that its C may use.
  int vector_bits = 512;
  /// What `generate_c` applies in place of `loops::optimize`.
  std::optional<Strategy<loops::Node>> passes = {};
  /// Its C also has the functions of `loops::with_workspace`.
  bool takes_workspace = false;
};

/// How `lay_out` works.
struct LayoutOptions {
  /// Whether `out` has the `exact_output_type`, and not the `output_type`.
  bool is_exact = false;
  /// What marks the work that is shared, hoisted or done in place. If absent, `placement.placeWork`.
  std::optional<Strategy<Term>> placement = {};
  /// For the run of that strategy.
  RunOptions run = {};
};

/// The elements of `out`: `i32` if the result holds those and no floats, `f64` if it or, for literals and
/// other integers, a parameter holds doubles, and else `f32`. A result with any other sized integer has its
/// `exact_output_type`.
[[nodiscard]] array::Scalar output_type(const array::Signature& signature);
/// The same where that rounds no integer: a type that holds them all if the result has no floats, and `f64`
/// if it has floats and integers of more than 16 bits.
[[nodiscard]] array::Scalar exact_output_type(const array::Signature& signature);

/// The width of this machine's vectors: 128, 256 or 512.
[[nodiscard]] int native_vector_bits();

/// The loops of a program just as its primitives lay them out, before any pass. Apply the strategy
/// `lowerToC` first: here a plain `map` is never stored, and so is computed again wherever it is read.
/// Throws `support::InputError` for a type error, or if `name` cannot name a C function.
[[nodiscard]] Function to_loops(const Term& program, const std::string& name);

/// The same, with `exact_output_type` for the elements of `out`.
[[nodiscard]] Function to_exact_loops(const Term& program, const std::string& name);

/// The same, with these options.
[[nodiscard]] Function lay_out(const Term& program, const std::string& name, const LayoutOptions& options);

/// The C text of a function, after its passes have run with these options.
/// Throws `support::InputError` if it is too large, or if that run fails or is stopped.
[[nodiscard]] std::string generate_c(const Function& function, const RunOptions& options = {});
/// The same. Adds a sentence to `warnings` for each loop that cannot have the vectors that it asks for.
[[nodiscard]] std::string generate_c(const Function& function, const RunOptions& options,
                                     std::vector<std::string>& warnings);

/// The C text of a program, as a function of this name.
[[nodiscard]] inline std::string generate_c(const Term& program, const std::string& name) {
  return generate_c(to_loops(program, name));
}

}  // namespace hoist::lower
