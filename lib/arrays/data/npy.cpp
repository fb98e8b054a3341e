#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "hoist/data/tensor.hpp"
#include "hoist/support/diagnostic.hpp"

namespace hoist::lower {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";
constexpr std::size_t max_dimensions = 64;

[[noreturn]] void refuse_npy(const std::string& name, const std::string& why) {
  throw support::InputError(name + ": " + why);
}

std::uint64_t unsigned_number(std::string_view bytes, bool is_big_endian) {
  std::uint64_t number = 0;
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    number =
        number << 8U | static_cast<unsigned char>(bytes[is_big_endian ? index : bytes.size() - 1 - index]);
  }
  return number;
}

double half_float(std::uint64_t bits) {
  const auto exponent = static_cast<int>(bits >> 10U & 31U);
  const auto fraction = static_cast<double>(bits & 1023U);
  double magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) magnitude = fraction == 0 ? HUGE_VAL : std::nan("");
  return (bits >> 15U) != 0 ? -magnitude : magnitude;
}

double element_value(std::uint64_t bits, char kind, std::size_t width) {
  if (kind == 'i')
    return static_cast<double>(static_cast<std::int64_t>(bits << (64 - 8 * width)) >> (64 - 8 * width));
  if (kind != 'f') return static_cast<double>(bits);
  if (width == 2) return half_float(bits);
  return width == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : std::bit_cast<double>(bits);
}

/// The text after `'key':` in the header, which is a Python dictionary.
std::string_view header_field(const std::string& name, std::string_view header, const std::string& key) {
  std::size_t at = std::min(header.find("'" + key + "'"), header.find('"' + key + '"'));
  if (at != std::string_view::npos) at = header.find_first_not_of(": ", at + key.size() + 2);
  if (at == std::string_view::npos) refuse_npy(name, "the .npy header has no '" + key + "'");
  return header.substr(at);
}

std::vector<std::int64_t> header_shape(const std::string& name, std::string_view text) {
  std::vector<std::int64_t> shape;
  const std::size_t end = text.starts_with('(') ? text.find(')') : std::string_view::npos;
  if (end == std::string_view::npos) refuse_npy(name, "the .npy header's shape is no tuple");
  for (std::size_t at = text.find_first_not_of(' ', 1); at < end; at = text.find_first_not_of(", L", at)) {
    const auto [stop, error] = std::from_chars(&text[at], &text[end], shape.emplace_back());
    if (error != std::errc() || shape.back() < 0 || shape.size() > max_dimensions) {
      refuse_npy(name,
                 fmt::format("the .npy header's shape is not made of at most {} lengths", max_dimensions));
    }
    at = static_cast<std::size_t>(stop - text.data());
  }
  return shape;
}

template <class Number>
std::vector<Number> from_fortran_order(const std::vector<Number>& stored,
                                       const std::vector<std::int64_t>& shape) {
  std::vector<Number> values(stored.size());
  for (std::size_t index = 0; index < values.size(); ++index) {
    std::size_t rest = index;
    std::size_t target = 0;
    for (const std::int64_t dimension : shape) {
      const auto length = static_cast<std::size_t>(dimension);
      target = target * length + rest % length;
      rest /= length;
    }
    values[target] = stored[index];
  }
  return values;
}

}  // namespace

Tensor parse_npy(const std::string& name, std::string_view bytes) {
  if (!bytes.starts_with(npy_magic) || bytes.size() < 12) refuse_npy(name, "this is not a NumPy .npy file");
  if (bytes[6] < 1 || bytes[6] > 3) refuse_npy(name, "only versions 1 to 3 of .npy can be read");
  const std::size_t start = bytes[6] == 1 ? 10 : 12;
  const std::size_t header_size = unsigned_number(bytes.substr(8, start - 8), false);
  if (header_size > bytes.size() - start) refuse_npy(name, "the file ends inside its .npy header");
  const std::string_view header = bytes.substr(start, header_size);
  const std::string_view data = bytes.substr(start + header_size);

  const std::string_view type = header_field(name, header, "descr");
  const bool is_simple = type.size() >= 5 && type[4] == type[0] &&
                         std::string_view("<>|=").find(type[1]) != std::string_view::npos;
  const std::string code(is_simple ? type.substr(2, 2) : "no");
  if (std::string_view(" f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8 b1 ").find(" " + code + " ") ==
      std::string_view::npos) {
    refuse_npy(name,
               "its elements are not floats, integers or booleans; save the array with astype('float32')");
  }
  const auto width = static_cast<std::size_t>(code[1] - '0');

  Tensor tensor{header_shape(name, header_field(name, header, "shape")), {}};
  std::size_t wanted = std::ranges::count(tensor.shape, 0) != 0 ? 0 : width;
  for (const std::int64_t length : tensor.shape) {
    if (__builtin_mul_overflow(wanted, length, &wanted)) wanted = SIZE_MAX;
  }
  if (wanted != data.size()) {
    refuse_npy(
        name,
        fmt::format("its header gives the shape {} with elements of {} bytes, but it has {} bytes of data",
                    tensor.shape_text(), width, data.size()));
  }
  tensor.values.reserve(data.size() / width);
  for (std::size_t at = 0; at < data.size(); at += width) {
    const std::uint64_t bits = unsigned_number(data.substr(at, width), type[1] == '>');
    tensor.values.push_back(element_value(bits, code[0], width));
    if (code == "i8" || code == "u8") tensor.integers.push_back(static_cast<std::int64_t>(bits));
  }
  if (header_field(name, header, "fortran_order").starts_with("True")) {
    tensor.values = from_fortran_order(tensor.values, tensor.shape);
    tensor.integers = from_fortran_order(tensor.integers, tensor.shape);
  }
  return tensor;
}

std::string format_npy(const Tensor& tensor, array::Scalar scalar) {
  std::string header = std::endian::native == std::endian::little ? "{'descr': '<" : "{'descr': '>";
  header += is_floating(scalar) ? 'f' : scalar_name(scalar).starts_with('u') ? 'u' : 'i';
  header += std::to_string(scalar_bytes(scalar));
  header += "', 'fortran_order': False, 'shape': (";
  for (const std::int64_t length : tensor.shape) header += std::to_string(length) + ", ";
  header += "), }";
  header.append(63 - (npy_magic.size() + 4 + header.size()) % 64, ' ').push_back('\n');  // aligns the data
  const std::string version_and_size{1, 0, static_cast<char>(header.size() & 255U),
                                     static_cast<char>(header.size() >> 8U)};
  return std::string(npy_magic) + version_and_size + header + tensor_bytes(tensor, scalar);
}

}  // namespace hoist::lower
