#pragma once

// A program after type checking: first order, with functions and derived primitives expanded.

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "hoist/array/detail/primitive.hpp"
#include "hoist/array/infer.hpp"

namespace hoist::array::detail {

/// Equal expressions are one object, so what a program holds twice can be computed once.
///
/// A variable is known by its *level*, `integer`: one more than the highest level that is free in the
/// function that binds it. That makes two copies of a function equal wherever they stand.
///
/// Operands are the primitive's arguments that are no sizes, but for:
///   `map`     the array, the variable, the body
///   `reduce`  the array, the element's variable, the body, the initial value, the accumulator's variable
///   `scan`    the same
///   `scatter` the same, but the body is the pair of the position and the new element, the initial value is
///   the
///             whole array, and the accumulator is one of its elements
///   `indices` its length. Under `ifold` that may be any integer, and the length in its type means nothing
struct Expr {
  Primitive primitive = Primitive::constant;
  Type type = {};
  std::vector<const Expr*> operands = {};
  std::vector<Size> sizes = {};
  Schedule schedule = Schedule::none;
  /// A constant, a variable's level, or a parameter's position. For `if`, 1; for `select`, 0.
  std::int64_t integer = 0;
  double real = 0;
  const ScalarOperation* operation = nullptr;
  /// For a `map` or a `reduce`, the names of its variables, as hints alone.
  std::string name = {};
  std::string accumulator_name = {};

  /// A bit for the level of each free variable.
  std::uint64_t free = 0;
  std::uint32_t depth = 1;
  /// It is only arithmetic that cannot go wrong, so it may be computed where it is not needed.
  bool is_speculable = true;
  bool has_conditional = false;

  [[nodiscard]] const Expr& operator[](std::size_t index) const { return *operands[index]; }
  /// It must not compute the branch that it does not take.
  [[nodiscard]] bool is_lazy() const { return is(Primitive::if_) && integer == 1; }
  [[nodiscard]] bool is(Primitive expected) const { return primitive == expected; }
  /// It has an accumulator.
  [[nodiscard]] bool is_fold() const {
    return is(Primitive::reduce) || is(Primitive::scan) || is(Primitive::scatter);
  }
  [[nodiscard]] bool is_loop() const { return is(Primitive::map) || is_fold(); }
  /// The symbol that a program writes for it. Empty if it has none.
  [[nodiscard]] std::string_view symbol() const;
};

class ExprPool {
 public:
  /// The one object that equals `expr`.
  const Expr* intern(Expr expr);

 private:
  std::deque<Expr> exprs_;
  std::unordered_multimap<std::size_t, const Expr*> by_hash_;
};

/// The interpreter leaves a whole literal among other numbers as it is, so the types must tell it where that
/// would show: where `/` divides reals, and around sized integers. A *site* is a primitive that a term runs.
struct Conversions {
  /// By the hash of a site and its term: a type that it converts to somewhere.
  std::unordered_map<std::uint64_t, Type> by_term;
  /// A function may be used at several types. By the hash of a site and a trail of terms that leads to it:
  /// the type that it converts to there, if any.
  std::unordered_map<std::uint64_t, std::optional<Type>> by_trail;
};

struct Program {
  Signature signature;
  const Expr* body = nullptr;
  ExprPool pool;
  /// Filled in only if it is there.
  std::optional<Conversions> conversions;
  /// The windows of every `slide` must end with their array.
  bool windows_cover = false;
  /// Those of some `slide` may not.
  bool has_spare_elements = false;
};

/// Throws as `infer` does.
void elaborate(const Term& program, const term::SourceMap* places, Program& result);

}  // namespace hoist::array::detail
