// Integers of any size as signed bit-vectors. Each result is made wide enough to be exact.
//
// A variable is unbounded, so it is cut down to `width_ + 4` bits. If its top two bits agree, it is the whole
// integer. Otherwise it stands for every integer beyond that range that has its sign and its low bits. Sums,
// products and bitwise operations keep the low bits right, and `wrap` makes them whole again. Any other
// operation on what is not whole gives an unknown. So a proof holds for all integers, though a counterexample
// may not.

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "hoist/term/integers.hpp"
#include "integers.hpp"

namespace hoist::pack::proving {
namespace {

class BitVectorIntegers final : public Integers {
 public:
  BitVectorIntegers(Path& path, unsigned width) : path_(path), context_(path.context()), width_(width) {}

  Number constant(const Term& literal) override {
    constexpr std::size_t limb = 64;
    const std::size_t bits = literal.is(term::Kind::big_integer)
                                 ? limb * (literal.limbs().size() - 1) +
                                       static_cast<std::size_t>(std::bit_width(literal.limbs().back()))
                                 : static_cast<std::size_t>(std::bit_width(static_cast<std::uint64_t>(
                                       std::max(literal.as_integer(), ~literal.as_integer()))));
    return {Sort::integer, context_.bv_val(term::integer_text(literal).c_str(), checked(bits + 1))};
  }

  Number variable() override {
    const z3::expr bits = path_.fresh(context_.bv_sort(width_ + 4));
    variables_.emplace(bits.id(), Variable{bits});
    return {Sort::integer, bits,
            bits.extract(width_ + 3, width_ + 3) == bits.extract(width_ + 2, width_ + 2)};
  }

  Number add(const Number& a, const Number& b) override {
    return keeping_low_bits(a, b, std::max(size(a), size(b)) + 1,
                            [](const z3::expr& x, const z3::expr& y) { return x + y; });
  }
  Number subtract(const Number& a, const Number& b) override {
    return keeping_low_bits(a, b, std::max(size(a), size(b)) + 1,
                            [](const z3::expr& x, const z3::expr& y) { return x - y; });
  }
  Number multiply(const Number& a, const Number& b) override {
    return keeping_low_bits(a, b, size(a) + size(b),
                            [](const z3::expr& x, const z3::expr& y) { return x * y; });
  }

  Division divide(const Number& dividend, const Number& divisor, Rounding rounding) override {
    const Number a = narrowed(dividend);
    const Number b = narrowed(divisor);
    const unsigned bits = std::max({size(a), size(b), 2U});
    if (is_natural(a) && is_natural(b)) {
      const z3::expr x = resized(a.value, bits - 1);
      const z3::expr y = resized(b.value, bits - 1);
      return {natural(z3::udiv(x, y)), natural(z3::urem(x, y))};
    }
    const z3::expr x = resized(a.value, bits + 1);
    const z3::expr y = resized(b.value, bits + 1);
    z3::expr quotient = x / y;
    z3::expr rest = z3::srem(x, y);
    if (rounding != Rounding::towards_zero) {
      const z3::expr is_off = rounding == Rounding::euclid ? rest < 0 : rest != 0 && (rest < 0) != (y < 0);
      const z3::expr goes_up = rounding == Rounding::euclid ? y < 0 : context_.bool_val(false);
      quotient = z3::ite(is_off, z3::ite(goes_up, quotient + 1, quotient - 1), quotient);
      rest = z3::ite(is_off, z3::ite(goes_up, rest - y, rest + y), rest);
    }
    return {if_whole(both_whole(a, b), quotient), if_whole(both_whole(a, b), rest)};
  }

  z3::expr less(const Number& a, const Number& b) override {
    return compare(a, b, [](const z3::expr& x, const z3::expr& y) { return x < y; });
  }

  z3::expr equal(const Number& a, const Number& b) override {
    if (z3::eq(a.value, b.value)) return context_.bool_val(true);
    const z3::expr same = compare(a, b, [](const z3::expr& x, const z3::expr& y) { return x == y; });
    return both_whole(narrowed(a), narrowed(b)) ? same && resized(a.value, width_) == resized(b.value, width_)
                                                : same;
  }

  Number select(const z3::expr& condition, const Number& a, const Number& b) override {
    return keeping_low_bits(a, b, std::max(size(a), size(b)),
                            [&](const z3::expr& x, const z3::expr& y) { return z3::ite(condition, x, y); });
  }

  Number wrap(unsigned width, const Number& a) override {
    if (width > width_) throw NeedsBits{width};
    return width == 0 ? of(0) : natural(resized(narrowed(a).value, width));
  }

  std::optional<Number> on_bits(std::string_view name, const Number& first, const Number& second) override {
    const Number a = narrowed(first);
    const Number b = narrowed(second);
    if (name.starts_with("bit")) {
      if (z3::eq(a.value, b.value)) return name == "bitXor" ? of(0) : a;
      const Number result =
          keeping_low_bits(a, b, std::max(size(a), size(b)), [&](const z3::expr& x, const z3::expr& y) {
            return name == "bitAnd" ? x & y : name == "bitOr" ? x | y : x ^ y;
          });
      const auto is_mask = [&](const Number& operand) {
        return is_natural(operand) && size(operand) <= width_ + 1;
      };
      if (name == "bitAnd" && (is_mask(a) || is_mask(b))) return wrap(width_, result);
      return is_natural(a) && is_natural(b) && size(result) > 1
                 ? natural(resized(result.value, size(result) - 1))
                 : result;
    }
    if (name == "shiftLeft") {
      const unsigned bits = std::max(size(a) + width_, size(b));
      const Number shifted = if_whole(b.is_whole, z3::shl(resized(a.value, bits), resized(b.value, bits)));
      const z3::expr fits = resized(b.value, bits) <= static_cast<int>(width_);
      const std::optional<z3::expr> whole = both_whole(a, b);
      if (!whole && path_.branch(fits)) return shifted;
      return Number{Sort::integer, shifted.value, whole ? *whole && fits : fits};
    }
    if (name == "shiftRight") {
      const unsigned bits = std::max({size(a), size(b), 2U});
      if (is_natural(a) && is_natural(b))
        return natural(z3::lshr(resized(a.value, bits - 1), resized(b.value, bits - 1)));
      return if_whole(both_whole(a, b), z3::ashr(resized(a.value, bits), resized(b.value, bits)));
    }
    if (name == "popCount" && !a.is_whole) {
      // A rule that counts bits is mostly asking for a power of two.
      if (logarithm(a)) return of(1);
      const Number count = count_bits(true, a);
      path_.assume(count.value != 1);
      return count;
    }
    return name == "log2" ? logarithm(a) : count_bits(name == "popCount", a);
  }

  z3::expr unbounded(const Number& a) override {
    const z3::expr value = z3::bv2int(a.value, true);
    return a.is_whole ? z3::ite(*a.is_whole, value, path_.fresh_for(value, context_.int_sort())) : value;
  }

 private:
  struct Variable {
    z3::expr bits;
    /// Set if this path knows it to fit in `width_` bits with no sign.
    std::optional<Number> narrow = {};
  };

  static unsigned checked(std::size_t bits) {
    constexpr std::size_t widest = 4096;
    if (bits > widest)
      throw Undecided{"it needs bit-vectors of more than " + std::to_string(widest) + " bits"};
    return static_cast<unsigned>(bits);
  }

  static z3::expr resized(const z3::expr& bits, unsigned size) {
    const unsigned now = bits.get_sort().bv_size();
    if (size <= now) return size == now ? bits : bits.extract(size - 1, 0);
    return bits.decl().decl_kind() == Z3_OP_ZERO_EXT
               ? z3::zext(bits.arg(0), size - bits.arg(0).get_sort().bv_size())
               : z3::sext(bits, size - now);
  }

  static Number natural(const z3::expr& bits) { return {Sort::integer, z3::zext(bits, 1)}; }

  static bool is_natural(const Number& a) {
    return !a.is_whole && (a.value.decl().decl_kind() == Z3_OP_ZERO_EXT ||
                           (a.value.is_numeral() && (a.value >= 0).simplify().is_true()));
  }

  static std::optional<z3::expr> both_whole(const Number& a, const Number& b) {
    if (a.is_whole && b.is_whole) return *a.is_whole && *b.is_whole;
    return a.is_whole ? a.is_whole : b.is_whole;
  }

  unsigned size(const Number& a) const { return narrowed(a).value.get_sort().bv_size(); }

  Number narrowed(const Number& a) const {
    const auto found = variables_.find(a.value.id());
    return found != variables_.end() && found->second.narrow ? *found->second.narrow : a;
  }

  Number if_whole(const std::optional<z3::expr>& whole, const z3::expr& value) {
    if (!whole) return {Sort::integer, value};
    const z3::expr wide = resized(value, std::max(value.get_sort().bv_size(), width_));
    return {Sort::integer, z3::ite(*whole, wide, path_.fresh_for(wide, wide.get_sort())), whole};
  }

  template <class Operation>
  Number keeping_low_bits(const Number& first, const Number& second, unsigned bits,
                          const Operation& operation) {
    const Number a = narrowed(first);
    const Number b = narrowed(second);
    const Number result{Sort::integer, operation(resized(a.value, checked(bits)), resized(b.value, bits)),
                        both_whole(a, b)};
    const Term known = a.value.is_numeral() && b.value.is_numeral() ? known_integer(result) : Term();
    return known ? constant(known) : result;
  }

  /// A variable that is compared is often being checked for its range. In that range it needs no care.
  bool is_wide_variable(const Number& a, const Number& other) {
    const auto found = variables_.find(a.value.id());
    if (found == variables_.end()) return false;
    if (other.value.is_numeral()) {
      // Both 255 and 256 are limits of 8 bits.
      const unsigned needed =
          size(other) -
          (((other.value & (other.value - 1)) == 0 && other.value > 0).simplify().is_true() ? 2 : 1);
      if (needed > width_) throw NeedsBits{needed};
    }
    if (found->second.narrow) return false;
    if (!path_.branch(a.value.extract(width_ + 3, width_) == 0)) return true;
    const z3::expr low = path_.fresh(context_.bv_sort(width_));
    path_.assume(a.value == z3::zext(low, 4));
    found->second.narrow = natural(low);
    return false;
  }

  template <class Comparison>
  z3::expr compare(const Number& first, const Number& second, const Comparison& comparison) {
    const bool first_is_wide = is_wide_variable(first, second);
    const bool second_is_wide = is_wide_variable(second, first);
    const Number a = narrowed(first);
    const Number b = narrowed(second);
    const unsigned bits = std::max(size(a), size(b));
    const z3::expr answer = comparison(resized(a.value, bits), resized(b.value, bits));
    // What a variable stands for lies beyond every whole number that is shorter.
    const std::optional<z3::expr> is_right = first_is_wide && size(b) < size(a)    ? b.is_whole
                                             : second_is_wide && size(a) < size(b) ? a.is_whole
                                                                                   : both_whole(a, b);
    return is_right ? z3::ite(*is_right, answer, path_.fresh_for(answer, context_.bool_sort())) : answer;
  }

  /// A path for each power, since a product or a quotient by a constant is far easier.
  std::optional<Number> logarithm(const Number& a) {
    if (a.is_whole && !path_.branch(*a.is_whole)) {
      if (path_.choose(2) == 0) return std::nullopt;
      return if_whole(context_.bool_val(false), z3::zext(a.value, 1));
    }
    if (!path_.branch(a.value > 0 && (a.value & (a.value - 1)) == 0)) return std::nullopt;
    const std::size_t exponent = path_.choose(size(a) - 1);
    path_.assume(a.value == resized(power_of_two(exponent).value, size(a)));
    return of(static_cast<std::int64_t>(exponent));
  }

  Number count_bits(bool counts_ones, const Number& a) {
    const auto bits = static_cast<unsigned>(std::bit_width(size(a)));
    z3::expr count = context_.bv_val(0, bits);
    for (unsigned i = size(a); i-- > 0;) {
      const z3::expr bit = a.value.extract(i, i);
      count =
          counts_ones ? count + z3::zext(bit, bits - 1) : z3::ite(bit == 1, context_.bv_val(i, bits), count);
    }
    return if_whole(a.is_whole, z3::zext(count, 1));
  }

  Path& path_;
  z3::context& context_;
  unsigned width_;
  std::unordered_map<unsigned, Variable> variables_;
};

}  // namespace

std::unique_ptr<Integers> bit_vector_integers(Path& path, unsigned width) {
  return std::make_unique<BitVectorIntegers>(path, width);
}

}  // namespace hoist::pack::proving
