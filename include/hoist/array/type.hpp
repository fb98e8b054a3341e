#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hoist/array/size.hpp"

namespace hoist::array {

/// `integer` is the type of whole literals, lengths and indices, and `real` that of other literals.
enum class Scalar : std::uint8_t { boolean, integer, i8, u8, i16, u16, i32, u32, i64, u64, real, f32, f64 };

[[nodiscard]] constexpr bool is_floating(Scalar scalar) { return scalar >= Scalar::real; }
/// Whether it is one of `i8` to `u64`.
[[nodiscard]] constexpr bool is_sized_integer(Scalar scalar) {
  return scalar >= Scalar::i8 && scalar <= Scalar::u64;
}
/// The type of the result where two numbers meet. Of two sized integers, it is the smallest that holds both,
/// or else `u64`. Of any others, it is the later.
[[nodiscard]] Scalar common_scalar(Scalar left, Scalar right);
[[nodiscard]] std::string_view scalar_name(Scalar scalar);
[[nodiscard]] std::optional<Scalar> scalar_named(std::string_view name);

/// The type of data: a scalar, a pair, or a rectangular array. Copying is O(1).
class Type {
 public:
  Type(Scalar scalar = Scalar::integer) : scalar_(scalar) {}  // NOLINT(google-explicit-constructor)
  [[nodiscard]] static Type pair(Type first, Type second);
  [[nodiscard]] static Type array(Size length, Type element);
  /// An array of scalars on which arithmetic works lane by lane.
  [[nodiscard]] static Type vector(Size lanes, Scalar element);

  [[nodiscard]] bool is_scalar() const { return parts_ == nullptr; }
  [[nodiscard]] bool is_pair() const;
  /// True of a vector too.
  [[nodiscard]] bool is_array() const { return !is_scalar() && !is_pair(); }
  [[nodiscard]] bool is_vector() const;

  /// Each of these needs a type of its kind.
  [[nodiscard]] Scalar scalar() const { return scalar_; }
  [[nodiscard]] const Type& first() const;
  [[nodiscard]] const Type& second() const;
  [[nodiscard]] const Size& length() const;
  [[nodiscard]] const Type& element() const { return first(); }

  /// The lengths of the arrays around the first type that is no array, outermost first; and that type.
  [[nodiscard]] std::vector<Size> shape() const;
  [[nodiscard]] const Type& innermost() const;
  /// The number of scalars in a value.
  [[nodiscard]] Size count() const;

  /// As it is written: `[M][K]f32`, `(f32, int)`; a vector is `<8>f32`.
  [[nodiscard]] std::string to_string() const;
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
