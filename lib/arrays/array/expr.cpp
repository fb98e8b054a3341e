#include "hoist/array/detail/expr.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <utility>

#include "builtins.hpp"

namespace hoist::array::detail {
namespace {

bool same_expr(const Expr& left, const Expr& right) {
  return left.primitive == right.primitive && left.operands == right.operands &&
         left.integer == right.integer &&
         std::bit_cast<std::uint64_t>(left.real) == std::bit_cast<std::uint64_t>(right.real) &&
         left.schedule == right.schedule && left.sizes == right.sizes && left.type == right.type &&
         left.operation == right.operation;
}

bool cannot_go_wrong(const Expr& expr) {
  using enum Primitive;
  if (expr.is(div) || expr.is(mod) || expr.is(ceil_div)) return is_floating(expr.type.scalar());
  return is_scalar_operation(expr.primitive) || expr.operands.empty() || expr.is(if_) || expr.is(pair) ||
         expr.is(mul_add) || expr.is(convert) || expr.is(fst) || expr.is(snd);
}

}  // namespace

std::string_view Expr::symbol() const {
  if (operation != nullptr) return operation->name;
  if (is(Primitive::if_) && !is_lazy()) return "select";
  if (is(Primitive::convert))
    return type.innermost().is_scalar() ? scalar_name(type.innermost().scalar()) : "";
  return builtin_name(primitive, schedule);
}

const Expr* ExprPool::intern(Expr expr) {
  std::size_t hash = static_cast<std::size_t>(expr.primitive) + 64 * static_cast<std::size_t>(expr.integer) +
                     std::hash<double>()(expr.real);
  expr.is_speculable = cannot_go_wrong(expr);
  expr.has_conditional = expr.is_lazy();
  for (const Expr* operand : expr.operands) {
    expr.has_conditional = expr.has_conditional || operand->has_conditional;
    hash = hash * 1'000'003 + std::hash<const Expr*>()(operand);
    expr.free |= operand->free;
    expr.depth = std::max(expr.depth, operand->depth + 1);
    expr.is_speculable = expr.is_speculable && operand->is_speculable;
  }
  if (expr.is(Primitive::variable)) expr.free = std::uint64_t{1} << expr.integer;
  if (expr.is(Primitive::map)) expr.free = expr[0].free | (expr[2].free & ~expr[1].free);
  if (expr.is_fold()) {
    expr.free = expr[0].free | expr[3].free | (expr[2].free & ~expr[1].free & ~expr[4].free);
  }
  if (expr.depth > max_nesting) {
    throw std::overflow_error("the program nests more than " + std::to_string(max_nesting) + " deep");
  }
  for (auto [entry, end] = by_hash_.equal_range(hash); entry != end; ++entry) {
    if (same_expr(*entry->second, expr)) return entry->second;
  }
  return by_hash_.emplace(hash, &exprs_.emplace_back(std::move(expr)))->second;
}

}  // namespace hoist::array::detail
