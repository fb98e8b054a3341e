#include "hoist/data/tensor.hpp"

#include <cmath>
#include <cstring>
#include <limits>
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
    case array::Scalar::i64:
      return use(std::int64_t{});
    case array::Scalar::i8:
      return use(std::int8_t{});
    case array::Scalar::u8:
      return use(std::uint8_t{});
    case array::Scalar::i16:
      return use(std::int16_t{});
    case array::Scalar::u16:
      return use(std::uint16_t{});
    case array::Scalar::u32:
      return use(std::uint32_t{});
    case array::Scalar::u64:
      return use(std::uint64_t{});
    case array::Scalar::f64:
      return use(double{});
    default:
      return use(float{});
  }
}

bool exceeds_doubles(array::Scalar scalar) { return !is_floating(scalar) && scalar_bytes(scalar) == 8; }

}  // namespace

std::size_t scalar_bytes(array::Scalar scalar) {
  return with_c_type(scalar, [](auto element) { return sizeof element; });
}

std::optional<std::size_t> first_misfit(const Tensor& tensor, array::Scalar scalar) {
  if (is_floating(scalar)) return std::nullopt;
  return with_c_type(scalar, [&](auto element) -> std::optional<std::size_t> {
    using Limits = std::numeric_limits<decltype(element)>;
    const bool is_exact = exceeds_doubles(scalar) && !tensor.integers.empty();
    for (std::size_t index = 0; index < tensor.values.size(); ++index) {
      const double value = tensor.values[index];
      const bool fits = is_exact
                            ? (value < 0) == (Limits::is_signed && tensor.integers[index] < 0)
                            : value == std::trunc(value) && value >= static_cast<double>(Limits::min()) &&
                                  value < std::ldexp(1.0, Limits::digits);
      if (!fits || index == tensor.first_non_integer) return index;
    }
    return std::nullopt;
  });
}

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
  if (!exceeds_doubles(scalar) || tensor.integers.empty()) return to_bytes(tensor.values, scalar);
  return {reinterpret_cast<const char*>(tensor.integers.data()),
          tensor.integers.size() * sizeof(std::int64_t)};
}

Tensor tensor_from_bytes(std::vector<std::int64_t> shape, std::string_view bytes, array::Scalar scalar) {
  Tensor tensor{std::move(shape), from_bytes(bytes, scalar)};
  if (exceeds_doubles(scalar) && !tensor.values.empty()) {
    tensor.integers.resize(tensor.values.size());
    std::memcpy(tensor.integers.data(), bytes.data(), tensor.integers.size() * sizeof(std::int64_t));
  }
  return tensor;
}

}  // namespace hoist::lower
