#pragma once

#include <atomic>
#include <span>
#include <string>
#include <vector>

#include "hoist/data/tensor.hpp"
#include "hoist/lower/generate.hpp"
#include "hoist/support/files.hpp"

namespace hoist::lower {

/// The data for one parameter of a program.
struct Input {
  /// What errors call it. That is usually its file.
  std::string name;
  /// Its shape and its values.
  Tensor tensor;
};

/// The size variables that inputs of these shapes give. A vector may come as one row or one column, and a
/// scalar as any array of one element. Throws `support::InputError` if a shape does not fit its parameter,
/// naming both, or if the sizes break one of the signature's requirements.
[[nodiscard]] array::Size::Values match_inputs(const array::Signature& signature,
                                               std::span<const Input> inputs);

/// Inputs for these sizes, the same in every call: floats from 0.25 to 1.25, and integers that are 0 or 1.
/// Throws `support::InputError` if a size is missing or unknown, or if an input would be too large.
[[nodiscard]] std::vector<Input> sample_inputs(const array::Signature& signature,
                                               const array::Size::Values& sizes);

/// When the C compiler, or a run, is stopped. That is an error.
struct ProcessLimits {
  /// It is stopped after this many seconds; 0 means never.
  double seconds = 0;
  /// It is stopped once this is true.
  const std::atomic<bool>* cancel = nullptr;
};

/// The result of a function, and how long it took.
struct Measurement {
  /// What the function computed.
  Tensor result;
  /// The time of the fastest call.
  double seconds = 0;
};

/// A generated function, built with the system's C compiler (`$CC`, or else `cc`). Each run is a process of
/// its own, so that a fault in it is only an error.
///
/// \snippet reference/tools.cpp Executable
class Executable {
 public:
  /// Builds the function with these flags. Throws `support::InputError`, with the compiler's output, if it
  /// cannot be built.
  explicit Executable(const Function& function,
                      const std::vector<std::string>& flags = {"-O3", "-march=native", "-fopenmp"});
  /// The same, with limits on the compiler.
  Executable(const Function& function, const std::vector<std::string>& flags, const ProcessLimits& limits);

  /// Calls the function once. The scalars of a pair are one more dimension of the result. Throws
  /// `support::InputError`.
  [[nodiscard]] Tensor run(std::span<const Input> inputs) const;

  /// `run`, with the function called again and again until `seconds` have passed.
  [[nodiscard]] Measurement measure(std::span<const Input> inputs, double seconds,
                                    const ProcessLimits& limits = {}) const;

  /// The warnings that `generate_c` gave.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  array::Signature signature_;
  array::Scalar output_;
  std::vector<std::string> warnings_;
  support::TemporaryDirectory folder_;
};

}  // namespace hoist::lower
