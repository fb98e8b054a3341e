#pragma once

/// \file
/// The data that a compiled program takes and gives, and its file formats.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hoist/array/type.hpp"
#include "hoist/support/source.hpp"

namespace hoist::lower {

/// A rectangular array of numbers, or one number.
struct Tensor {
  /// The length of each dimension, outermost first. It is empty for a scalar.
  std::vector<std::int64_t> shape;
  /// The elements, in row-major order.
  std::vector<double> values;
  /// Empty, or the same values once more. It is filled if all are integers, since a double rounds those
  /// beyond 2^53. Those from 2^63 on are negative here, with the bits of a `uint64_t`.
  std::vector<std::int64_t> integers = {};
  /// The position of the first value that was written as a fraction, or lies outside 64 bits, if a reader
  /// has found one. Its double may not show that.
  std::optional<std::size_t> first_non_integer = {};

  /// `[3][4]`, or `a scalar`.
  [[nodiscard]] std::string shape_text() const;
};

// The readers throw `support::InputError`, which names `name`.

/// NumPy's format, versions 1 to 3: booleans, integers and floats of either byte order, in C or Fortran
/// order.
[[nodiscard]] Tensor parse_npy(const std::string& name, std::string_view bytes);
/// `scalar` is any type but `boolean` and `real`.
[[nodiscard]] std::string format_npy(const Tensor& tensor, array::Scalar scalar);

/// Rows of numbers, separated by commas, semicolons, tabs or spaces. Blank rows, `#` comments, and leading
/// rows of words are skipped. A missing value is an error. Between semicolons or tabs, a comma is a decimal
/// point; between tabs, it is an error if every comma could also mark thousands.
[[nodiscard]] Tensor parse_csv(const support::SourcePtr& source);
/// A row for each subscript but the last; a vector is one column.
[[nodiscard]] std::string format_csv(const Tensor& tensor, array::Scalar scalar);

/// A grey image, binary (P5) or plain (P2). The values are those in the file, not scaled.
[[nodiscard]] Tensor parse_pgm(const std::string& name, std::string_view bytes);
/// The bytes of a PGM image of a matrix, with `pixel` applied to its values.
[[nodiscard]] std::string format_pgm(const Tensor& tensor);
/// The nearest whole number from 0 to 255.
[[nodiscard]] unsigned char pixel(double value);

/// The size of an element of a C array of `scalar`.
[[nodiscard]] std::size_t scalar_bytes(array::Scalar scalar);
/// The position of the first value that `scalar` does not hold, if it is a type of integers.
[[nodiscard]] std::optional<std::size_t> first_misfit(const Tensor& tensor, array::Scalar scalar);

/// The values as C holds them in an array of `scalar`. A value must fit the type.
[[nodiscard]] std::string to_bytes(const std::vector<double>& values, array::Scalar scalar);
/// The values of such an array.
[[nodiscard]] std::vector<double> from_bytes(std::string_view bytes, array::Scalar scalar);
/// As `to_bytes`, for a tensor. Its integers stay exact.
[[nodiscard]] std::string tensor_bytes(const Tensor& tensor, array::Scalar scalar);
/// As `from_bytes`, giving a tensor of this shape. Its integers stay exact.
[[nodiscard]] Tensor tensor_from_bytes(std::vector<std::int64_t> shape, std::string_view bytes,
                                       array::Scalar scalar);

}  // namespace hoist::lower
