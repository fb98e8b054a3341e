#include "rules/vocabulary.hpp"

#include <algorithm>
#include <array>
#include <set>

namespace hoist::linalg::detail {
namespace {

struct Spelling {
  std::string_view name;
  std::size_t arity;
};

// In the order of `Operation`.
// clang-format off
constexpr auto spellings = std::to_array<Spelling>({
    {"", 0},
    {"", 0}, {"matrix", 3}, {"placeholder", 3}, {"constant", 3}, {"identity", 1},
    {"neg", 1}, {"abs", 1}, {"sqrt", 1}, {"exp", 1}, {"log", 1}, {"sigmoid", 1}, {"sin", 1}, {"cos", 1},
    {"tan", 1}, {"asin", 1}, {"acos", 1}, {"atan", 1}, {"sinh", 1}, {"cosh", 1}, {"tanh", 1},
    {"add", 2}, {"sub", 2}, {"mul", 2}, {"div", 2}, {"pow", 2}, {"max", 2}, {"min", 2},
    {"row", 2}, {"column", 2}, {"diag", 1}, {"transpose", 1},
    {"scalar", 1}, {"sumAll", 1}, {"softmax", 1}, {"matmul", 2}, {"inverse", 1}, {"lu", 1}, {"luInverse", 1},
    {"solve", 2}, {"gemm", 3}, {"gemv", 3}, {"syrk", 2}, {"accumulate", 3}, {"diagProduct", 2},
    {"once", 1}, {"view", 1}, {"pass", 1},
});
// clang-format on
static_assert(spellings.size() == static_cast<std::size_t>(Operation::pass) + 1);

struct SymbolTable {
  std::array<term::Symbol, spellings.size()> symbols;
  std::vector<Operation> by_id;
};

const SymbolTable& symbol_table() {
  static const SymbolTable table = [] {
    SymbolTable made;
    for (auto i = static_cast<std::size_t>(Operation::matrix); i < spellings.size(); ++i) {
      made.symbols[i] = term::Symbol(spellings[i].name);
      made.by_id.resize(std::max<std::size_t>(made.by_id.size(), made.symbols[i].id() + 1));
      made.by_id[made.symbols[i].id()] = static_cast<Operation>(i);
    }
    return made;
  }();
  return table;
}

/// The rows or the columns of a term.
struct Extent {
  const Term* term;
  bool of_rows;
};

/// The extent of an operand that equals this one. No term, if the node settles it.
Extent inherited(Extent extent) {
  using enum Operation;
  const Term& term = *extent.term;
  const Operation operation = operation_of(term);
  const bool of_rows = extent.of_rows;
  if (is_elementwise(operation)) return {is_scalar(term[0]) ? &last_operand(term) : &term[0], of_rows};
  if (is_leaf(operation)) return {};
  switch (operation) {
    case transpose:
      return {&term[0], !of_rows};
    case row:
    case column:
      return {of_rows == (operation == column) ? &term[1] : nullptr, of_rows};
    case matmul:
    case solve:
    case gemm:
    case gemv:
      return {&term[term.arity() - (of_rows ? 2 : 1)], of_rows};
    case syrk:
      return {&term[1], true};
    case diag:
    case diag_product:
    case sum:
    case scalar:
      return {};
    default:
      return {&term[0], of_rows};
  }
}

/// 0 if it is not known.
std::int64_t settled(Extent extent) {
  const Term& term = *extent.term;
  if (term.is(term::Kind::list)) {
    const bool has_rows = term.arity() > 0 && term[0].is(term::Kind::list);
    return has_rows ? static_cast<std::int64_t>((extent.of_rows ? term : term[0]).arity()) : 0;
  }
  const Operation operation = operation_of(term);
  if (operation <= Operation::number) return 0;
  if (!is_leaf(operation)) return 1;
  const Term& length = operation != Operation::identity && extent.of_rows ? term[1] : last_operand(term);
  return length.is(term::Kind::integer) ? length.as_integer() : 0;
}

/// A diagonal is as long as the shorter side, so the result is the least of all the extents that it meets.
std::int64_t length_of(Extent start) {
  std::int64_t least = Shape::max_extent + 1;
  std::set<const void*> diagonals;
  std::vector<Extent> waiting{start};
  while (!waiting.empty()) {
    Extent extent = waiting.back();
    waiting.pop_back();
    for (Extent next = inherited(extent); next.term != nullptr; next = inherited(next)) extent = next;
    const Operation operation = operation_of(*extent.term);
    if (!extent.of_rows || (operation != Operation::diag && operation != Operation::diag_product)) {
      least = std::min(least, settled(extent));
    } else if (diagonals.insert(extent.term->identity()).second) {
      waiting.push_back({&(*extent.term)[0], true});
      waiting.push_back({&last_operand(*extent.term), false});
    }
  }
  return least <= Shape::max_extent ? least : 0;
}

}  // namespace

std::string_view name_of(Operation operation) { return spellings[static_cast<std::size_t>(operation)].name; }

Operation operation_of(const Term& term) {
  if (term.is(term::Kind::real) || term.is(term::Kind::integer)) return Operation::number;
  const std::vector<Operation>& by_id = symbol_table().by_id;
  const Operation operation = term.head() < by_id.size() ? by_id[term.head()] : Operation::unknown;
  return spellings[static_cast<std::size_t>(operation)].arity == term.arity() ? operation
                                                                              : Operation::unknown;
}

Term make_term(Operation operation, std::initializer_list<Term> arguments) {
  return Term::call(symbol_table().symbols[static_cast<std::size_t>(operation)], arguments);
}

bool is_scalar(const Term& term) {
  const Operation operation = operation_of(term);
  return operation == Operation::number || operation == Operation::scalar;
}

bool is_scaling(const Term& term) {
  return operation_of(term) == Operation::mul && operation_of(term[0]) == Operation::number;
}

double number_of(const Term& literal) {
  return literal.is(term::Kind::real) ? literal.as_real() : static_cast<double>(literal.as_integer());
}

std::optional<Shape> shape_of(const Term& term) {
  const Shape shape{length_of({&term, true}), length_of({&term, false})};
  return shape.rows > 0 && shape.columns > 0 ? std::optional(shape) : std::nullopt;
}

}  // namespace hoist::linalg::detail
