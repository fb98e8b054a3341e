#include <doctest/doctest.h>

#include <filesystem>
#include <thread>

#include "hoist/pack/library.hpp"
#include "hoist/support/diagnostic.hpp"
#include "rules.hpp"

namespace {

using hoist::StopReason;
using hoist::Term;

const std::vector<hoist::test::RuleText> machine_rules{
    {"ping", "pong"},
    {"pong", "ping"},
    {"swap(?x, ?y)", "swap(?y, ?x)"},
    {"grow(?x)", "grow(s(?x))"},
    {"nest(?x)", "s(nest(?x))"},
    {"twice(z)", "z"},
    {"twice(s(?x))", "s(s(twice(?x)))"},
    {"power(z)", "s(z)"},
    {"power(s(?x))", "twice(power(?x))"},
    {"same(?x, ?x)", "yes"},
    {"tower(z, ?t)", "?t"},
    {"tower(s(?n), ?t)", "tower(?n, pair(?t, ?t))"},
    {"?x + 0", "?x"},
};

Term peano(int number) {
  const hoist::term::Symbol successor("s");
  Term term = Term::call("z");
  for (int i = 0; i < number; ++i) term = Term::call(successor, {term});
  return term;
}

template <class Check>
void in_both_modes(const std::vector<hoist::test::RuleText>& rules, const Check& check) {
  for (const bool native : {false, true}) {
    CAPTURE(native);
    check(hoist::test::make_rule_set(rules,
                                     native ? hoist::test::native_options() : hoist::pack::RuleSet::Options())
              .innermost());
  }
}

template <class Check>
void in_both_modes(const Check& check) {
  in_both_modes(machine_rules, check);
}

void check_stop(const hoist::RewriteResult<Term>& result, StopReason reason,
                const std::vector<std::string>& rules) {
  REQUIRE(result.stopped());
  CHECK(to_string(result.stop().reason) == to_string(reason));
  CHECK_MESSAGE(result.stop().rules == rules, result.stop().message());
}

}  // namespace

TEST_CASE("the machine nests a million calls, and collects garbage meanwhile") {
  const Term expected = Term::call("kept", {peano(3), peano(1 << 20), Term::call("yes")});
  in_both_modes([&](const hoist::Strategy<Term>& normalise) {
    const Term power = Term::call("power", {peano(20)});
    const Term again = Term::call("twice", {Term::call("power", {peano(19)})});
    CHECK(
        (normalise(Term::call("kept", {peano(3), power, Term::call("same", {power, again})})).value_or({}) ==
         expected));
  });
}

TEST_CASE("the machine keeps sharing, and compares shared terms in linear time") {
  in_both_modes([](const hoist::Strategy<Term>& normalise) {
    Term input = hoist::term::parse("x + 0");
    for (int level = 0; level < 60; ++level) input = Term::call("pair", {input, input});
    const Term result = normalise(input).value_or({});
    CHECK(result[0].identity() == result[1].identity());
    const Term tower = Term::call("tower", {peano(60), Term::call("x")});
    CHECK(normalise(Term::call("same", {input, tower})).value_or({}) == Term::call("yes"));
  });
}

TEST_CASE("the machine keeps bound names and types, and compares binders without their names") {
  in_both_modes([](const hoist::Strategy<Term>& normalise) {
    const Term input =
        hoist::term::parse("[fun (a : f32) b => let c = a + 0 in c, same(fun p => p, fun q => q)]");
    CHECK(hoist::term::print(normalise(input).value_or({})) == "[fun (a : f32) b => let c = a in c, yes]");
  });
}

TEST_CASE("the machine stops at a cycle or a limit, and names the rules") {
  in_both_modes([](const hoist::Strategy<Term>& normalise) {
    using hoist::term::parse;
    check_stop(normalise(parse("f(ping)")), StopReason::cycle, {"r0", "r1"});
    check_stop(normalise(parse("swap(s(a), s(b))")), StopReason::cycle, {"r2"});
    check_stop(hoist::run(normalise, parse("grow(z)"), {.fuel = 100'000}), StopReason::fuel, {"r3"});
    check_stop(hoist::run(normalise, parse("nest(z)"), {.fuel = 100'000}), StopReason::fuel, {"r4"});
    check_stop(hoist::run(normalise, parse("x + 0 + 0 + 0"), {.fuel = 2}), StopReason::fuel, {"r12"});
    CHECK(hoist::run(normalise, parse("x + 0 + 0 + 0"), {.fuel = 3}).value_or({}) == parse("x"));
    const auto soon = std::chrono::steady_clock::now() + std::chrono::milliseconds(20);
    const auto late = hoist::run(normalise, Term::call("grow", {peano(0)}), {.deadline = soon});
    REQUIRE(late.stopped());
    CHECK(late.stop().reason == StopReason::deadline);
  });
}

TEST_CASE("the machine finds a cycle of any length, whatever calls it makes on the way") {
  const std::vector<hoist::test::RuleText> rules{
      {"down(s(?n), ?top)", "down(?n, ?top)"},
      {"down(z, ?top)", "down(?top, ?top)"},
      {"outer(?n)", "outer(copy(?n))"},
      {"copy(s(?n))", "s(copy(?n))"},
      {"copy(z)", "z"},
      {"copy(c(?x, ?rest))", "c(?x, copy(?rest))"},
      {"walk(c(?x, ?rest), ?all)", "walk(?rest, ?all)"},
      {"walk(z, ?all)", "walk(?all, ?all)"},
      {"under(c(?x, ?rest), ?all)", "c(?x, under(?rest, ?all))"},
      {"under(z, ?all)", "under(end(?all), ?all)"},
      {"under(end(c(?x, ?rest)), ?all)", "under(end(?rest), ?all)"},
      {"under(end(z), ?all)", "under(end(?all), ?all)"},
  };
  Term list = peano(0);
  for (int i = 0; i < 600; ++i) list = Term::call("c", {peano(1), list});
  in_both_modes(rules, [&](const hoist::Strategy<Term>& normalise) {
    const auto run = [&](const Term& term) { return hoist::run(normalise, term, {.fuel = 20'000'000}); };
    check_stop(run(Term::call("down", {peano(0), peano(1000)})), StopReason::cycle, {"r0", "r1"});
    check_stop(run(Term::call("outer", {peano(300)})), StopReason::cycle, {"r2", "r3"});
    check_stop(run(Term::call("outer", {list})), StopReason::cycle, {"r2", "r5"});
    check_stop(run(Term::call("walk", {list, list})), StopReason::cycle, {"r6", "r7"});
    check_stop(run(Term::call("under", {list, list})), StopReason::cycle, {"r10", "r11"});
  });
}

TEST_CASE("a call that is made again after it has returned is no cycle") {
  const std::vector<hoist::test::RuleText> rules{
      {"wait(c(?n))", "wait(?n)"},
      {"wait(z)", "z"},
      {"often(s(?n), z)", "often(?n, wait(c(c(z))))"},
      {"often(z, z)", "done"},
      {"twice(s(?n), z)", "twice(?n, both)"},
      {"both", "wait(first(wait(c(c(z)))))"},
      {"first(z)", "first(wait(c(c(c(z)))), z)"},
      {"first(z, z)", "wait(c(z))"},
  };
  constexpr int times = 60'000;
  std::vector<Term> waits;
  for (int i = 0; i < times; ++i) waits.push_back(hoist::term::parse("wait(c(c(z)))"));
  in_both_modes(rules, [&](const hoist::Strategy<Term>& normalise) {
    CHECK(normalise(Term::call("often", {peano(times), peano(0)})).value_or({}) == Term::call("done"));
    CHECK(normalise(Term::call("twice", {peano(times), peano(0)})).value_or({}) ==
          hoist::term::parse("twice(z, z)"));
    CHECK((normalise(Term::list(waits)).value_or({}) == Term::list(std::vector<Term>(times, peano(0)))));
  });
}

TEST_CASE("a stop in recursion through conditions alone names the rules") {
  hoist::pack::Library library;
  library.load_text("own", R"(
rule even: f(?x) => ?y where ?y = go(g(?x))
rule odd: g(?x) => ?y where ?y = go(f(?x))
strategy go = norm(even <+ odd)
)");
  check_stop(hoist::run(library.strategy("go"), hoist::term::parse("f(a)"), {.fuel = 100}), StopReason::fuel,
             {"even", "odd"});
}

TEST_CASE("a set with no rules passes a stop on") {
  const hoist::Strategy<Term> none = hoist::test::make_rule_set({}).once();
  const auto halt = hoist::rule<Term>("halt", [&](const Term& term, hoist::Context& context) {
    context.stop(StopReason::error);
    CHECK(none.apply(term, context).stopped());
    return std::optional<Term>();
  });
  CHECK(halt(Term::call("a")).stopped());
}

TEST_CASE("innermost calls a function that replaces ==") {
  hoist::pack::Registry registry;
  registry.add_function(
      {.name = hoist::term::Symbol("eq"), .min_arity = 2, .max_arity = 2, .call = [](std::span<const Term>) {
         return hoist::pack::truth(true);
       }});
  hoist::pack::Library library(registry);
  library.load_text("own", "rule r: f(?x, ?y) => yes where ?x == ?y");
  CHECK(library.strategy("innermost(r)")(hoist::term::parse("f(a, b)")).value_or({}) == Term::call("yes"));
}

TEST_CASE("threads share one rule set") {
  const hoist::Strategy<Term> normalise = hoist::test::make_rule_set(machine_rules).innermost();
  std::array<std::uint32_t, 2> sizes{};
  const auto work = [&](std::uint32_t& size) { size = normalise(Term::call("power", {peano(16)}))->size(); };
  std::thread first(work, std::ref(sizes[0]));
  std::thread second(work, std::ref(sizes[1]));
  first.join();
  second.join();
  CHECK(sizes == std::array<std::uint32_t, 2>{65537, 65537});
}

TEST_CASE("native rules are cached by content, and a damaged entry is built again") {
  const hoist::test::TemporaryDirectory cache;
  const auto run_natively = [&] {
    const auto rules = hoist::test::make_rule_set(
        {{"a", "b"}}, {hoist::pack::compile_natively({.cache_directory = cache.path()})});
    return rules.innermost()(Term::call("a")).value_or({});
  };
  CHECK(run_natively() == Term::call("b"));
  const std::filesystem::path entry = *std::filesystem::directory_iterator(cache.path());
  const auto written = std::filesystem::last_write_time(entry);
  CHECK(run_natively() == Term::call("b"));
  CHECK((std::filesystem::last_write_time(entry) == written));
  hoist::support::write_file_whole(entry.string(), "cut short");
  CHECK(run_natively() == Term::call("b"));
  CHECK(std::filesystem::file_size(entry) > 1000);
}

TEST_CASE("without a compiler, native rules say so") {
  const hoist::test::TemporaryDirectory cache;
  const auto rules = hoist::test::make_rule_set(
      {{"a", "b"}}, {hoist::pack::compile_natively({"no-such-c++", cache.path()})});
  CHECK_THROWS_WITH_AS(static_cast<void>(rules.innermost()(Term::call("a"))),
                       doctest::Contains("need a C++ compiler, and 'no-such-c++' was not found"),
                       hoist::support::InputError);
}
