#include <algorithm>
#include <cmath>
#include <utility>

#include "evaluator.hpp"
#include "hoist/term/parser.hpp"

namespace hoist::pack::soundness {
namespace {
namespace primitive {

using Values = std::span<const Value>;

Value count(std::size_t size) { return Value(static_cast<std::int64_t>(size)); }

Value natural(Evaluator& /*evaluator*/, Values x) {
  if (x[0].integer() < 0) undefined("a size is negative");
  return x[0];
}

Value indices(Evaluator& evaluator, Values x) {
  constexpr std::int64_t longest = 2048;
  const std::int64_t size = natural(evaluator, x).integer();
  // An empty array would forget the shape of its elements.
  if (size == 0 || size > longest) out_of_range("an array is empty or too long");
  std::vector<Value> items;
  for (std::int64_t i = 0; i < size; ++i) items.emplace_back(i);
  return Value::array(std::move(items));
}

Value exact_divide(Evaluator& evaluator, Values x) {
  const std::int64_t size = natural(evaluator, x).integer();
  if (x[1].integer() <= 0) undefined("a size is not positive");
  if (size % x[1].integer() != 0) throw NoValue{NoValue::Why::indivisible, "a size does not divide"};
  return Value(size / x[1].integer());
}

Value get(Evaluator& /*evaluator*/, Values x) {
  const std::int64_t index = x[0].integer();
  if (index < 0 || index >= std::ssize(x[1].elements())) undefined("an index is out of range");
  return x[1].elements()[static_cast<std::size_t>(index)];
}

Value map(Evaluator& evaluator, Values x) {
  std::vector<Value> items;
  items.reserve(x[1].elements().size());
  for (const Value& item : x[1].elements()) items.push_back(evaluator.apply(x[0], {&item, 1}));
  return Value::array(std::move(items));
}

Value keep(Evaluator& evaluator, Values x) {
  std::vector<Value> items;
  for (const Value& item : x[1].elements()) {
    if (evaluator.apply(x[0], {&item, 1}).truth()) items.push_back(item);
  }
  return Value::array(std::move(items));
}

Value reduce(Evaluator& evaluator, Values x) {
  Value total = x[1];
  for (const Value& item : x[2].elements()) total = evaluator.apply(x[0], std::array{total, item});
  return total;
}

Value scan(Evaluator& evaluator, Values x) {
  std::vector<Value> totals;
  for (const Value& item : x[2].elements())
    totals.push_back(evaluator.apply(x[0], std::array{totals.empty() ? x[1] : totals.back(), item}));
  return Value::array(std::move(totals));
}

Value scatter(Evaluator& evaluator, Values x) {
  std::vector<Value> totals = x[2].elements();
  for (const Value& item : x[3].elements()) {
    const std::int64_t position = evaluator.apply(x[0], {&item, 1}).integer();
    if (position < 0 || position >= std::ssize(totals)) continue;
    Value& total = totals[static_cast<std::size_t>(position)];
    total = evaluator.apply(x[1], std::array{total, item});
  }
  return Value::array(std::move(totals));
}

template <std::size_t row>
Value cast(Evaluator& /*evaluator*/, Values x) {
  const matching::SizedType& type = matching::sized_types()[row];
  const Scalar result = type.cast(x[0].scalar(), x[0].sized());
  return type.is_real ? Value(result) : Value(std::get<std::int64_t>(result), type);
}

Value zip(Evaluator& /*evaluator*/, Values x) {
  if (x[0].elements().size() != x[1].elements().size()) undefined("two lengths differ");
  std::vector<Value> items;
  for (const Value& item : x[0].elements()) items.push_back(Value::pair(item, x[1].elements()[items.size()]));
  return Value::array(std::move(items));
}

Value join(Evaluator& /*evaluator*/, Values x) {
  std::vector<Value> items;
  for (const Value& row : x[0].elements())
    items.insert(items.end(), row.elements().begin(), row.elements().end());
  return Value::array(std::move(items));
}

Value sorted(Evaluator& /*evaluator*/, Values x) {
  std::vector<std::pair<Term, Value>> keyed;
  for (const Value& item : x[0].elements()) keyed.emplace_back(item.to_term(), item);
  std::ranges::sort(keyed, [](const auto& a, const auto& b) { return term::compare(a.first, b.first) < 0; });
  std::vector<Value> items;
  for (auto& entry : keyed) items.push_back(std::move(entry.second));
  return Value::array(std::move(items));
}

/// A scalar, repeated to the shape of an array.
Value filled(Evaluator& evaluator, Values x) {
  if (x[0].kind() != Value::Kind::scalar || x[1].kind() != Value::Kind::array) return x[0];
  std::vector<Value> items;
  for (const Value& item : x[1].elements()) items.push_back(filled(evaluator, std::array{x[0], item}));
  return Value::array(std::move(items));
}

/// Gauss-Jordan elimination on `[A | I]`, with partial pivoting.
Value inverse(Evaluator& evaluator, Values x) {
  const std::size_t size = x[0].elements().size();
  evaluator.spend(size * size * size);
  std::vector<std::vector<double>> rows;
  for (const Value& source : x[0].elements()) {
    if (source.elements().size() != size) undefined("the matrix is not square");
    std::vector<double>& row = rows.emplace_back(2 * size);
    std::ranges::transform(source.elements(), row.begin(), &Value::number);
    row[size + rows.size() - 1] = 1;
  }
  for (std::size_t k = 0; k < size; ++k) {
    const auto below = std::span(rows).subspan(k);
    std::swap(rows[k],
              *std::ranges::max_element(below, {}, [k](const auto& row) { return std::fabs(row[k]); }));
    const double pivot = rows[k][k];
    if (std::fabs(pivot) < 1e-10) undefined("the matrix is singular");
    if (std::fabs(pivot) < 1e-3) out_of_range("the matrix is nearly singular");
    for (double& entry : rows[k]) entry /= pivot;
    for (std::size_t i = 0; i < size; ++i) {
      const double factor = rows[i][k];
      for (std::size_t j = 0; i != k && j < 2 * size; ++j) rows[i][j] -= factor * rows[k][j];
    }
  }
  std::vector<Value> result;
  for (const std::vector<double>& row : rows) {
    std::vector<Value> entries;
    for (const double entry : std::span(row).last(size)) entries.emplace_back(entry);
    result.push_back(Value::array(std::move(entries)));
  }
  return Value::array(std::move(result));
}

}  // namespace primitive
}  // namespace

void add_primitives(SenseTable& table) {
  using primitive::Values;
  const auto add = [&](std::string_view name, std::string_view types, Value (*compute)(Evaluator&, Values)) {
    const Term signature = term::parse(types).share();
    table[term::Symbol(name)].push_back(
        {.arity = signature.arity() - 1, .primitive = compute, .signature = signature});
  };
  add("true", "[bool]", [](Evaluator&, Values) { return Value(true); });
  add("false", "[bool]", [](Evaluator&, Values) { return Value(false); });
  add("if", "[bool, a, a, a]", [](Evaluator&, Values x) { return x[x[0].truth() ? 1 : 2]; });
  add("pair", "[a, b, pair(a, b)]", [](Evaluator&, Values x) { return Value::pair(x[0], x[1]); });
  add("fst", "[pair(a, b), a]", [](Evaluator&, Values x) { return x[0].component(0); });
  add("snd", "[pair(a, b), b]", [](Evaluator&, Values x) { return x[0].component(1); });
  add("length", "[[a], size]", [](Evaluator&, Values x) { return primitive::count(x[0].elements().size()); });
  add("natural", "[size, size]", primitive::natural);
  add("exactDiv", "[size, size, size]", primitive::exact_divide);
  add("indices", "[size, [size]]", primitive::indices);
  add("get", "[size, [a], a]", primitive::get);
  add("map", "[to(a, b), [a], [b]]", primitive::map);
  add("keep", "[to(a, bool), [a], [a]]", primitive::keep);
  add("reduce", "[to(a, to(b, a)), a, [b], a]", primitive::reduce);
  add("scan", "[to(a, to(b, a)), a, [b], [a]]", primitive::scan);
  add("scatterBy", "[to(b, int), to(a, to(b, a)), [a], [b], [a]]", primitive::scatter);
  add("zip", "[[a], [b], [pair(a, b)]]", primitive::zip);
  add("join", "[[[a]], [a]]", primitive::join);
  add("sorted", "[[a], [a]]", primitive::sorted);
  add("filled", "[a, a, a]", primitive::filled);
  add("inverse", "[[[real]], [[real]]]", primitive::inverse);
  [&]<std::size_t... row>(std::index_sequence<row...>) {
    for (const auto& [index, compute] : {std::pair(row, &primitive::cast<row>)...}) {
      const std::string name(matching::sized_types()[index].name);
      add(name, "[a, " + name + "]", compute);
      table[term::Symbol(name)].back().needs_all_arguments = true;
    }
  }
  (std::make_index_sequence<matching::sized_type_count>());
}

}  // namespace hoist::pack::soundness
