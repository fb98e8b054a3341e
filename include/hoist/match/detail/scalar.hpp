#pragma once

// The table of standard symbols. Conditions, `hoist eval`, `--sound` and the C emitter all read it, and each
// has a column. A further reader adds a column to `ScalarOperation`.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <variant>

#include "hoist/term/term.hpp"

namespace hoist::pack::matching {

using Scalar = std::variant<std::int64_t, double, bool>;

enum class Fault : std::uint8_t { none, overflow, zero_divisor, bad_operands };

/// After an overflow, `value` is the result modulo 2^64.
template <class Number>
struct Computed {
  Number value = {};
  Fault fault = Fault::none;
};

/// Where arithmetic stands: under `eval` in a condition, or in an array program.
enum class Dialect : bool { conditions, programs };

struct ScalarOperation {
  /// The type scheme: numbers to a number, numbers to a truth value, two of a kind to a truth value, and
  /// truth values to one.
  enum class Sort : std::uint8_t { arithmetic, comparison, equality, logic };

  /// With no `on_integers`, integers become floats. With no `on_floats`, floats are refused. With neither,
  /// the dialect lacks the symbol. Truth values are the integers 0 and 1.
  struct Meaning {
    Computed<std::int64_t> (*on_integers)(std::int64_t, std::int64_t) = nullptr;
    double (*on_floats)(double, double) = nullptr;
    /// The integer 0 has no sign, so it leaves even `-0.0` as it is.
    bool ignores_integer_zero = false;

    explicit operator bool() const { return on_integers != nullptr || on_floats != nullptr; }
  };

  /// Each is an operator of C or the name of a function, on `long`s or on `double`s. Programs have just the
  /// symbols that have a form.
  struct CForm {
    std::string_view on_integers = {};
    std::string_view on_floats = {};
  };

  std::string_view name;
  std::size_t arity;
  Sort sort;
  Meaning meaning;
  CForm in_c = {};
  /// Set where conditions differ from programs.
  std::optional<Meaning> in_conditions = {};
  /// What programs then do otherwise, if a rule can go wrong by it.
  std::string_view difference = {};

  [[nodiscard]] Meaning in(Dialect dialect) const;
  /// An integer beside a float is converted. An operation on one operand is given it twice.
  [[nodiscard]] Computed<Scalar> operator()(const Meaning& chosen, const Scalar& a, const Scalar& b) const;
};

/// A symbol that the array language defines in terms of others: a closed function of all its arguments.
struct DerivedSymbol {
  std::string_view name;
  /// A letter for each argument: `f` function, `n` size, `a` array, `x` any data.
  std::string_view parameters;
  std::string_view definition;
};

[[nodiscard]] std::span<const DerivedSymbol> derived_symbols();
[[nodiscard]] std::span<const ScalarOperation> scalar_operations();
/// Null if the dialect has none of that name.
[[nodiscard]] const ScalarOperation* find_scalar_operation(term::Symbol name,
                                                           Dialect dialect = Dialect::conditions);

[[nodiscard]] std::optional<Scalar> scalar_of(const Term& literal);
[[nodiscard]] Term literal_of(const Scalar& scalar);

}  // namespace hoist::pack::matching
