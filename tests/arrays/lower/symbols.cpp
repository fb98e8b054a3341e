// Holds the four readers of the table of scalar symbols together, over the whole table.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>

#include <hoist/match/detail/scalar.hpp>
#include <hoist/match/functions.hpp>
#include <hoist/support/diagnostic.hpp>
#include <hoist/term/printer.hpp>

#include "evaluator.hpp"
#include "programs.hpp"

namespace symbols_test {
namespace {

using hoist::Term;
using hoist::pack::matching::Dialect;
using hoist::pack::matching::ScalarOperation;
using Operands = std::vector<Term>;
using Types = std::pair<std::string, std::string>;

const Types operand_types[] = {{"bool", "bool"}, {"int", "int"}, {"f64", "f64"}, {"int", "f64"},
                               {"f64", "int"},   {"i32", "i32"}, {"f32", "f32"}};

std::vector<Term> samples(const std::string& type, std::mt19937_64& random) {
  const Term edges = hoist::term::parse(
      type == "bool"  ? "[false, true]"
      : type == "int" ? "[0, 1, -1, 2, -7, 63, 4294967296, 9223372036854775807, -9223372036854775808]"
      : type == "i32" ? "[0, 1, -1, 2, -7, 46340]"
      : type == "f32" ? "[0.0, -0.0, 1.0, -2.5, 16777216.0, inf, nan]"
                      : "[0.0, -0.0, 1.0, -2.5, 0.1, 1e308, 5e-324, inf, -inf, nan]");
  std::vector<Term> values(edges.children().begin(), edges.children().end());
  for (int count = 0; count < 2 && type != "bool"; ++count) {
    const auto number = static_cast<std::int64_t>(random() % 2001) - 1000;
    values.push_back(type[0] == 'i' ? Term::integer(number) : Term::real(static_cast<double>(number) / 64));
  }
  return values;
}

template <class Visit>
void for_each_case(const ScalarOperation& operation, const Types& types, const Visit& visit) {
  static std::mt19937_64 random(15);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the tests are seeded
  for (const Term& first : samples(types.first, random)) {
    if (operation.arity == 2) {
      for (const Term& second : samples(types.second, random)) visit(Operands{first, second});
    } else if (types.first == types.second) {
      visit(Operands{first});
    }
  }
}

Term call_of(const ScalarOperation& operation, const Operands& operands) {
  return Term::call(hoist::term::Symbol(operation.name), operands);
}

/// Null for no value, as below.
Term in_interpreter(const Term& program) {
  try {
    return hoist::array::evaluate(program);
  } catch (const hoist::support::InputError&) {
    return {};
  }
}

struct Checked {
  Term value;
  bool overflows = false;
  bool sees_difference = false;
};

Checked in_soundness_check(const Term& call, Dialect dialect) {
  namespace soundness = hoist::pack::soundness;
  static const soundness::Meanings meanings{programs::library(), hoist::pack::Pack()};
  soundness::Evaluator evaluator(meanings, false, 100, dialect);
  Checked checked;
  try {
    checked.value = evaluator.evaluate(call).to_term();
  } catch (const soundness::NoValue& failure) {
    checked.overflows = failure.why == soundness::NoValue::Why::out_of_range;
  }
  checked.sees_difference = !evaluator.difference().empty();
  return checked;
}

std::string shown(const Term& value) { return value ? hoist::term::print(value) : "no value"; }

bool adds_integer_zero(const ScalarOperation& operation, const Operands& operands) {
  return operation.in(Dialect::conditions).ignores_integer_zero &&
         std::ranges::count(operands, Term::integer(0)) == 1 &&
         std::ranges::count(operands, Term::real(-0.0)) == 1;
}

/// Doubles cannot hold every integer, so C gives back the remainder by this prime.
constexpr std::int64_t prime = 1'000'000'007;

double as_output(const Term& value) {
  if (value.is(Term::Kind::integer)) return static_cast<double>(value.as_integer() % prime);
  return value.is(Term::Kind::real) ? value.as_real() : value == hoist::pack::truth(true) ? 1 : 0;
}

/// One program for all cases: row `k` of its inputs names an expression, and holds the operands.
class Batch {
 public:
  struct Case {
    std::string text;
    double expected;
    double tolerance;
    bool has_sign;
  };

  void add_expression(const ScalarOperation& operation, const Types& types, const Term& example_result) {
    std::string text = "`" + std::string(operation.name) + "`(" + operand(types.first, "0") +
                       (operation.arity == 2 ? ", " + operand(types.second, "1") : "") + ")";
    if (example_result.is(Term::Kind::integer)) text += " % " + std::to_string(prime);
    if (example_result.is_symbol()) text = "select(" + text + ", 1, 0)";
    expressions_.push_back("(" + text + ") * one");
  }

  void add_case(const Operands& operands, Case expectation) {
    columns_[0].push_back(static_cast<double>(expressions_.size() - 1));
    for (const Term* value : {&operands.front(), &operands.back()}) {
      const std::int64_t whole =
          value->is(Term::Kind::integer) ? value->as_integer() : *value == hoist::pack::truth(true);
      const std::int64_t low = whole % 65536;
      columns_[1].insert(columns_[1].end(), {static_cast<double>(whole - low), static_cast<double>(low)});
      columns_[2].push_back(std::abs(static_cast<double>(whole)) < 1e9 ? static_cast<double>(whole) : 0);
      for (const std::size_t column : {3U, 4U}) {
        columns_[column].push_back(
            value->is(Term::Kind::real) && (column == 3 || !is_huge(*value)) ? value->as_real() : 0);
      }
    }
    cases.push_back(std::move(expectation));
  }

  [[nodiscard]] std::vector<double> run() const {
    const Term program = hoist::term::parse(
        "fun (which : [N]int) (ints : [N][2][2]int) (i32s : [N][2]i32) (f64s : [N][2]f64) (f32s : [N][2]f32)"
        " (one : f64) => mapSeq(fun k => " +
        choice(0, expressions_.size()) + ", indices(N))");
    const std::int64_t rows = std::ssize(cases);
    const std::vector<programs::Input> inputs{
        {"which", {{rows}, columns_[0]}},   {"ints", {{rows, 2, 2}, columns_[1]}},
        {"i32s", {{rows, 2}, columns_[2]}}, {"f64s", {{rows, 2}, columns_[3]}},
        {"f32s", {{rows, 2}, columns_[4]}}, {"one", {{}, {1.0}}}};
    return hoist::lower::Executable(hoist::lower::to_loops(program, "symbols"), {"-O1"}).run(inputs).values;
  }

  std::vector<Case> cases;

 private:
  static bool is_huge(const Term& real) {
    return std::isfinite(real.as_real()) && std::abs(real.as_real()) > 1e30;
  }

  static std::string operand(const std::string& type, const std::string& position) {
    const std::string element = "get(" + position + ", get(k, " + (type == "bool" ? "i32" : type) + "s))";
    if (type == "int") return "get(0, " + element + ") + get(1, " + element + ")";
    return type == "bool" ? element + " != 0" : element;
  }

  [[nodiscard]] std::string choice(std::size_t first, std::size_t last) const {
    if (last - first == 1) return expressions_[first];
    const std::size_t middle = (first + last) / 2;
    return "if(get(k, which) < " + std::to_string(middle) + ", " + choice(first, middle) + ", " +
           choice(middle, last) + ")";
  }

  std::vector<std::string> expressions_;
  std::array<std::vector<double>, 5> columns_;
};

}  // namespace

TEST_CASE("symbols: conditions, the interpreter and the soundness check differ only where the table says") {
  for (const ScalarOperation& operation : hoist::pack::matching::scalar_operations()) {
    CAPTURE(operation.name);
    int values = 0;
    int differences = 0;
    for (const Types& types : std::span(operand_types).first(5)) {
      for_each_case(operation, types, [&](const Operands& operands) {
        const Term call = call_of(operation, operands);
        CAPTURE(call);
        const std::string condition = shown(hoist::pack::evaluate_constant(call).value_or(Term()));
        const std::string interpreted = shown(in_interpreter(call));
        const Checked as_condition = in_soundness_check(call, Dialect::conditions);
        const Checked as_program = in_soundness_check(call, Dialect::programs);
        values += as_condition.value ? 1 : 0;
        CHECK(condition == shown(operation.in(Dialect::conditions) ? as_condition.value : Term()));
        if (as_program.overflows || adds_integer_zero(operation, operands)) return;
        CHECK(interpreted == shown(operation.in(Dialect::programs) ? as_program.value : Term()));
        if (!operation.in(Dialect::conditions) || !operation.in(Dialect::programs) ||
            condition == interpreted)
          return;
        ++differences;
        CHECK(as_condition.sees_difference);
      });
    }
    CHECK(values > 0);
    CHECK((differences > 0) == !operation.difference.empty());
  }
}

TEST_CASE("symbols: generated C gives what the interpreter gives") {
  Batch batch;
  for (const ScalarOperation& operation : hoist::pack::matching::scalar_operations()) {
    const std::size_t earlier_cases = batch.cases.size();
    for (const Types& types : operand_types) {
      const Term function =
          hoist::term::parse("fun (a : " + types.first + ") (b : " + types.second + ") => `" +
                             std::string(operation.name) + (operation.arity == 2 ? "`(a, b)" : "`(a)"));
      bool is_added = false;
      for_each_case(operation, types, [&](const Operands& operands) {
        const Term call = call_of(operation, operands);
        const Term value = in_interpreter(Term::apply(function, {operands.front(), operands.back()}));
        // C leaves open what an overflow gives, even in the quotient behind a remainder.
        const bool overflows = in_soundness_check(call, Dialect::programs).overflows ||
                               operands == Operands{Term::integer(INT64_MIN), Term::integer(-1)};
        if (!value || overflows) return;
        if (!std::exchange(is_added, true)) batch.add_expression(operation, types, value);
        // It also leaves open which of two zeros is the lesser. Its functions on floats round by themselves.
        const bool picks_zero =
            operation.in_c.on_integers == operation.name && as_output(operands.front()) == 0;
        const bool is_single = types.first == "f32";
        const double tolerance = is_single ? 3e-7 : operation.meaning.on_integers == nullptr ? 1e-15 : 0;
        batch.add_case(operands,
                       {shown(call) + " in " + types.first, as_output(value), tolerance, !picks_zero});
      });
    }
    CHECK_MESSAGE((batch.cases.size() > earlier_cases) == static_cast<bool>(operation.in(Dialect::programs)),
                  operation.name);
  }
  const std::vector<double> results = batch.run();
  REQUIRE(results.size() == batch.cases.size());
  for (std::size_t row = 0; row < results.size(); ++row) {
    const auto& [text, expected, tolerance, has_sign] = batch.cases[row];
    const double got = results[row];
    const bool agrees = std::isnan(expected) ? std::isnan(got)
                        : got == expected    ? !has_sign || std::signbit(got) == std::signbit(expected)
                                             : std::isfinite(expected) && std::abs(got - expected) <=
                                                                           tolerance * std::abs(expected) +
                                                                               (tolerance > 1e-9 ? 1e-44 : 0);
    const std::string message =
        text + " is " + shown(Term::real(expected)) + ", and in C " + shown(Term::real(got));
    CHECK_MESSAGE(agrees, message);
  }
}

}  // namespace symbols_test
