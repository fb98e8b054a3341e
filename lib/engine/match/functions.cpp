#include "hoist/match/functions.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <unordered_set>

#include "fold_arithmetic.hpp"
#include "hoist/core/analysis.hpp"
#include "hoist/match/detail/exact.hpp"
#include "hoist/term/binders.hpp"
#include "hoist/term/traversal.hpp"

namespace hoist::pack {
namespace {
namespace standard {

using Arguments = std::span<const Term>;
using Result = std::optional<Term>;
using Table = std::vector<std::shared_ptr<const Function>>;
using term::Kind;

/// A term's own count stops at 32 bits, which a shared term can exceed.
Term size_of(const Term& term) {
  if (term.size() < UINT32_MAX) return Term::integer(term.size());
  const std::vector<std::uint32_t> digits = Facts<Term>().of(TreeSize(), term)->digits;
  std::vector<std::uint64_t> limbs((digits.size() + 1) / 2);
  for (std::size_t i = 0; i < digits.size(); ++i) limbs[i / 2] |= std::uint64_t{digits[i]} << (32 * (i % 2));
  return Term::from_limbs(false, limbs);
}

void define(Table& table, std::string_view name, std::size_t arity, std::function<Result(Arguments)> call) {
  table.push_back(std::make_shared<const Function>(Function{.name = term::Symbol(name),
                                                            .min_arity = arity,
                                                            .max_arity = arity,
                                                            .call = std::move(call),
                                                            .is_standard = true}));
}

void define_test(Table& table, std::string_view name, bool (*holds)(const Term&)) {
  define(table, name, 1, [holds](Arguments arguments) { return truth(holds(arguments[0])); });
}

void define_relation(Table& table, std::string_view name, bool (*holds)(const Term&, const Term&)) {
  define(table, name, 2, [holds](Arguments arguments) { return truth(holds(arguments[0], arguments[1])); });
}

bool is_integer(const Term& term) { return term.is_integer(); }
bool is_number(const Term& term) { return is_integer(term) || term.is(Kind::real); }

bool divides(const Term& divisor, const Term& number) {
  if (divisor.is(Kind::big_integer) || number.is(Kind::big_integer)) {
    return is_integer(divisor) && is_integer(number) &&
           compute(*matching::find_exact_operation(term::Symbol("mod")), number, divisor) == Term::integer(0);
  }
  if (!divisor.is(Kind::integer) || !number.is(Kind::integer) || divisor.as_integer() == 0) return false;
  return divisor.as_integer() == -1 || number.as_integer() % divisor.as_integer() == 0;
}

bool may_divide(const Term& size, const Term& array) {
  if (size.is(Kind::real) || size.is(Kind::string) || size.is(Kind::list)) return false;
  const Result known = evaluate_constant(size);
  if (!known) return true;
  if (!known->is(Kind::integer) || known->as_integer() <= 0) return false;
  return !array.is(Kind::list) || array.arity() % static_cast<std::size_t>(known->as_integer()) == 0;
}

bool occurs(const Term& part, const Term& whole) {
  bool found = false;
  std::vector<Term> under_binders{part};
  term::for_each_subterm(whole, [&](const Term& subterm, std::uint32_t depth) {
    if (found || subterm.size() < part.size()) return false;
    if (subterm.size() == part.size() && subterm.head() == part.head()) {
      if (under_binders.size() <= depth) under_binders.resize(depth + 1);
      if (!under_binders[depth]) under_binders[depth] = term::shift(part, depth);
      found = subterm == under_binders[depth];
    }
    return !found;
  });
  return found;
}

/// The distinct calls of a symbol, but for those that use a binder inside the term.
Result collect(Arguments arguments) {
  if (!arguments[0].is_symbol()) return std::nullopt;
  std::vector<Term> calls;
  std::unordered_set<Term> seen;
  term::for_each_subterm(arguments[1], [&](const Term& subterm, std::uint32_t depth) {
    if (!subterm.is(arguments[0].symbol())) return true;
    for (std::uint32_t index = 0; index < std::min(depth, subterm.loose()); ++index) {
      if (term::uses_variable(subterm, index)) return true;
    }
    Term call = term::shift(subterm, -std::int64_t{depth});
    if (seen.insert(call).second) calls.push_back(std::move(call));
    return true;
  });
  return Term::list(calls);
}

/// The distinct elements of `elements` that are in `other`, or that are not.
std::vector<Term> sift(Arguments elements, Arguments other, bool keep_common) {
  const std::unordered_set<Term> members(other.begin(), other.end());
  std::unordered_set<Term> seen;
  std::vector<Term> kept;
  for (const Term& element : elements) {
    if (members.contains(element) == keep_common && seen.insert(element).second) kept.push_back(element);
  }
  return kept;
}

void define_on_lists(Table& table, std::string_view name, Term (*compute)(Arguments, Arguments)) {
  define(table, name, 2, [compute](Arguments lists) -> Result {
    if (!lists[0].is(Kind::list) || !lists[1].is(Kind::list)) return std::nullopt;
    return compute(lists[0].children(), lists[1].children());
  });
}

void define_kinds(Table& table) {
  define_test(table, "isInt", is_integer);
  define_test(table, "isFloat", [](const Term& term) { return term.is(Kind::real); });
  define_test(table, "isNumber", is_number);
  define_test(table, "isString", [](const Term& term) { return term.is(Kind::string); });
  define_test(table, "isList", [](const Term& term) { return term.is(Kind::list); });
  define_test(table, "isSymbol", [](const Term& term) { return term.is_symbol(); });
  define_test(table, "isVariable",
              [](const Term& term) { return term.is(Kind::variable) || term.is(Kind::local); });
  define_test(table, "isLambda", [](const Term& term) { return term.is(Kind::lambda); });
  define_test(table, "isAtom", [](const Term& term) { return term.arity() == 0; });
}

/// What cannot be decided stays a term, which is not `true`, and neither is its negation.
void define_logic(Table& table) {
  define_relation(table, "eq", [](const Term& a, const Term& b) { return a == b; });
  define_relation(table, "ne", [](const Term& a, const Term& b) { return a != b; });
  for (const std::string_view name : {"lt", "le", "gt", "ge"}) {
    const term::Symbol symbol(name);
    define(table, name, 2, [symbol, exact = matching::find_exact_operation(symbol)](Arguments operands) {
      if (is_integer(operands[0]) ? is_number(operands[1])
                                  : is_number(operands[0]) && is_integer(operands[1]))
        return compute(*exact, operands[0], operands[1]);
      Term comparison = Term::call(symbol, operands);
      return evaluate_constant(comparison).value_or(comparison);
    });
  }
  define(table, "not", 1, [symbol = term::Symbol("not")](Arguments operands) {
    const bool decided = operands[0] == truth(true) || operands[0] == truth(false);
    return decided ? truth(operands[0] == truth(false)) : Term::call(symbol, operands);
  });
  for (const bool decisive : {false, true}) {
    const term::Symbol symbol(decisive ? "or" : "and");
    define(table, symbol.name(), 2, [symbol, decisive](Arguments operands) {
      if (operands[0] == truth(decisive) || operands[1] == truth(!decisive)) return operands[0];
      if (operands[1] == truth(decisive) || operands[0] == truth(!decisive)) return operands[1];
      return Term::call(symbol, operands);
    });
  }
}

void define_structure(Table& table) {
  define_relation(table, "occurs", occurs);
  define_relation(table, "precedes", [](const Term& a, const Term& b) { return term::compare(a, b) < 0; });
  define(table, "uses", 1, [](Arguments function) -> Result {
    if (!function[0].is(Kind::lambda)) return std::nullopt;
    return Term::integer(term::count_uses(function[0][0], 0));
  });
  define(table, "sizeOf", 1, [](Arguments term) { return size_of(term[0]); });
  define(table, "arityOf", 1,
         [](Arguments term) { return Term::integer(static_cast<std::int64_t>(term[0].arity())); });
  define(table, "collect", 2, collect);
  define_test(table, "convertsNothing", [](const Term& function) {
    const Term& type = function.parameter_type();
    return function.is(Kind::lambda) && (!type || type.name() == "int");
  });
  define_relation(table, "keepsTypeBeside", [](const Term& kept, const Term& other) {
    return !kept.is(Kind::integer) || !other.is(Kind::real);
  });
  // Only an array program has such types, and its layer replaces these.
  for (const char* name : {"isSizedInteger", "mayWrap"})
    define_test(table, name, [](const Term& /*term*/) { return false; });
}

void define_sets(Table& table) {
  define(table, "isMember", 2, [](Arguments arguments) -> Result {
    if (!arguments[1].is(Kind::list)) return std::nullopt;
    return truth(std::ranges::count(arguments[1].children(), arguments[0]) != 0);
  });
  define_on_lists(table, "isSubset",
                  [](Arguments a, Arguments b) { return truth(sift(a, b, false).empty()); });
  define_on_lists(table, "intersectionOf",
                  [](Arguments a, Arguments b) { return Term::list(sift(a, b, true)); });
  define_on_lists(table, "differenceOf",
                  [](Arguments a, Arguments b) { return Term::list(sift(a, b, false)); });
  define_on_lists(table, "unionOf", [](Arguments a, Arguments b) {
    std::vector<Term> both(a.begin(), a.end());
    both.insert(both.end(), b.begin(), b.end());
    return Term::list(sift(both, {}, false));
  });
}

}  // namespace standard
}  // namespace

std::vector<std::shared_ptr<const Function>> standard_functions() {
  standard::Table table;
  standard::define_kinds(table);
  standard::define_logic(table);
  standard::define_structure(table);
  standard::define_sets(table);
  standard::define(table, "eval", 1, [](standard::Arguments term) { return evaluate_constant(term[0]); });
  standard::define_relation(table, "divides", standard::divides);
  standard::define_relation(table, "mayDivide", standard::may_divide);
  return table;
}

const Term& truth(bool value) {
  // Never freed, so that threads and other statics may outlive them.
  static const auto* const values = new std::array{Term::call("false").share(), Term::call("true").share()};
  return (*values)[value ? 1 : 0];
}

std::optional<Term> evaluate_constant(const Term& term) {
  using matching::Scalar;
  using matching::ScalarOperation;
  if (term.arity() == 0) return matching::scalar_of(term) ? std::optional(term) : std::nullopt;
  const auto operation_at = [](const Term& node) {
    const auto* operation =
        node.is(term::Kind::call) ? matching::find_scalar_operation(node.symbol()) : nullptr;
    return operation != nullptr && operation->arity == node.arity() ? operation : nullptr;
  };
  const auto apply = [](const ScalarOperation& operation, const Scalar& a, const Scalar& b) {
    const auto [result, fault] = operation(operation.in(matching::Dialect::conditions), a, b);
    return fault == matching::Fault::none ? std::optional(result) : std::nullopt;
  };
  const std::optional<Scalar> value =
      matching::fold_arithmetic<Scalar>(term, operation_at, matching::scalar_of, apply);
  return value ? std::optional(matching::literal_of(*value)) : std::nullopt;
}

}  // namespace hoist::pack
