#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "hoist/match/detail/sized.hpp"
#include "hoist/term/term.hpp"

namespace hoist::pack::soundness {

using matching::Scalar;

/// Thrown when a term has no value.
struct NoValue {
  enum class Why : std::uint8_t {
    undefined,     ///< the term is wrong: an index out of range, a division by zero, a mismatch
    indivisible,   ///< a size does not divide another
    out_of_range,  ///< the term may be right, but is beyond the check: overflow, too many steps
    unknown,       ///< a symbol has no meaning; `detail` names it
  };

  Why why = Why::undefined;
  std::string detail;
};

[[noreturn]] void undefined(std::string detail);
[[noreturn]] void out_of_range(std::string detail);

struct Environment;

class Value {
 public:
  /// An `exact` number is an integer of more than 64 bits, or a fraction. `data` is any other term that a
  /// function, an analysis or an attribute gives.
  enum class Kind : std::uint8_t { scalar, exact, string, data, array, pair, closure, partial_call };

  struct Parts {
    /// Elements; or the arguments that a symbol has so far.
    std::vector<Value> items;
    /// The number, the string, the data, the lambda or the symbol.
    Term code;
    std::shared_ptr<const Environment> environment;
    /// The code is part of a standard meaning, which no pack can redefine.
    bool standard = false;
    /// The number of values in it, unfolded.
    std::size_t weight = 1;
    /// The longest chain of values and environments from it. Comparing and freeing recurse that deep.
    std::size_t depth = 1;
  };

  explicit Value(Scalar scalar) : scalar_(scalar) {}
  /// An integer of a sized type. Throws `NoValue` if it is a `u64` that no `int64_t` holds.
  Value(std::int64_t integer, const matching::SizedType& type);
  Value(Kind kind, Parts parts);
  [[nodiscard]] static Value array(std::vector<Value> items) { return {Kind::array, {std::move(items)}}; }
  [[nodiscard]] static Value pair(const Value& first, const Value& second) {
    return {Kind::pair, {{first, second}}};
  }

  /// The inverse of `to_term`.
  [[nodiscard]] static Value of_term(const Term& term);

  [[nodiscard]] bool is_scalar_or_exact() const { return kind_ <= Kind::exact; }
  [[nodiscard]] Kind kind() const { return kind_; }
  /// Null unless it is an integer of a sized type.
  [[nodiscard]] const matching::SizedType* sized() const { return sized_; }
  [[nodiscard]] const Parts& parts() const { return *parts_; }
  [[nodiscard]] std::size_t depth() const { return parts_ ? parts_->depth : 0; }

  // Each of these throws `NoValue` for a value of another kind.
  [[nodiscard]] const Scalar& scalar() const;
  [[nodiscard]] std::int64_t integer() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] bool truth() const;
  [[nodiscard]] const std::vector<Value>& elements() const;
  [[nodiscard]] const Value& component(std::size_t index) const;

  /// As a literal. Throws `NoValue` for a function.
  [[nodiscard]] Term to_term() const;

 private:
  Kind kind_ = Kind::scalar;
  Scalar scalar_;
  const matching::SizedType* sized_ = nullptr;
  std::shared_ptr<const Parts> parts_;
};

struct Environment {
  Value value;
  std::shared_ptr<const Environment> outer;
  /// As for a value.
  std::size_t depth = 1;
};

/// `outer` with one more variable.
[[nodiscard]] std::shared_ptr<const Environment> extended(std::shared_ptr<const Environment> outer,
                                                          Value value);

/// Whether a rewrite may turn one into the other. A NaN is the same as any NaN, `0.0` is not `-0.0`, and an
/// integer is the same as a float of its value. With `roughly`, floats may differ by rounding.
[[nodiscard]] bool same_value(const Value& left, const Value& right, bool roughly);
/// Of two values that are the same: whether no integer stands for a float.
[[nodiscard]] bool same_types(const Value& left, const Value& right);

}  // namespace hoist::pack::soundness
