#include "separate.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include "analysis.hpp"
#include "hoist/array/interpreter.hpp"
#include "hoist/match/stack.hpp"
#include "hoist/support/diagnostic.hpp"
#include "hoist/term/binders.hpp"
#include "kernel.hpp"

namespace hoist::array::detail {
namespace {

constexpr std::uint64_t max_kernel_steps = 10'000'000;
// The more that is known of a miss, the more it is worth telling.
constexpr int rank_of_unknown_weights = 10;
constexpr int rank_of_wrong_weights = 20;

bool is_call_of(const Term& term, std::string_view name, std::size_t arity) {
  return term.is(Term::Kind::call) && term.arity() == arity && term.name() == name;
}

bool is_addition(const Term& function) {
  static const Term forwards = term::parse("fun a b => a + b").share();
  static const Term backwards = term::parse("fun a b => b + a").share();
  return is_call_of(function, "add", 0) || function == forwards || function == backwards;
}

/// `xs`, of `sum(xs)` or `reduce(add, 0, xs)`. Else null.
Term summed_array(const Term& term) {
  if (is_call_of(term, "sum", 1)) return term[0];
  if (!calls(term, Primitive::reduce) || !is_addition(term[0])) return {};
  return term[1] == Term::integer(0) || term[1] == Term::real(0.0) ? term[2] : Term();
}

using Operands = std::optional<std::pair<Term, Term>>;

Operands product_operands(const Term& term) {
  return is_call_of(term, "mul", 2) ? Operands({term[0], term[1]}) : std::nullopt;
}

/// `xs` and `ys`, of the sum over `zip(xs, ys)` of an operation on the two parts of each pair.
Operands zipped_operands(const Term& term, Operands (*operation)(const Term&)) {
  const Term array = summed_array(term);
  if (!array || !calls(array, Primitive::map) || !array[0].is(Term::Kind::lambda) ||
      !calls(array[1], Primitive::zip)) {
    return std::nullopt;
  }
  const Operands parts = pack::with_stack_room([&] { return operation(array[0][0]); });
  const Term first = Term::call("fst", {Term::variable(0)});
  const Term second = Term::call("snd", {Term::variable(0)});
  if (parts != Operands({first, second}) && parts != Operands({second, first})) return std::nullopt;
  return Operands({array[1][0], array[1][1]});
}

Operands dot_operands(const Term& term) {
  if (term.is(Term::Kind::apply) && term.arity() == 2 && is_call_of(term[0], "dot", 1))
    return Operands({term[0][0], term[1]});
  return is_call_of(term, "dot", 2) ? Operands({term[0], term[1]}) : zipped_operands(term, product_operands);
}

/// The value of a term that needs none of the program's inputs, or null.
Term known_value(const Term& term) {
  const std::optional<Term> closed = closed_here(term);
  try {
    return closed ? evaluate(*closed, {.max_steps = max_kernel_steps}) : Term();
  } catch (const support::InputError&) {
    return {};
  } catch (const OutOfSteps&) {
    return {};
  }
}

struct Literal {
  Kernel kernel;
  bool is_whole = true;
};

std::optional<Literal> literal_kernel(const Term& rows) {
  if (!rows || !rows.is(Term::Kind::list) || rows.arity() == 0) return std::nullopt;
  Literal literal;
  for (const Term& row : rows.children()) {
    if (!row.is(Term::Kind::list) || row.arity() == 0 || row.arity() != rows[0].arity()) return std::nullopt;
    Weights& weights = literal.kernel.emplace_back();
    for (const Term& weight : row.children()) {
      if (!weight.is(Term::Kind::integer) && !weight.is(Term::Kind::real)) return std::nullopt;
      literal.is_whole = literal.is_whole && weight.is(Term::Kind::integer);
      weights.push_back(weight.is(Term::Kind::real) ? weight.as_real()
                                                    : static_cast<double>(weight.as_integer()));
      if (!std::isfinite(weights.back())) return std::nullopt;
    }
  }
  return literal;
}

/// Flat weights as rows that are as long as the window's, or else as a square.
Term weight_rows(const Term& weights, const Term& window) {
  const std::optional<Type> type = array_type_here(window);
  const std::vector<Size> shape = type ? type->shape() : std::vector<Size>();
  if (shape.size() == 2) return known_value(Term::call("split", {shape[1].to_term(), weights}));
  if (calls(weights, Primitive::join)) return known_value(weights[0]);
  const Term flat = known_value(weights);
  if (!flat) return {};
  const std::int64_t side = std::llround(std::sqrt(static_cast<double>(flat.arity())));
  return known_value(Term::call("split", {Term::integer(side), flat}));
}

Term weight_list(const Weights& weights, bool is_whole) {
  std::vector<Term> terms;
  terms.reserve(weights.size());
  for (const double weight : weights)
    terms.push_back(is_whole ? Term::integer(std::llround(weight)) : Term::real(weight));
  return Term::list(terms);
}

/// Whole weights allow no tolerance.
bool is_exact(const Kernel& kernel, const Factors& factors) {
  for (std::size_t row = 0; row < kernel.size(); ++row) {
    for (std::size_t column = 0; column < kernel[row].size(); ++column) {
      if (std::round(factors.column[row]) * std::round(factors.row[column]) != kernel[row][column])
        return false;
    }
  }
  return true;
}

RewriteResult<Term> two_dots(const Literal& literal, const Term& window, FirstPass first) {
  const std::size_t rank = kernel_rank(literal.kernel);
  if (rank != 1) {
    return because(
        [rank] {
          return "the kernel has rank " + std::to_string(rank) +
                 ", and only one of rank 1 is a column times a row";
        },
        rank_of_wrong_weights);
  }
  const Factors factors = kernel_factors(literal.kernel);
  if (literal.is_whole && !is_exact(literal.kernel, factors)) {
    return because("the kernel is nearly of rank 1, but whole weights must factor exactly",
                   rank_of_wrong_weights);
  }
  const bool by_rows = first == FirstPass::rows;
  const Term inner = weight_list(by_rows ? factors.row : factors.column, literal.is_whole);
  const Term outer = weight_list(by_rows ? factors.column : factors.row, literal.is_whole);
  const Term line_sum =
      Term::lambda(term::Symbol(by_rows ? "r" : "column"), Term::call("dot", {inner, Term::variable(0)}));
  return Term::call(
      "dot", {outer, Term::call("map", {line_sum, by_rows ? window : Term::call("transpose", {window})})});
}

/// `sum(join(w))` weights a window of known shape by ones.
std::optional<Literal> box_kernel(const Term& window) {
  constexpr std::int64_t max_side = 256;
  const std::optional<Type> type = array_type_here(window);
  if (!type || type->shape().size() != 2) return std::nullopt;
  const std::int64_t height = type->shape()[0].constant().value_or(0);
  const std::int64_t width = type->shape()[1].constant().value_or(0);
  if (std::min(height, width) < 1 || std::max(height, width) > max_side) return std::nullopt;
  return Literal{Kernel(static_cast<std::size_t>(height), Weights(static_cast<std::size_t>(width), 1.0))};
}

}  // namespace

RewriteResult<Term> separate_dot(const Term& term, FirstPass first) {
  if (const Term summed = summed_array(term); summed && calls(summed, Primitive::join)) {
    if (const auto ones = box_kernel(summed[0])) return two_dots(*ones, summed[0], first);
  }
  const Operands flat = dot_operands(term);
  const Operands operands = flat ? flat : zipped_operands(term, dot_operands);
  if (!operands) return Failure();
  bool has_window = false;
  for (const auto& [weights, data] : {*operands, std::pair(operands->second, operands->first)}) {
    if (flat && !calls(data, Primitive::join)) continue;
    has_window = true;
    if (!closed_here(weights)) continue;
    const Term& window = flat ? data[0] : data;
    if (const auto literal = literal_kernel(flat ? weight_rows(weights, window) : known_value(weights))) {
      return two_dots(*literal, window, first);
    }
  }
  if (!has_window) return Failure();
  return because("the kernel's weights are not known: write them as a literal of finite numbers",
                 rank_of_unknown_weights);
}

std::optional<Term> known_weights(const Term& array) {
  constexpr std::int64_t max_weights = 4096;
  const std::optional<Type> type = closed_here(array) ? array_type_here(array) : std::nullopt;
  if (!type || (type->innermost() != Scalar::integer && type->innermost() != Scalar::real) ||
      type->count().constant().value_or(INT64_MAX) > max_weights) {
    return std::nullopt;
  }
  const Term weights = known_value(array);
  if (!weights) return std::nullopt;
  // The interpreter may leave a whole number as it was written.
  return term::replace(weights, [&](const Term& part, std::uint32_t /*binders*/) {
    const bool converts = part.is(Term::Kind::integer) && type->innermost() == Scalar::real;
    return converts ? Term::real(static_cast<double>(part.as_integer())) : Term();
  });
}

std::optional<Term> weight_factors(const Term& rows) {
  const std::optional<Literal> literal = literal_kernel(rows);
  if (!literal || kernel_rank(literal->kernel) != 1) return std::nullopt;
  const Factors factors = kernel_factors(literal->kernel);
  if (literal->is_whole && !is_exact(literal->kernel, factors)) return std::nullopt;
  return Term::list(
      {weight_list(factors.column, literal->is_whole), weight_list(factors.row, literal->is_whole)});
}

}  // namespace hoist::array::detail
