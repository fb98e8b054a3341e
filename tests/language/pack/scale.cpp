// Packs on terms that are large, much shared, or asked for many times.
#include <doctest/doctest.h>

#include <random>

#include "helpers.hpp"

namespace hoist::test {
namespace {

Term doubled(Term term, int times) {
  for (; times > 0; --times) term = Term::call("h", {term, term});
  return term;
}

TEST_CASE("best compares sizes and costs exactly") {
  const pack::Library library = library_of(R"(
rule half: h(?x, ?x) => ?x
rule peel: g(?x) => ?x
rule less: 9007199254740993 => 9007199254740992
)");
  for (const int times : {40, 1100}) {
    const Term huge = doubled(Term::call("a"), times);
    CHECK(library.strategy("best(size, id, half)")(huge)->identity() == huge[0].identity());
    CHECK(library.strategy("best(size, id, peel)")(Term::call("g", {huge}))->identity() == huge.identity());
  }
  CHECK(rewritten(library, "best(id, id, less)", "9007199254740993") == "9007199254740992");
}

TEST_CASE("sizeOf counts a shared term exactly") {
  const pack::Library library = library_of("rule count: ?x => $(sizeOf(?x))");
  CHECK(term::print(*library.strategy("count")(doubled(Term::call("a"), 40))) == "2199023255551");
  CHECK(term::print(*library.strategy("count")(doubled(Term::call("a"), 69))) == "1180591620717411303423");
}

TEST_CASE("norm under a repeated variable takes steps in proportion to the distinct nodes") {
  const pack::Library library = library_of("rule twice: neg(neg(?x)) => ?x\nrule same: ?x - ?x => 0\n");
  const auto difference = [](const char* leaf) {
    Term term = term::parse(leaf);
    for (int level = 0; level < 40; ++level) term = Term::call("xor", {term, Term::call("lshr", {term})});
    return Term::call("sub", {term, Term::call("a")});
  };
  const auto result = run(library.strategy("norm(rules)"), difference("neg(neg(a))"), {.fuel = 500});
  REQUIRE(result);
  CHECK((*result == difference("a")));
  CHECK((*result)[0][0].identity() == (*result)[0][1][0].identity());
}

TEST_CASE("a library gives a recursive strategy for any number of arguments") {
  const pack::Library library = library_of("rule k(n): a => n\nstrategy kk(n) = try(k(n)) ; all(kk(n))\n");
  for (int i = 0; i <= 10'000; ++i) static_cast<void>(library.plan("kk(" + std::to_string(i) + ")"));
  CHECK(rewritten(library, "kk(10001)", "f(a)") == "f(10001)");
}

constexpr const char* lets_pack = R"(
rule inline: let x = ?value in ?body[x] => ?body[?value]
rule beta: (fun x => ?body[x])(?value) => ?body[?value]
rule eta: fun x => ?f(x) => ?f
rule peek: g(let x = a in ?body[x]) => seen(?body[b])
)";

Term random_lets(std::mt19937& random, int depth, std::uint32_t bound) {
  const auto below = [&](std::uint32_t more = 0) { return random_lets(random, depth - 1, bound + more); };
  switch (depth == 0 ? 0 : random() % 9) {
    case 0:
      return bound > 0 && random() % 3 != 0 ? Term::variable(static_cast<std::uint32_t>(random() % bound))
                                            : Term::call("a");
    case 1:
      return Term::lambda(term::Symbol("y"), below(1));
    case 2:
      return Term::call("g", {below()});
    case 3:
      return Term::apply(random_lets(random, 0, bound), {below()});
    default:
      const Term value = random_lets(random, depth / 4, bound);
      if (random() % 3 == 0) return Term::apply(Term::lambda(term::Symbol("x"), below(1)), {value});
      return Term::let(term::Symbol("x"), value, below(1));
  }
}

TEST_CASE("inlining a chain of lets in one pass gives what single steps give") {
  const pack::Library library = library_of(lets_pack);
  for (const std::string rules : {"inline", "beta", "inline <+ beta", "beta <+ eta <+ peek <+ inline"}) {
    const Strategy<Term> fast = library.strategy("norm(" + rules + ")");
    const Strategy<Term> plain = library.strategy("repeat(topdown(" + rules + "))");
    for (unsigned seed = 0; seed < 200; ++seed) {
      std::mt19937 random(seed);
      const Term input = random_lets(random, 10, 0);
      const auto expected = run(plain, input, {.fuel = 200});
      if (expected) REQUIRE(term::print(*fast(input)) == term::print(*expected));
    }
  }
}

TEST_CASE("a long chain of lets or redexes is inlined in one pass, for one fuel each") {
  constexpr std::uint32_t length = 20'000;
  const term::Symbol name("x");
  Term lets = Term::variable(0);
  Term redexes = lets;
  Term expected = lets;
  for (std::uint32_t i = length; i > 0; --i) {
    const Term value = Term::call("h", {Term::variable(i - 1), Term::variable(0)});
    lets = Term::let(name, value, lets);
    redexes = Term::apply(Term::lambda(name, redexes), {value});
    expected = Term::call("h", {Term::variable(0), expected});
  }
  const Strategy<Term> strategy = library_of(lets_pack).strategy("norm(beta <+ inline)");
  for (const Term& chain : {lets, redexes}) {
    CHECK(((*run(strategy, Term::lambda(name, chain), {.fuel = length}))[0] == expected));
    CHECK(run(strategy, Term::lambda(name, chain), {.fuel = length - 1}).stopped());
  }
}

}  // namespace
}  // namespace hoist::test
