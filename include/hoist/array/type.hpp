#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hoist/array/size.hpp"

namespace hoist::array {

/// The type of one number or truth value.
enum class Scalar : std::uint8_t {
  boolean,  ///< `true` or `false`
  integer,  ///< whole literals, lengths and indices
  i8,       ///< a signed integer of 8 bits
  u8,       ///< an unsigned integer of 8 bits
  i16,      ///< a signed integer of 16 bits
  u16,      ///< an unsigned integer of 16 bits
  i32,      ///< a signed integer of 32 bits
  u32,      ///< an unsigned integer of 32 bits
  i64,      ///< a signed integer of 64 bits
  u64,      ///< an unsigned integer of 64 bits
  real,     ///< literals that are not whole
  f32,      ///< a float of 32 bits
  f64,      ///< a float of 64 bits
};

/// Whether values of the type may have a fraction.
[[nodiscard]] constexpr bool is_floating(Scalar scalar) { return scalar >= Scalar::real; }
/// Whether it is one of `i8` to `u64`.
[[nodiscard]] constexpr bool is_sized_integer(Scalar scalar) {
  return scalar >= Scalar::i8 && scalar <= Scalar::u64;
}
/// The type of the result where two numbers meet. Of two sized integers, it is the smallest that holds both,
/// or else `u64`. Of any others, it is the later.
[[nodiscard]] Scalar common_scalar(Scalar left, Scalar right);
/// The name by which programs write the type.
[[nodiscard]] std::string_view scalar_name(Scalar scalar);
/// The scalar type that programs write with this name, if there is one.
[[nodiscard]] std::optional<Scalar> scalar_named(std::string_view name);

/// The type of data: a scalar, a pair, or a rectangular array. Copying is O(1).
class Type {
 public:
  /// A scalar type.
  Type(Scalar scalar = Scalar::integer) : scalar_(scalar) {}  // NOLINT(google-explicit-constructor)
  /// The type of pairs, `(first, second)`.
  [[nodiscard]] static Type pair(Type first, Type second);
  /// The type of arrays, `[length]element`.
  [[nodiscard]] static Type array(Size length, Type element);
  /// An array of scalars on which arithmetic works lane by lane.
  [[nodiscard]] static Type vector(Size lanes, Scalar element);

  /// Whether it is a scalar type.
  [[nodiscard]] bool is_scalar() const { return parts_ == nullptr; }
  /// Whether it is the type of pairs.
  [[nodiscard]] bool is_pair() const;
  /// Whether it is the type of arrays, or of vectors.
  [[nodiscard]] bool is_array() const { return !is_scalar() && !is_pair(); }
  /// Whether it was made by `vector`.
  [[nodiscard]] bool is_vector() const;

  /// Which scalar it is. Requires a scalar type.
  [[nodiscard]] Scalar scalar() const { return scalar_; }
  /// The type of a pair's first part.
  [[nodiscard]] const Type& first() const;
  /// The type of a pair's second part.
  [[nodiscard]] const Type& second() const;
  /// The length of an array.
  [[nodiscard]] const Size& length() const;
  /// The type of an array's elements.
  [[nodiscard]] const Type& element() const { return first(); }

  /// The lengths of the arrays around `innermost()`, outermost first.
  [[nodiscard]] std::vector<Size> shape() const;
  /// The first type, from the outside in, that is no array.
  [[nodiscard]] const Type& innermost() const;
  /// The number of scalars in a value.
  [[nodiscard]] Size count() const;

  /// As it is written: `[M][K]f32`, `(f32, int)`; a vector is `<8>f32`.
  [[nodiscard]] std::string to_string() const;
  /// Whether they are the same type.
  friend bool operator==(const Type& left, const Type& right);

 private:
  struct Parts;
  explicit Type(Parts parts);

  Scalar scalar_ = Scalar::integer;
  std::shared_ptr<const Parts> parts_;
};

/// The type that values of both convert to, if they have the same shape.
[[nodiscard]] std::optional<Type> common_type(const Type& left, const Type& right);

}  // namespace hoist::array
