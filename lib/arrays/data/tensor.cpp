#include "hoist/data/tensor.hpp"

#include <cstring>
#include <utility>

namespace hoist::lower {
namespace {

/// Calls `use` with a value of the C type of `scalar`.
template <class Use>
auto with_c_type(array::Scalar scalar, const Use& use) {
  switch (scalar) {
    case array::Scalar::boolean:
    case array::Scalar::i32:
      return use(std::int32_t{});
    case array::Scalar::integer:
      return use(std::int64_t{});
    case array::Scalar::f64:
      return use(double{});
    default:
      return use(float{});
  }
}

}  // namespace

std::string Tensor::shape_text() const {
  std::string text;
  for (const std::int64_t length : shape) text += "[" + std::to_string(length) + "]";
  return shape.empty() ? "a scalar" : text;
}

std::string to_bytes(const std::vector<double>& values, array::Scalar scalar) {
  return with_c_type(scalar, [&](auto element) {
    std::string bytes(values.size() * sizeof element, '\0');
    for (std::size_t index = 0; index < values.size(); ++index) {
      element = static_cast<decltype(element)>(values[index]);
      std::memcpy(&bytes[index * sizeof element], &element, sizeof element);
    }
    return bytes;
  });
}

std::vector<double> from_bytes(std::string_view bytes, array::Scalar scalar) {
  return with_c_type(scalar, [&](auto element) {
    std::vector<double> values(bytes.size() / sizeof element);
    for (std::size_t index = 0; index < values.size(); ++index) {
      std::memcpy(&element, &bytes[index * sizeof element], sizeof element);
      values[index] = static_cast<double>(element);
    }
    return values;
  });
}

std::string tensor_bytes(const Tensor& tensor, array::Scalar scalar) {
  if (scalar != array::Scalar::integer || tensor.integers.empty()) return to_bytes(tensor.values, scalar);
  return {reinterpret_cast<const char*>(tensor.integers.data()),
          tensor.integers.size() * sizeof(std::int64_t)};
}

Tensor tensor_from_bytes(std::vector<std::int64_t> shape, std::string_view bytes, array::Scalar scalar) {
  Tensor tensor{std::move(shape), from_bytes(bytes, scalar)};
  if (scalar == array::Scalar::integer && !tensor.values.empty()) {
    tensor.integers.resize(tensor.values.size());
    std::memcpy(tensor.integers.data(), bytes.data(), tensor.integers.size() * sizeof(std::int64_t));
  }
  return tensor;
}

}  // namespace hoist::lower
