#pragma once

#include <memory>
#include <vector>

#include "builder.hpp"
#include "hoist/array/detail/expr.hpp"
#include "placement.hpp"

namespace hoist::lower::detail {

using array::detail::Expr;
using array::detail::Primitive;

/// A variable's value, and the block from which on it is known.
struct Binding {
  std::shared_ptr<const Binding> outer;
  std::uint64_t level_bit = 0;
  View value = {};
  Block* block = nullptr;
  std::uint64_t serial = 0;
};
using Bindings = std::shared_ptr<const Binding>;

/// Turns typed expressions into statements, by two translations that call each other. `read` gives a view of
/// an expression, after adding whatever statements that needs. `write` stores it in a given place. Both
/// compute each expression where it stands, and as often as it is used, unless the placement says otherwise.
class Translator {
 public:
  Translator(Builder& builder, const Placement& placement, std::vector<View> parameters);

  View read(const Expr& expr, const Bindings& bindings);
  void write(const Expr& expr, const Bindings& bindings, const View& place);

 private:
  using ElementBody = std::function<void(const Node& index, const View& element)>;

  Bindings bind(const Bindings& outer, const Expr& variable, View value, const std::string& hint = {});
  [[nodiscard]] bool is_shared(const Expr& expr) const { return placement_.shared.contains(&expr); }
  [[nodiscard]] Node length(const array::Type& array) const { return builder_.size(array.length()); }

  // read.cpp
  View read_here(const Expr& expr, const Bindings& bindings);
  View read_rearranged(const Expr& expr, const Bindings& bindings);
  View read_list(const Expr& list, const Bindings& bindings);
  View read_conditional(const Expr& conditional, const Bindings& bindings);
  View stored(const Expr& expr, const Bindings& bindings, const std::string& hint);
  View filled(const View& view, const array::Type& type, const Node& inside, const View& fill);
  View widened(const View& view, const array::Type& type);

  // write.cpp
  void write_here(const Expr& expr, const Bindings& bindings, const View& place);
  void write_map(const Expr& map, const Bindings& bindings, const View& place);
  /// The place of the operand of a primitive that only moves elements, given that of its result.
  [[nodiscard]] View operand_place(const Expr& layout, const View& place) const;
  [[nodiscard]] bool can_accumulate_in(const View& place, const array::Type& type) const;
  View new_accumulator(const Expr& fold);
  /// Of a `reduce` or a `scan`. The totals on the way go to `steps`, if that is a place.
  void accumulate(const Expr& fold, const Bindings& bindings, const View& total, const View& steps = {});
  /// Computes `value`, which may read the accumulator `total`, and makes it the accumulator.
  void take_step(const Expr& fold, const Expr& value, const Bindings& bindings, const View& total);
  void scatter(const Expr& scatter, const Bindings& bindings, const View& totals);
  void for_each_element(const Expr& loop, const Bindings& bindings, loops::Schedule schedule,
                        const ElementBody& body);
  void for_each_window(const Expr& windows, const Bindings& bindings, loops::Schedule schedule,
                       const ElementBody& body);

  Builder& builder_;
  std::vector<View> parameters_;
  const Placement& placement_;
  std::uint64_t serials_ = 0;
};

/// The `?:` or the branch for an `if` or a `select`, marked with which of those it is.
[[nodiscard]] inline Node with_laziness(const Expr& conditional, const Node& choice) {
  return conditional.is_lazy() ? choice : loops::eager(choice);
}

/// The type in which a scalar operation is computed. It holds both operands, wherever that matters.
[[nodiscard]] array::Scalar working_type(const Expr& operation);
/// A scalar operation on operands of that type.
[[nodiscard]] Node scalar_expression(const Expr& operation, std::vector<Node> operands);

}  // namespace hoist::lower::detail
