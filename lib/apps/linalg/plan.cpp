#include "plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "hoist/linalg/errors.hpp"
#include "hoist/term/printer.hpp"
#include "rules/vocabulary.hpp"

namespace hoist::linalg::detail {
namespace {

Operand whole_slot(std::size_t slot, Shape shape, bool holds_factors) {
  return {.slot = slot,
          .shape = shape,
          .row_stride = 1,
          .column_stride = shape.rows,
          .holds_factors = holds_factors};
}

/// The nodes of a formula, operands first. It goes down through element-wise nodes: all of them in a
/// `pass`, and otherwise only `top`.
std::vector<const Term*> formula_nodes(const Term& top, bool fused) {
  return operands_first(top, [&](const Term& node) {
    const bool inside = is_elementwise(operation_of(node)) && (fused || &node == &top);
    return inside ? node.children() : std::span<const Term>();
  });
}

class PlanBuilder {
 public:
  explicit PlanBuilder(std::span<const Input> inputs) {
    plan_.inputs = inputs.size();
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      by_value_[inputs[i].term] = whole_slot(i, inputs[i].shape, inputs[i].holds_factors);
      // Beyond 64 inputs the bits are shared, and a result that might have been kept is computed again.
      varying_.push_back(inputs[i].varies ? std::uint64_t{1} << (i % 64) : 0);
    }
  }

  Plan build(const Term& root, Shape shape, bool is_factors) {
    for (std::vector<const Term*> waiting{&root}; !waiting.empty();) {
      node_ = waiting.back();
      const std::size_t height = waiting.size();
      const std::vector<const Term*> needed = is_done(*node_) ? std::vector<const Term*>() : needs(*node_);
      for (std::size_t i = needed.size(); i-- > 0;) {
        if (!is_done(*needed[i])) waiting.push_back(needed[i]);
      }
      if (waiting.size() != height) continue;
      if (!is_done(*node_)) remember(*node_, translate(*node_));
      waiting.pop_back();
    }
    Operand result = done(root);
    require(result.shape == shape && result.holds_factors == is_factors && !result.is_scalar,
            "is not the " + shape.text() + " matrix that was asked for");
    require(!is_factors || !result.transposed, "transposes the factors that were asked for");
    if (!result.slot || !result.suffix.empty()) result = copy_of(result);
    plan_.result = *result.slot;
    note_lifetimes();
    return std::move(plan_);
  }

 private:
  void require(bool holds, const std::string& complaint) const {
    if (holds) return;
    constexpr std::size_t shown = 200;
    throw Error("the strategy gave a term that cannot run: " + term::print(*node_, {.limit = shown}) + " " +
                complaint);
  }

  /// Equal inputs and equal marked terms are one, even if rewriting has copied them.
  static bool goes_by_value(const Term& term) {
    const Operation operation = operation_of(term);
    return operation == Operation::once || operation == Operation::matrix ||
           operation == Operation::placeholder;
  }
  [[nodiscard]] bool is_done(const Term& term) const {
    return goes_by_value(term) ? by_value_.contains(term) : by_identity_.contains(term.identity());
  }
  [[nodiscard]] const Operand& done(const Term& term) const {
    return goes_by_value(term) ? by_value_.at(term) : by_identity_.at(term.identity());
  }
  void remember(const Term& term, Operand operand) {
    (goes_by_value(term) ? by_value_[term] : by_identity_[term.identity()]) = std::move(operand);
  }

  static const Term& formula_of(const Term& pass) {
    return operation_of(pass[0]) == Operation::sum ? pass[0][0] : pass[0];
  }
  static bool is_general_product(const Term& term) {
    return operation_of(term) == Operation::gemm || operation_of(term) == Operation::gemv;
  }

  /// The terms whose values the node reads.
  static std::vector<const Term*> needs(const Term& term) {
    const Operation operation = operation_of(term);
    std::vector<const Term*> needed;
    if (operation == Operation::pass) {
      needed = formula_nodes(formula_of(term), true);
      std::erase_if(needed, [](const Term* node) { return is_elementwise(operation_of(*node)); });
      return needed;
    }
    for (const Term& operand : matrix_operands(term)) {
      const bool is_part =
          (operation == Operation::view && is_rearrangement(operation_of(operand))) ||
          (operation == Operation::accumulate && needed.empty() && is_general_product(operand));
      for (const Term& read : is_part ? operand.children() : std::span(&operand, 1)) needed.push_back(&read);
    }
    return needed;
  }

  [[nodiscard]] const Operand& matrix(const Term& term) const {
    require(!done(term).is_scalar, "has a number in place of a matrix");
    require(!done(term).holds_factors, "has LU factors in place of a matrix");
    return done(term);
  }
  [[nodiscard]] const Operand& factors(const Term& term) const {
    require(done(term).holds_factors, "needs LU factors");
    return done(term);
  }
  [[nodiscard]] double literal(const Term& term) const {
    require(operation_of(term) == Operation::number, "needs a literal number");
    return number_of(term);
  }
  [[nodiscard]] Shape declared_shape(const Term& leaf) const {
    const std::optional<Shape> shape = shape_of(leaf);
    require(shape.has_value(), "has no valid shape");
    return *shape;
  }
  [[nodiscard]] Shape product_shape(const Operand& left, const Operand& right) const {
    require(left.shape.columns == right.shape.rows,
            "multiplies " + left.shape.text() + " by " + right.shape.text());
    return {left.shape.rows, right.shape.columns};
  }

  Operand emit(Step step) {
    std::uint64_t varying = 0;
    for (const Operand& operand : step.operands) varying |= operand.slot ? varying_[*operand.slot] : 0;
    varying_.push_back(varying);
    plan_.steps.push_back(std::move(step));
    const Step& added = plan_.steps.back();
    return whole_slot(varying_.size() - 1, added.shape, added.operation == Operation::lu);
  }
  Operand emit(Operation operation, Shape shape, std::vector<Operand> operands, double flops) {
    return emit({.operation = operation, .shape = shape, .operands = std::move(operands), .flops = flops});
  }

  Operand copy_of(const Operand& operand) {
    return emit({.shape = operand.shape,
                 .operands = {operand},
                 .formula = {.instructions = {{}}, .blocks = 1},
                 .extent = operand.shape});
  }

  /// A transpose, row, column or diagonal, in place.
  [[nodiscard]] Operand rearranged(const Term& term) const {
    const Operation operation = operation_of(term);
    if (operation == Operation::transpose) {
      Operand part = done(term[0]).holds_factors ? done(term[0]) : matrix(term[0]);
      std::swap(part.shape.rows, part.shape.columns);
      std::swap(part.row_stride, part.column_stride);
      part.transposed = !part.transposed;
      part.suffix += "'";
      return part;
    }
    Operand part = matrix(last_operand(term));
    if (operation == Operation::diag) {
      part.shape = {std::min(part.shape.rows, part.shape.columns), 1};
      part.row_stride = part.shape.rows == 1 ? 1 : part.row_stride + part.column_stride;
      part.suffix += "[diagonal]";
      return part;
    }
    const bool is_row = operation == Operation::row;
    std::int64_t& count = is_row ? part.shape.rows : part.shape.columns;
    const std::int64_t index = term[0].is(term::Kind::integer) ? term[0].as_integer() : -1;
    require(index >= 0 && index < count, "is outside a " + part.shape.text() + " matrix");
    part.offset += index * (is_row ? part.row_stride : part.column_stride);
    part.suffix += is_row ? fmt::format("[{}, :]", index) : fmt::format("[:, {}]", index);
    count = 1;
    return part;
  }

  Operand pass(const Term& top, bool fused, bool summed) {
    Step step{.operation = summed ? Operation::sum : Operation::pass};
    std::optional<Shape> extent;
    std::unordered_map<const void*, std::size_t> numbers;
    for (const Term* node : formula_nodes(top, fused)) {
      const Operation operation = operation_of(*node);
      if (is_elementwise(operation) && (fused || node == &top)) {
        step.formula.instructions.push_back(
            {operation, numbers.at((*node)[0].identity()), numbers.at(last_operand(*node).identity())});
        ++step.flops;
      } else {
        step.formula.instructions.push_back({.left = step.operands.size()});
        step.operands.push_back(done(*node).is_scalar ? done(*node) : matrix(*node));
        if (const Shape shape = step.operands.back().shape; !step.operands.back().is_scalar) {
          require(extent.value_or(shape) == shape,
                  "combines " + extent.value_or(shape).text() + " with " + shape.text());
          extent = shape;
        }
      }
      numbers[node->identity()] = step.formula.instructions.size() - 1;
    }
    step.formula.assign_blocks();
    step.extent = extent.value_or(Shape());
    step.shape = summed ? Shape() : step.extent;
    step.flops = (step.flops + (summed ? 1 : 0)) * static_cast<double>(step.extent.size());
    const Operand result = emit(std::move(step));
    return extent || summed ? result : as_scalar(result);
  }

  [[nodiscard]] Operand as_scalar(Operand operand) const {
    require(operand.shape == Shape(), "needs a 1x1 matrix, but has " + operand.shape.text());
    operand.row_stride = operand.column_stride = 0;
    operand.is_scalar = true;
    return operand;
  }

  /// Of `matmul`, `gemm` or `gemv`.
  [[nodiscard]] Step product(const Term& term) const {
    const bool is_gemv = operation_of(term) == Operation::gemv;
    const Operand& left = matrix(term[term.arity() - 2]);
    const Operand& right = matrix(last_operand(term));
    const Shape shape = product_shape(left, right);
    require(!is_gemv || shape.rows == 1 || shape.columns == 1, "does not give a vector");
    return {.operation = is_gemv ? Operation::gemv : Operation::gemm,
            .shape = shape,
            .operands = {left, right},
            .alpha = is_general_product(term) ? literal(term[0]) : 1,
            .flops = product_flops(shape, left.shape.columns)};
  }

  Operand accumulation(const Term& term) {
    require(is_general_product(term[0]), "needs a gemm or a gemv");
    Step step = product(term[0]);
    step.beta = literal(term[1]);
    step.operands.push_back(matrix(term[2]));
    const Shape added = step.operands.back().shape;
    require(added == step.shape, "adds " + added.text() + " to " + step.shape.text());
    step.flops += static_cast<double>(added.size());
    return emit(std::move(step));
  }

  Operand factorised(const Operand& square) {
    require(square.shape.rows == square.shape.columns, "is not square");
    return emit(Operation::lu, square.shape, {square}, factoring_flops(square.shape));
  }
  Operand inverted(const Operand& lu) {
    return emit(Operation::lu_inverse, lu.shape, {lu}, 2 * factoring_flops(lu.shape));
  }

  Operand translate(const Term& term) {
    const Operation operation = operation_of(term);
    if (is_elementwise(operation)) return pass(term, false, false);
    if (is_rearrangement(operation)) {
      const Operand part = rearranged(term);
      return part.holds_factors ? part : copy_of(part);
    }
    switch (operation) {
      case Operation::number:
        return {.constant = number_of(term), .is_scalar = true};
      case Operation::filled:
        return {.constant = literal(term[0]), .shape = declared_shape(term)};
      case Operation::identity:
        return emit(operation, declared_shape(term), {}, 0);
      case Operation::scalar:
        return as_scalar(matrix(term[0]));
      case Operation::once:
        return done(term[0]);
      case Operation::view:
        return is_rearrangement(operation_of(term[0])) ? rearranged(term[0]) : done(term[0]);
      case Operation::pass:
        return pass(formula_of(term), true, operation_of(term[0]) == Operation::sum);
      case Operation::sum: {
        const Operand& all = matrix(term[0]);
        return emit({.operation = operation,
                     .operands = {all},
                     .formula = {.instructions = {{}}, .blocks = 1},
                     .extent = all.shape,
                     .flops = static_cast<double>(all.shape.size())});
      }
      case Operation::softmax: {
        const Operand& rows = matrix(term[0]);
        return emit(operation, rows.shape, {rows}, softmax_flops(rows.shape));
      }
      default:
        return translate_call(term, operation);
    }
  }

  Operand translate_call(const Term& term, Operation operation) {
    switch (operation) {
      case Operation::matmul:
      case Operation::gemm:
      case Operation::gemv:
        return emit(product(term));
      case Operation::accumulate:
        return accumulation(term);
      case Operation::syrk: {
        const Operand& half = matrix(term[1]);
        const std::int64_t size = half.shape.rows;
        return emit({.operation = operation,
                     .shape = {size, size},
                     .operands = {half},
                     .alpha = literal(term[0]),
                     .flops = product_flops({size, size + 1}, half.shape.columns) / 2});
      }
      case Operation::diag_product: {
        const Shape whole = product_shape(matrix(term[0]), matrix(term[1]));
        const Shape shape{std::min(whole.rows, whole.columns), 1};
        return emit(operation, shape, {done(term[0]), done(term[1])},
                    product_flops(shape, done(term[1]).shape.rows));
      }
      case Operation::solve: {
        const Shape shape = product_shape(factors(term[0]), matrix(term[1]));
        return emit(operation, shape, {done(term[0]), done(term[1])}, product_flops(shape, shape.rows));
      }
      case Operation::lu:
        return factorised(matrix(term[0]));
      case Operation::lu_inverse:
        return inverted(factors(term[0]));
      default:
        require(operation == Operation::inverse, "is neither a matrix operation nor one of the inputs");
        return inverted(factorised(matrix(term[0])));
    }
  }

  void note_lifetimes() {
    std::vector<bool> read_later(varying_.size());
    read_later[plan_.result] = true;
    for (std::size_t i = plan_.steps.size(); i-- > 0;) {
      for (const Operand& operand : plan_.steps[i].operands) {
        if (!operand.slot || *operand.slot < plan_.inputs) continue;
        const std::size_t slot = *operand.slot;
        if (varying_[slot] != varying_[plan_.inputs + i]) plan_.steps[slot - plan_.inputs].retained = true;
        if (!read_later[slot]) plan_.steps[i].last_reads.push_back(slot);
        read_later[slot] = true;
      }
    }
  }

  Plan plan_;
  const Term* node_ = nullptr;
  std::unordered_map<Term, Operand> by_value_;
  std::unordered_map<const void*, Operand> by_identity_;
  /// For each slot, a bit for each input that varies and that it depends on.
  std::vector<std::uint64_t> varying_;
};

}  // namespace

Plan make_plan(const Term& term, std::span<const Input> inputs, Shape result, bool result_is_factors) {
  return PlanBuilder(inputs).build(term, result, result_is_factors);
}

}  // namespace hoist::linalg::detail
