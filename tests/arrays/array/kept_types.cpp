// No built-in rule changes a known type, or loses a declared one.

#include <doctest/doctest.h>

#include <optional>
#include <string>
#include <vector>

#include <hoist/array/infer.hpp>
#include <hoist/array/interpreter.hpp>
#include <hoist/builtin.hpp>
#include <hoist/match/matcher.hpp>
#include <hoist/pack/library.hpp>
#include <hoist/support/diagnostic.hpp>
#include <hoist/term/printer.hpp>

#include "harness/harness.hpp"
#include "schema.hpp"

namespace kept_types_test {
namespace {

namespace soundness = hoist::pack::soundness;
using hoist::Term;
using hoist::array::Scalar;
using hoist::array::Type;
using hoist::term::parse;

const hoist::pack::Library& packs() {
  static const hoist::pack::Library library(hoist::builtin::registry());
  return library;
}

Term rewritten(const std::string& strategy, const std::string& input) {
  const auto result = packs().strategy(strategy)(parse(input));
  return result ? *result : Term::call("fails");
}

std::string value_after(const std::string& strategy, const std::string& input) {
  return hoist::term::print(hoist::array::evaluate(rewritten(strategy, input)));
}

/// Gives some numbers another type, and declares a type for some parameters.
Term with_other_types(const Term& term, soundness::Random& random, std::size_t rarity) {
  static const Term types = parse("[f64, f64, f32, array(K, f64)]");
  if (term.is(Term::Kind::integer) && random.one_in(4 * rarity))
    return Term::real(static_cast<double>(term.as_integer()));
  if (term.is(Term::Kind::integer) && random.one_in(4 * rarity))
    return Term::call(random.one_in(3) ? "i16" : "u8", {term});
  if (term.is(Term::Kind::real) && random.one_in(rarity)) {
    return random.one_in(2) ? Term::integer(2) : Term::apply(parse("fun (x : f32) => x"), {term});
  }
  std::vector<Term> parts;
  for (const Term& part : term.children()) parts.push_back(with_other_types(part, random, rarity));
  if (!term.is(Term::Kind::lambda) || !random.one_in(3)) return parts.empty() ? term : term.rebuild(parts);
  return Term::lambda(term.symbol(), parts[0], random.pick(types.children()));
}

std::optional<hoist::array::Signature> signature_of(const Term& program) {
  try {
    return hoist::array::infer(program);
  } catch (const hoist::support::InputError&) {
    return std::nullopt;
  }
}

/// A float of any width may become a literal, whose type is `real`.
bool is_kept(const Type& before, const Type& after) {
  if (before.is_pair() && after.is_pair())
    return is_kept(before.first(), after.first()) && is_kept(before.second(), after.second());
  if (before.is_array() && after.is_array())
    return before.length() == after.length() && is_kept(before.element(), after.element());
  return before == after || (before.is_scalar() && is_floating(before.scalar()) && after == Scalar::real);
}

/// Whether the rule fired on a random, well-typed instance of its left side.
bool check_instance(const hoist::pack::Definition& rule, const soundness::Meanings& meanings,
                    soundness::Random& random) {
  const soundness::Schema schema = schema_of_pattern(hoist::pack::Statement{&rule}, meanings, random, 1);
  const auto numbers = random.one_in(2) ? hoist::pack::Domain::integers : hoist::pack::Domain::reals;
  const std::uint64_t shape = random.next();
  soundness::Generator generator(schema.types, numbers, schema.constants, shape, random.next());
  const std::vector<Term> values = draw_values(schema, generator);
  const Term before = with_other_types(fill_in(schema.before, schema, values), random, 1 + random.below(8));
  const hoist::pack::Matcher matcher(
      packs().instantiate(rule, std::span(values).first(rule.parameters.size())));
  const auto after =
      hoist::rule<Term>("instance", [&](const Term& term) { return matcher.apply(term); })(before);
  const auto known = after ? signature_of(before) : std::nullopt;
  if (!known) return false;
  CAPTURE(before);
  CAPTURE(*after);
  const auto now = signature_of(*after);
  CHECK((now && now->parameters.size() == known->parameters.size() && is_kept(known->result, now->result)));
  return true;
}

}  // namespace

TEST_CASE("types: each built-in rule keeps the type of random programs") {
  int rules_that_fired = 0;
  for (const hoist::pack::Pack* pack : packs().packs()) {
    if (pack->name == "linalg") continue;     // its language has no integers, and no declared types
    if (pack->name == "integers") continue;   // its language has no floats
    if (pack->name == "placement") continue;  // its marks are no part of the language
    const soundness::Meanings meanings(packs(), *pack);
    for (const hoist::pack::Definition& rule : pack->definitions) {
      if (!rule.is_rule() || rule.native) continue;
      const soundness::Sense* result = meanings.find(rule.right.symbol(), rule.right.arity());
      if (rule.right.is(Term::Kind::call) && result != nullptr && result->is_syntax()) continue;
      CAPTURE(rule.name);
      soundness::Random random(9);
      int instances = 0;
      for (int attempt = 0; attempt < 120 && instances < 30; ++attempt) {
        try {
          instances += check_instance(rule, meanings, random) ? 1 : 0;
        } catch (const soundness::NoValue&) {
          continue;  // the instance is too large
        }
      }
      rules_that_fired += instances > 0 ? 1 : 0;
    }
  }
  CHECK(rules_that_fired > 100);
}

TEST_CASE("types: a division of floats stays one") {
  CHECK(value_after("simplify", "build(4, fun i => i * 1.0 / 2)") == "[0.0, 0.5, 1.0, 1.5]");
  CHECK(value_after("fastGradient",
                    "gradient(fun v => sum(build(length(v), fun i => get(i, v) * (1.0 * i / length(v)))),"
                    " [1.0, 1.0, 1.0, 1.0])") == "[0.0, 0.25, 0.5, 0.75]");
  CHECK(value_after("simplify", "let half = fun x => x * 1.0 / 2 in pair(half(1), half(1.0))") ==
        "pair(0.5, 0.5)");
  CHECK(value_after("simplifyReals", "map(fun x => (x - x + 1) / 2, [1.5])") == "[0.5]");
  CHECK(value_after("BENF", "(fun (x : f64) => x / 2)(1)") == "0.5");
  CHECK(value_after("toFsmooth", "sum([1, 2]) / 2") == "1");
}

TEST_CASE("types: what wraps goes on wrapping, and nothing else starts to") {
  CHECK(value_after("tryAll(getBuild)", "map(fun x => get(x, build(256, fun i => i * 2)), [u8(200)])") ==
        "[400]");
  CHECK(value_after("tryAll(getIndices)", "map(fun x => get(x, indices(256)) * 2, [u8(200)])") == "[400]");
  for (const std::string element :
       {"1.5 + -x", "1.5 - -x", "x * 1.0 + 100", "x * 0 + 300", "x - x + 300", "x + 100 + 0.5", "x * 2 * 1.5",
        "x + 100 + u16(x)", "1.5 * x + 1.5 * x", "x + 300 - x"}) {
    const std::string program = "map(fun x => " + element + ", [u8(200)])";
    CHECK_MESSAGE(value_after("simplifyReals", program) == value_after("id", program), element);
  }
}

TEST_CASE("types: an integer is known in a program that has free symbols too") {
  for (const char* program : {"build(n, fun i => i * 1.0 / 2)", "1.0 * length(xs) / 2",
                              "fun x => (x - 0.0) / 2", "fun (xs : [N]f32) => f(1 / (N * 1.0))"}) {
    CHECK(rewritten("simplify", program) == parse(program));
    CHECK(rewritten("norm(exactStep)", program) == parse(program));
  }
}

TEST_CASE("types: a float still loses its identities") {
  CHECK(rewritten("simplify", "fun (xs : [N]f32) => map(fun x => x * 1.0 - 0.0, xs)") ==
        parse("fun (xs : [N]f32) => map(fun x => x, xs)"));
  CHECK(rewritten("simplify", "fun i => sin(i) / 1.0 + get(i, a) * 1.0") ==
        parse("fun i => sin(i) + get(i, a)"));
}

TEST_CASE("types: a guard does not make a shared subterm be rewritten again") {
  const auto tower = [](const std::string& base) {
    const Term term = parse(base);
    Term body = term.is(Term::Kind::lambda) ? term[0] : term;
    for (int level = 0; level < 40; ++level) body = Term::call("max", {body, Term::call("sin", {body})});
    return term.is(Term::Kind::lambda) ? term.with_child(0, body) : body;
  };
  const auto check = [&](const char* strategy, const std::string& base) {
    const auto result = hoist::run(packs().strategy(strategy), tower(base + " * 1.0"), {.fuel = 10'000});
    CHECK((result && *result == tower(base)));
  };
  check("simplify", "a");
  check("norm(mulOne)", "a");
  check("simplify", "fun (a : f32) => a");
}

TEST_CASE("types: a function with declared types can be differentiated") {
  CHECK(value_after("fastGradient",
                    "gradient(fun (v : [N]f64) => sum(map(fun (y : f64) => y * y, v)), [1.0, 2.5])") ==
        "[2.0, 5.0]");
  CHECK(value_after("fastGradient",
                    "derivative(fun x => (fun (k : f64) (y : f64) => k / 2 * y)(1, 3 * x), 1.0)") == "1.5");
}

TEST_CASE("types: an exchange of loops does not drop a declared type") {
  CHECK(rewritten(
            "sinkReduction",
            "reduceSeq(fun (s : [2]f64) k => map(fun i => get(i, s) / 2, indices(2)), [1, 2], indices(3))") ==
        parse("fails"));
}

}  // namespace kept_types_test
