#include "hoist/term/integers.hpp"

#include <gmp.h>

#include <charconv>
#include <cstring>
#include <new>
#include <vector>

#include "hoist/support/system.hpp"

namespace hoist::term {
namespace {

struct GmpInteger {
  GmpInteger() { mpz_init(value); }
  GmpInteger(const GmpInteger&) = delete;
  GmpInteger& operator=(const GmpInteger&) = delete;
  ~GmpInteger() { mpz_clear(value); }

  mpz_t value;
};

/// GMP ends the process when memory runs out, so a long conversion asks first.
void require_memory_for(std::size_t digits) {
  constexpr std::size_t always_fits = 1'000'000;
  constexpr std::size_t bytes_per_digit = 8;
  if (digits > always_fits && digits * bytes_per_digit > support::available_memory()) throw std::bad_alloc();
}

}  // namespace

Term parse_integer(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  if (is_hex) text.remove_prefix(2);
  const int base = is_hex ? 16 : 10;
  std::uint64_t magnitude = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), magnitude, base);
  if (text.empty() || end != text.data() + text.size()) return {};
  if (error == std::errc()) return Term::from_limbs(negative, {&magnitude, 1});

  require_memory_for(text.size());
  GmpInteger number;
  mpz_set_str(number.value, std::string(text).c_str(), base);
  std::vector<std::uint64_t> limbs(mpz_sizeinbase(number.value, 2) / 64 + 1);
  mpz_export(limbs.data(), nullptr, -1, sizeof(std::uint64_t), 0, 0, number.value);
  return Term::from_limbs(negative, limbs);
}

std::string integer_text(const Term& integer) {
  if (integer.is(Kind::integer)) return std::to_string(integer.as_integer());
  constexpr std::size_t digits_per_limb = 20;
  const std::size_t most_digits = integer.limbs().size() * digits_per_limb;
  require_memory_for(most_digits);
  GmpInteger number;
  mpz_import(number.value, integer.limbs().size(), -1, sizeof(std::uint64_t), 0, 0, integer.limbs().data());
  if (integer.is_negative()) mpz_neg(number.value, number.value);
  std::string text(most_digits + 2, '\0');
  text.resize(std::strlen(mpz_get_str(text.data(), 10, number.value)));
  return text;
}

}  // namespace hoist::term
