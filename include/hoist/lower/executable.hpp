#pragma once

#include <span>
#include <string>
#include <vector>

#include "hoist/data/tensor.hpp"
#include "hoist/lower/generate.hpp"
#include "hoist/support/files.hpp"

namespace hoist::lower {

struct Input {
  /// For errors: its file, as a rule.
  std::string name;
  Tensor tensor;
};

/// The size variables that inputs of these shapes give. A vector may come as one row or one column, and a
/// scalar as any array of one element. Throws `support::InputError` if a shape does not fit its parameter,
/// naming both, or if the sizes break one of the signature's requirements.
[[nodiscard]] array::Size::Values match_inputs(const array::Signature& signature,
                                               std::span<const Input> inputs);

/// A generated function, built with the system's C compiler (`$CC`, or else `cc`). Each run is a process of
/// its own, so that a fault in it is only an error.
class Executable {
 public:
  /// Throws `support::InputError`, with the compiler's output, if it cannot be built.
  explicit Executable(const Function& function,
                      const std::vector<std::string>& flags = {"-O3", "-march=native", "-fopenmp"});

  /// The scalars of a pair are one more dimension of the result. Throws `support::InputError`.
  [[nodiscard]] Tensor run(std::span<const Input> inputs) const;

 private:
  array::Signature signature_;
  array::Scalar output_;
  support::TemporaryDirectory folder_;
};

}  // namespace hoist::lower
