#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "hoist/builtin.hpp"
#include "hoist/term/parser.hpp"
#include "hoist/term/printer.hpp"

namespace integers_test {
namespace {

using hoist::Term;
using hoist::term::parse;
using hoist::term::print;
using Point = std::array<std::int64_t, 3>;

/// The reference, which shares no code with the pack's meanings. A truth value is 0 or 1.
std::int64_t value_at(const Term& term, const Point& point) {
  if (term.is(Term::Kind::integer)) return term.as_integer();
  const std::string_view name = term.name();
  if (name == "true" || name == "false") return name == "true" ? 1 : 0;
  if (term.arity() == 0) return point.at(static_cast<std::size_t>(name[0] - 'x'));
  const std::int64_t a = value_at(term[0], point);
  if (name == "select") return value_at(term[a != 0 ? 1 : 2], point);
  if (name == "not") return 1 - a;
  if (name == "neg") return -a;
  const std::int64_t b = value_at(term[1], point);
  if (name == "add") return a + b;
  if (name == "sub") return a - b;
  if (name == "mul") return a * b;
  if (name == "min" || name == "and") return std::min(a, b);
  if (name == "max" || name == "or") return std::max(a, b);
  if (name == "div" || name == "mod") {
    if (b == 0) return 0;
    const std::int64_t remainder = (a % b + std::abs(b)) % b;
    return name == "mod" ? remainder : (a - remainder) / b;
  }
  const std::array<std::string_view, 3> holding = a < b ? std::array<std::string_view, 3>{"lt", "le", "ne"}
                                                  : a == b
                                                      ? std::array<std::string_view, 3>{"le", "eq", "ge"}
                                                      : std::array<std::string_view, 3>{"gt", "ge", "ne"};
  return std::ranges::count(holding, name);
}

/// Subterms often come again, so that rules with a repeated variable fire. No value leaves 64 bits.
class Generator {
 public:
  Term number(int depth) {
    if (depth == 0) return below(4) == 0 ? constant() : Term::call(pick({"x", "y", "z"}));
    if (!made_.empty() && below(4) == 0) return made_[below(made_.size())];
    const Term left = number(depth - 1);
    const std::size_t shape = below(10);
    const Term right = shape < 4 ? constant() : number(shape == 4 ? 0 : depth - 1);
    return made_.emplace_back(
        shape <= 4   ? Term::call(pick({"add", "mul", "mul", "div", "div", "mod"}), {left, right})
        : shape == 5 ? Term::call("select", {comparison(depth - 1), left, right})
                     : Term::call(pick({"add", "sub", "min", "max"}), {left, right}));
  }

  Term comparison(int depth) {
    return Term::call(pick({"lt", "le", "gt", "ge", "eq", "ne"}), {number(depth), number(depth)});
  }

  Term condition(int depth) {
    made_.clear();
    Term first = comparison(depth);
    if (below(3) != 0) return first;
    return Term::call(pick({"and", "or"}), {first, Term::call("not", {comparison(depth - 1)})});
  }

  Point point() {
    const std::size_t reach = below(2) == 0 ? 3 : 30;
    return {within(reach), within(reach), within(reach)};
  }

 private:
  std::size_t below(std::size_t count) { return random_() % count; }
  std::int64_t within(std::size_t reach) {
    return static_cast<std::int64_t>(below(2 * reach + 1)) - static_cast<std::int64_t>(reach);
  }
  Term constant() { return Term::integer(within(5) + 3); }
  const char* pick(const std::vector<const char*>& names) { return names[below(names.size())]; }

  std::mt19937 random_{16};
  std::vector<Term> made_;
};

hoist::Strategy<Term> strategy_of(const char* name) {
  hoist::pack::Library library(hoist::builtin::registry());
  library.load("integers");
  return library.strategy(name);
}

Term rewritten(const hoist::Strategy<Term>& strategy, const Term& input) {
  const auto result = hoist::run(strategy, input, {.fuel = 1'000'000});
  REQUIRE_MESSAGE(static_cast<bool>(result), print(input));
  return *result;
}

/// Returns how many conditions came to a truth value.
int check_random_conditions(const char* name, int count) {
  const auto strategy = strategy_of(name);
  Generator generator;
  int decided = 0;
  for (int i = 0; i < count; ++i) {
    const Term before = generator.condition(1 + i % 3);
    const Term after = rewritten(strategy, before);
    decided += after.arity() == 0 ? 1 : 0;
    for (int trial = 0; trial < 20; ++trial) {
      const Point point = generator.point();
      REQUIRE_MESSAGE(value_at(before, point) == value_at(after, point), print(before), " => ", print(after));
    }
  }
  return decided;
}

}  // namespace

TEST_CASE("simplifyIntegers keeps the value of random numbers") {
  const auto strategy = strategy_of("simplifyIntegers");
  Generator generator;
  for (int i = 0; i < 150; ++i) {
    const Term before = generator.condition(3)[0];
    const Term after = rewritten(strategy, before);
    for (int trial = 0; trial < 10; ++trial) {
      const Point point = generator.point();
      REQUIRE_MESSAGE(value_at(before, point) == value_at(after, point), print(before), " => ", print(after));
    }
  }
}

TEST_CASE("random conditions keep their values, and some are decided") {
  CHECK_GT(check_random_conditions("simplifyIntegers", 150), 5);
  CHECK_GT(check_random_conditions("decide", 90), 5);
}

TEST_CASE("decide proves that tiles cover a loop, and not that fewer do") {
  const auto decide = strategy_of("decide");
  for (const int size : {3, 8, 500}) {
    const std::string n = std::to_string(size);
    const auto covered = [&](int added) {
      const std::string tiles = "(max(x - y, 0) + " + std::to_string(added) + ") / " + n;
      return print(rewritten(decide, parse("x <= y + " + tiles + " * " + n)));
    };
    CHECK_EQ(covered(size - 1), "true");
    CHECK_NE(covered(size - 2), "true");
    CHECK_NE(covered(size - 2), "false");
  }
}

}  // namespace integers_test
