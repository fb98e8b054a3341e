// Gives a pack conditions, a rule and a strategy written in C++, and then calls the pack from C++.
//
//     example_native_rules powers.hoist

#include <bit>
#include <cstdint>
#include <iostream>

#include <hoist/builtin.hpp>
#include <hoist/lint/check.hpp>
#include <hoist/pack.hpp>

namespace {

using hoist::Strategy;
using hoist::Term;
using hoist::pack::Arguments;
using hoist::pack::ParameterKind;

/// 0 for what is no positive integer.
std::uint64_t magnitude(const Term& term) {
  return term.is(Term::Kind::integer) && term.as_integer() > 0 ? static_cast<std::uint64_t>(term.as_integer())
                                                               : 0;
}

std::optional<Term> floor_log2(std::span<const Term> arguments) {
  if (magnitude(arguments[0]) == 0) return std::nullopt;  // the condition is then false
  return Term::integer(static_cast<std::int64_t>(std::bit_width(magnitude(arguments[0]))) - 1);
}

Strategy<Term> unroll_power(const Arguments& arguments) {
  if (arguments.integer(0) < 1) arguments.reject(0, "the limit must be positive");
  const auto unroll = [limit = magnitude(arguments.term(0)),
                       pow = Term::Symbol("pow")](const Term& term) -> std::optional<Term> {
    const std::uint64_t exponent = term.is(pow, 2) ? magnitude(term[1]) : 0;
    if (exponent == 0 || exponent > limit) return std::nullopt;
    Term product = term[0];
    for (std::uint64_t factors = 1; factors < exponent; ++factors)
      product = Term::call("mul", {product, term[0]});
    return product;
  };
  return hoist::rule<Term>(arguments.name(), unroll).pure().depth(2);
}

Strategy<Term> on_children(const Arguments& arguments) {
  Strategy<Term> each = hoist::id;
  for (std::size_t index = 1; index < arguments.size(); ++index) {
    each = each >> hoist::child(static_cast<std::size_t>(arguments.integer(index)), arguments.strategy(0));
  }
  return each;
}

int run_example(const char* path) {
  hoist::pack::Registry registry = hoist::builtin::registry();
  registry.add_predicate("isPowerOfTwo",
                         [](const Term& term) { return std::has_single_bit(magnitude(term)); });
  registry.add_function({.name = Term::Symbol("log2"), .call = floor_log2});
  registry.add_rule("unrollPower", {{ParameterKind::integer}}, unroll_power);
  registry.add_strategy("children",
                        {.parameters = {ParameterKind::strategy, ParameterKind::integer}, .variadic = true},
                        on_children);

  hoist::pack::Library library(registry);
  const hoist::pack::CheckReport report = hoist::pack::check(library, library.load(path));
  for (const hoist::pack::Finding& finding : report.findings) std::cerr << finding.diagnostic.render();

  // A pack's strategy is an ordinary one, and composes with the rest.
  const Strategy<Term> optimise =
      hoist::norm(library.strategy("lambda.inline")) >> library.strategy("reduceStrength");
  const hoist::RewriteResult<Term> result = optimise(hoist::term::parse("let n = 2 in pow(x, n) * (n + 6)"));
  if (!result) {
    std::cerr << result.failure().message() << '\n';
    return 1;
  }
  std::cout << *result << '\n';
  return report.findings.empty() && *result == hoist::term::parse("shl(x * x, 3)") ? 0 : 1;
}

}  // namespace

int main(int count, char** arguments) {
  try {
    return run_example(count > 1 ? arguments[1] : "powers.hoist");
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
