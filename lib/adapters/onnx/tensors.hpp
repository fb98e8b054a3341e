// The elements of constant tensors, and operations on them.
#pragma once

#include "model.hpp"

namespace hoist::graph::onnx_model {

/// The number of elements. Negative if it is too great to count.
template <class Sizes>
std::int64_t count_of(const Sizes& sizes) {
  std::int64_t count = 1;
  for (const std::int64_t size : sizes) {
    if (size < 0 || __builtin_mul_overflow(count, size, &count)) return -1;
  }
  return count;
}

/// Throws `support::InputError` if the tensor has another number of elements than its shape says.
void check_size(const onnx::TensorProto& tensor, const std::string& file_name);

/// What a `Constant` node gives, if that is a dense tensor of numbers.
[[nodiscard]] std::optional<onnx::TensorProto> value_of_constant(const Node& node);

/// Whether they have the same type, shape and bits.
[[nodiscard]] bool are_equal(const onnx::TensorProto& left, const onnx::TensorProto& right);

/// A scalar as a literal, and a small vector as a list. Null for any other.
[[nodiscard]] Term term_of(const onnx::TensorProto& tensor);
/// The reverse, for a number or a list of numbers. Nothing if the element type cannot hold them.
[[nodiscard]] std::optional<onnx::TensorProto> tensor_of(const Term& numbers, int element_type);

/// The output of a node, if its inputs are constants and it is one of those that hoist can work out.
[[nodiscard]] std::optional<onnx::TensorProto> evaluate(const Node& node);

}  // namespace hoist::graph::onnx_model
