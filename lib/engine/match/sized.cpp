#include "hoist/match/detail/sized.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace hoist::pack::matching {
namespace {

constexpr auto sized_type_table = std::to_array<SizedType>({{"i8", 8, true},
                                                            {"u8", 8, false},
                                                            {"i16", 16, true},
                                                            {"u16", 16, false},
                                                            {"i32", 32, true},
                                                            {"u32", 32, false},
                                                            {"i64", 64, true},
                                                            {"u64", 64, false},
                                                            {"f32", 32, true, true},
                                                            {"f64", 64, true, true}});

static_assert(sized_type_table.size() == sized_type_count);

int magnitude_bits(const SizedType& type) { return type.bits - (type.is_signed ? 1 : 0); }

std::int64_t saturated(double real, const SizedType& type) {
  const std::uint64_t most = UINT64_MAX >> (64 - magnitude_bits(type));
  const double beyond = std::ldexp(1.0, magnitude_bits(type));
  if (std::isnan(real)) return 0;
  if (real >= beyond) return static_cast<std::int64_t>(most);
  if (real > 0) return static_cast<std::int64_t>(static_cast<std::uint64_t>(real));
  return type.is_signed ? static_cast<std::int64_t>(std::max(real, -beyond)) : 0;
}

/// The table's meanings are for signed numbers. Sums and products have the same bits either way.
Computed<Scalar> on_u64(const ScalarOperation& operation, std::int64_t a, std::int64_t b) {
  const std::string_view name = operation.name;
  if (name == "abs") return {a};
  if (name == "div" || name == "mod" || name == "ceilDiv") {
    if (b == 0) return {{}, Fault::zero_divisor};
    const std::uint64_t quotient = static_cast<std::uint64_t>(a) / static_cast<std::uint64_t>(b);
    const std::uint64_t rest = static_cast<std::uint64_t>(a) % static_cast<std::uint64_t>(b);
    return {static_cast<std::int64_t>(name == "mod" ? rest
                                                    : quotient + (name == "ceilDiv" && rest != 0 ? 1 : 0))};
  }
  // Flipping the highest bit orders unsigned numbers as signed ones.
  const bool orders = name == "min" || name == "max" || operation.sort != ScalarOperation::Sort::arithmetic;
  const std::int64_t flip = orders ? INT64_MIN : 0;
  Computed<Scalar> result = operation(operation.meaning, a ^ flip, b ^ flip);
  if (auto* integer = std::get_if<std::int64_t>(&result.value)) *integer ^= flip;
  return result;
}

}  // namespace

std::int64_t SizedType::wrapped(std::int64_t integer) const {
  const std::uint64_t raised = static_cast<std::uint64_t>(integer) << (64 - bits);
  return is_signed ? static_cast<std::int64_t>(raised) >> (64 - bits)
                   : static_cast<std::int64_t>(raised >> (64 - bits));
}

Scalar SizedType::cast(const Scalar& value, const SizedType* from) const {
  const auto converted = [&](auto number) -> Scalar {
    if (is_real)
      return bits == 32 ? static_cast<double>(static_cast<float>(number)) : static_cast<double>(number);
    if constexpr (std::is_floating_point_v<decltype(number)>) return saturated(number, *this);
    return wrapped(static_cast<std::int64_t>(number));
  };
  if (from != nullptr && from->is_u64())
    return converted(static_cast<std::uint64_t>(std::get<std::int64_t>(value)));
  return std::visit(converted, value);
}

Computed<Scalar> SizedType::compute(const ScalarOperation& operation, std::int64_t a, std::int64_t b) const {
  Computed<Scalar> result = is_u64() ? on_u64(operation, a, b) : operation(operation.meaning, a, b);
  if (auto* integer = std::get_if<std::int64_t>(&result.value)) *integer = wrapped(*integer);
  if (result.fault == Fault::overflow) result.fault = Fault::none;
  return result;
}

std::span<const SizedType> sized_types() { return sized_type_table; }

const SizedType* find_sized_type(std::string_view name) {
  const auto* found = std::ranges::find(sized_type_table, name, &SizedType::name);
  return found == sized_type_table.end() ? nullptr : found;
}

const SizedType* common_sized_type(const SizedType* a, const SizedType* b) {
  if (a == nullptr || b == nullptr || a == b) return a != nullptr ? a : b;
  return std::ranges::find_if(sized_type_table, [&](const SizedType& both) {
    return both.is_u64() || (both.is_signed == (a->is_signed || b->is_signed) &&
                             magnitude_bits(both) >= std::max(magnitude_bits(*a), magnitude_bits(*b)));
  });
}

}  // namespace hoist::pack::matching
