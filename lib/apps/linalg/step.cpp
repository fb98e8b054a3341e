// Running and printing one step of a plan.
#include <fmt/format.h>

#include <algorithm>

#include "blas.hpp"
#include "hoist/linalg/errors.hpp"
#include "hoist/term/printer.hpp"
#include "plan.hpp"

namespace hoist::linalg::detail {
namespace {

std::string number_text(double number) { return term::print(Term::real(number)); }

std::string operand_text(const Operand& operand, std::span<const std::string> names) {
  if (operand.slot) return names[*operand.slot] + operand.suffix;
  return operand.is_scalar ? number_text(operand.constant)
                           : "constant(" + number_text(operand.constant) + ")";
}

struct FormulaText {
  std::string text;
  /// 0 for a sum, 1 for a product, 2 for what needs no parentheses.
  int level = 2;

  [[nodiscard]] std::string within(int outer) const { return level < outer ? "(" + text + ")" : text; }
};

std::string formula_text(const Step& step, std::span<const std::string> names) {
  constexpr std::size_t longest = 400;
  std::vector<FormulaText> parts;
  for (const Instruction& instruction : step.formula.instructions) {
    const Operation operation = instruction.operation;
    if (operation == Operation::matrix) {
      parts.push_back({operand_text(step.operands[instruction.left], names)});
      continue;
    }
    const FormulaText& left = parts[instruction.left];
    const FormulaText& right = parts[instruction.right];
    FormulaText part;
    if (operation >= Operation::add && operation <= Operation::div) {
      const int sign = static_cast<int>(operation) - static_cast<int>(Operation::add);
      part.level = sign / 2;
      part.text = left.within(part.level) + " " + "+-*/"[sign] + " " + right.within(part.level + 1);
    } else {
      part.text = std::string(name_of(operation)) + "(" + left.text;
      part.text += is_unary(operation) ? ")" : ", " + right.text + ")";
    }
    parts.push_back(part.text.size() > longest ? FormulaText{"..."} : std::move(part));
  }
  return parts.back().text;
}

void factorise_or_throw(const Step& step, const View& matrix, Dense& out,
                        std::span<const std::string> names) {
  const std::string fault = factorise(matrix, out);
  if (fault.empty()) return;
  const Operand& operand = step.operands[0];
  const bool is_input = operand.slot && *operand.slot < names.size();
  throw SingularMatrix(fmt::format("inverse: the {} matrix {}{}", step.shape.text(),
                                   is_input ? operand_text(operand, names) + " " : "", fault));
}

}  // namespace

Value run_step(const Step& step, std::span<const Value> slots, std::span<const std::string> names) {
  std::vector<View> views;
  views.reserve(step.operands.size());
  for (const Operand& operand : step.operands) {
    views.push_back(operand.slot ? View{slots[*operand.slot]->data() + operand.offset, operand.shape,
                                        operand.row_stride, operand.column_stride}
                                 : View{&operand.constant, operand.shape});
  }
  const auto result = std::make_shared<Dense>(step.shape);
  Dense& out = *result;
  switch (step.operation) {
    case Operation::gemm:
    case Operation::gemv:
      if (views.size() > 2) copy_elements(views[2], out.data());
      (step.operation == Operation::gemm ? call_gemm : call_gemv)(step.alpha, views[0], views[1], step.beta,
                                                                  out);
      break;
    case Operation::syrk:
      call_syrk(step.alpha, views[0], out);
      break;
    case Operation::diag_product:
      diagonal_of_product(views[0], views[1], out);
      break;
    case Operation::lu:
      factorise_or_throw(step, views[0], out, names);
      break;
    case Operation::solve:
      copy_elements(views[1], out.data());
      solve_with(*slots[*step.operands[0].slot], step.operands[0].transposed, out);
      break;
    case Operation::lu_inverse:
      invert_with(*slots[*step.operands[0].slot], step.operands[0].transposed, out);
      break;
    case Operation::softmax:
      copy_elements(views[0], out.data());
      softmax_in_place(out);
      break;
    case Operation::identity:
      std::fill_n(out.data(), step.shape.size(), 0.0);
      for (std::int64_t i = 0; i < step.shape.rows; ++i) out.data()[i * (step.shape.rows + 1)] = 1;
      break;
    case Operation::sum:
      *out.data() = sum_pass(step.formula, views, step.extent);
      break;
    default:
      run_pass(step.formula, views, out);
  }
  return result;
}

std::string describe_step(const Step& step, std::span<const std::string> names) {
  if (step.operation == Operation::sum) return "pass(sum(" + formula_text(step, names) + "))";
  if (step.operation == Operation::pass) {
    return (step.formula.instructions.size() == 1 ? "copy(" : "pass(") + formula_text(step, names) + ")";
  }
  std::string text = step.alpha == 1 ? "" : number_text(step.alpha) + " * ";
  for (std::size_t i = 0; i < step.operands.size(); ++i) {
    if (i > 0) text += i == 1 ? ", " : ", plus ";
    if (i == 2 && step.beta != 1) text += number_text(step.beta) + " * ";
    text += operand_text(step.operands[i], names);
  }
  return std::string(name_of(step.operation)) + "(" + text + ")";
}

}  // namespace hoist::linalg::detail
