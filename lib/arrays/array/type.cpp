#include "hoist/array/type.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "hoist/array/detail/primitive.hpp"

namespace hoist::array {
namespace {

constexpr auto scalar_names = std::to_array<std::string_view>(
    {"bool", "int", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "real", "f32", "f64"});
constexpr int max_type_nodes = 1000;

}  // namespace

struct Type::Parts {
  enum class Form : std::uint8_t { pair, array, vector } form;
  Type first;
  Type second;
  Size length;
  int nodes = 1;
};

std::string_view scalar_name(Scalar scalar) { return scalar_names.at(static_cast<std::size_t>(scalar)); }

std::optional<Scalar> scalar_named(std::string_view name) {
  const auto* found = std::ranges::find(scalar_names, name);
  if (found == scalar_names.end()) return std::nullopt;
  return static_cast<Scalar>(found - scalar_names.begin());
}

const detail::SizedType* detail::sized_integer(Scalar scalar) {
  return is_sized_integer(scalar) ? pack::matching::find_sized_type(scalar_name(scalar)) : nullptr;
}

Scalar common_scalar(Scalar left, Scalar right) {
  if (left == right || !is_sized_integer(left) || !is_sized_integer(right)) return std::max(left, right);
  return scalar_named(common_sized_type(detail::sized_integer(left), detail::sized_integer(right))->name)
      .value_or(left);
}

Type::Type(Parts parts) {
  for (const Type* part : {&parts.first, &parts.second})
    parts.nodes += part->parts_ ? part->parts_->nodes : 0;
  if (parts.nodes > max_type_nodes) {
    throw std::overflow_error("a type has more than " + std::to_string(max_type_nodes) + " pairs and arrays");
  }
  parts_ = std::make_shared<const Parts>(std::move(parts));
}

Type Type::pair(Type first, Type second) {
  return Type({Parts::Form::pair, std::move(first), std::move(second), 0});
}

Type Type::array(Size length, Type element) {
  return Type({Parts::Form::array, std::move(element), {}, std::move(length)});
}

Type Type::vector(Size lanes, Scalar element) {
  return Type({Parts::Form::vector, element, {}, std::move(lanes)});
}

bool Type::is_pair() const { return parts_ && parts_->form == Parts::Form::pair; }
bool Type::is_vector() const { return parts_ && parts_->form == Parts::Form::vector; }
const Type& Type::first() const { return parts_->first; }
const Type& Type::second() const { return parts_->second; }
const Size& Type::length() const { return parts_->length; }

std::vector<Size> Type::shape() const {
  std::vector<Size> lengths;
  for (const Type* type = this; type->is_array(); type = &type->element()) lengths.push_back(type->length());
  return lengths;
}

const Type& Type::innermost() const { return is_array() ? element().innermost() : *this; }

Size Type::count() const {
  if (is_scalar()) return 1;
  return is_pair() ? first().count() + second().count() : length() * element().count();
}

std::string Type::to_string() const {
  if (is_scalar()) return std::string(scalar_name(scalar_));
  if (is_pair()) return "(" + first().to_string() + ", " + second().to_string() + ")";
  return (is_vector() ? "<" : "[") + length().to_string() + (is_vector() ? ">" : "]") + element().to_string();
}

bool operator==(const Type& left, const Type& right) {
  if (left.parts_ == right.parts_) return left.scalar_ == right.scalar_;
  return left.parts_ && right.parts_ && left.parts_->form == right.parts_->form &&
         left.length() == right.length() && left.first() == right.first() && left.second() == right.second();
}

std::optional<Type> common_type(const Type& left, const Type& right) {
  if (left == right) return left;
  if (left.is_scalar() && right.is_scalar()) {
    if (left.scalar() == Scalar::boolean || right.scalar() == Scalar::boolean) return std::nullopt;
    return common_scalar(left.scalar(), right.scalar());
  }
  if (left.is_scalar() || right.is_scalar() || left.is_pair() != right.is_pair()) return std::nullopt;
  const std::optional<Type> first = common_type(left.first(), right.first());
  const std::optional<Type> second = common_type(left.second(), right.second());
  if (!first || !second || left.length() != right.length()) return std::nullopt;
  if (left.is_pair()) return Type::pair(*first, *second);
  if (left.is_vector() || right.is_vector()) return Type::vector(left.length(), first->scalar());
  return Type::array(left.length(), *first);
}

}  // namespace hoist::array
