#include <doctest/doctest.h>

#include <random>
#include <thread>

#include "helpers.hpp"
#include "hoist/pack/plan.hpp"

namespace hoist::test {
namespace {

constexpr const char* letters_pack = R"(
rule ab: a => b
rule bc: b => c
rule wrap(n): ?x => w(n, ?x)
strategy letters = ab <+ bc
strategy everywhere(s) = try(s) ; all(everywhere(s))
)";

class SectionLog final : public Observer<Term> {
 public:
  void on_enter(Name strategy, Path /*path*/) override { text.append(strategy.text()).append("{"); }
  void on_leave(Name /*strategy*/, Status /*status*/) override { text += "}"; }
  void on_step(const Step<Term>& step) override { text += step.rule.text(); }

  std::string text;
};

std::string sections_of(const pack::Library& library, std::string_view strategy, std::string_view input) {
  SectionLog log;
  static_cast<void>(run(library.strategy(strategy), term::parse(input), {.observers = {&log}}));
  return log.text;
}

Term random_letters(std::mt19937& random, int depth) {
  if (depth == 0 || random() % 4 == 0)
    return Term::call(std::string(1, static_cast<char>('a' + random() % 4)));
  if (random() % 2 == 0) return Term::call("g", {random_letters(random, depth - 1)});
  return Term::call("f", {random_letters(random, depth - 1), random_letters(random, depth - 1)});
}

}  // namespace

TEST_CASE("the combinators that packs name") {
  const pack::Library library = library_of(letters_pack);
  CHECK_EQ(rewritten(library, "ab ; bc <+ id", "a"), "c");
  CHECK_EQ(rewritten(library, "ab ; fail <+ id", "a"), "a");
  CHECK_EQ(rewritten(library, "ab ; (fail <+ id)", "a"), "b");
  CHECK_EQ(rewritten(library, "one(ab)", "f(c, a, a)"), "f(c, b, a)");
  CHECK_EQ(rewritten(library, "all(ab)", "f(c, a)"), "fails");
  CHECK_EQ(rewritten(library, "some(ab)", "f(a, c, a)"), "f(b, c, b)");
  CHECK_EQ(rewritten(library, "not(ab)", "a"), "fails");
  CHECK_EQ(rewritten(library, "probe(ab)", "a"), "a");
  CHECK_EQ(rewritten(library, "child(1, ab)", "f(a, a)"), "f(a, b)");
  CHECK_EQ(rewritten(library, "ifThenElse(ab, wrap(1), wrap(2))", "c"), "w(2, c)");
  CHECK_EQ(rewritten(library, "repeatN(2, wrap(0))", "c"), "w(0, w(0, c))");
  CHECK_EQ(rewritten(library, "downup(try(letters))", "f(a)"), "f(c)");
  CHECK_EQ(rewritten(library, "contains(ab)", "f(g(a))"), "f(g(a))");
  CHECK_EQ(rewritten(library, "body(function(ab) ; argument(bc))", "fun x => f(a, b)"), "fun x => f(b, c)");
  CHECK_EQ(rewritten(library, "best(size, wrap(1), ab, id)", "a"), "b");
  CHECK_EQ(rewritten(library, "repeat(rules)", "a"), "c");
  CHECK_EQ(rewritten(library, "p.rules", "b"), "c");
  CHECK_EQ(rewritten(library_of("rule ab: a => b\nrule ac: a => c\nrule b2: b => 2\nrule c1: c => 1"),
                     "best(b2 <+ c1, ab, ac, id)", "a"),
           "c");
}

TEST_CASE("a traversal written in a pack as its equation agrees with the built-in one") {
  const pack::Library library = library_of(std::string(letters_pack) + R"(
    rule drop: g(g(?x)) => ?x
    rule same: f(?x, ?x) => g(?x)
    strategy repeat'(s) = try(s ; repeat'(s))
    strategy topdown'(s) = s <+ one(topdown'(s))
    strategy bottomup'(s) = one(bottomup'(s)) <+ s
    strategy alltd'(s) = s ; all(alltd'(s))
    strategy allbu'(s) = all(allbu'(s)) ; s
    strategy stoptd'(s) = s <+ all(stoptd'(s))
    strategy sometd'(s) = s <+ some(sometd'(s))
    strategy somebu'(s) = some(somebu'(s)) <+ s
    strategy tryAll'(s) = all(tryAll'(try(s))) ; try(s)
    strategy norm'(s) = repeat'(topdown'(s))
    strategy innermost'(s) = allbu'(try(s ; innermost'(s)))
  )");
  std::mt19937 random(1);  // NOLINT(cert-msc*): seeded on purpose
  for (const std::string name : {"repeat", "topdown", "bottomup", "alltd", "allbu", "stoptd", "sometd",
                                 "somebu", "tryAll", "norm", "innermost"}) {
    const std::string operand = name.starts_with("all") ? "(try(rules))" : "(rules)";
    for (int trial = 0; trial < 30; ++trial) {
      const std::string input = term::print(random_letters(random, 4));
      CAPTURE(name);
      CAPTURE(input);
      CHECK_EQ(rewritten(library, std::string(name).append("'").append(operand), input),
               rewritten(library, name + operand, input));
    }
  }
}

TEST_CASE("parameters take terms and strategies") {
  const pack::Library library = library_of(std::string(letters_pack) + R"(
    rule call(f): ?x => fun y => f(?x, y)
    strategy twice(n, s) = wrap(n) ; s ; wrap(n * 2 + 1)
    strategy even(s) = s ; all(odd(s))
    strategy odd(s) = all(even(s))
    rule not: not(true) => false
  )");
  CHECK_EQ(rewritten(library, "twice(3, one(ab))", "a"), "w(7, w(3, b))");
  CHECK_EQ(rewritten(library, "wrap(g(x, [1]))", "a"), "w(g(x, [1]), a)");
  CHECK_EQ(rewritten(library, "wrap((x + y) * 2)", "a"), "w((x + y) * 2, a)");
  CHECK_EQ(rewritten(library, "wrap(fun (x : f32) => x)", "a"), "w(fun (x : f32) => x, a)");
  CHECK_EQ(rewritten(library, "call(h)", "a"), "fun y => h(a, y)");
  CHECK(*library.strategy("call(y)")(Term::call("a")) == term::parse("fun z => y(a, z)"));
  CHECK_EQ(rewritten(library, "even(try(ab))", "f(a, g(a))"), "f(a, g(b))");
  CHECK_EQ(rewritten(library, "not ; not(not)", "not(true)"), "false");
}

TEST_CASE("a choice of rules is one rule set, also through names, and the names still show") {
  const pack::Library library = library_of(std::string(letters_pack) + R"(
    rule cd: c => d
    strategy more = (letters <+ cd) <+ ab
    strategy both = norm(more) ; innermost(more)
  )");
  const std::vector<pack::RuleSet> sets = library.rule_sets("both");
  REQUIRE_EQ(sets.size(), 1U);
  CHECK_EQ(sets.front().entries().size(), 3U);
  CHECK_EQ(library.rule_sets("ab <+ bc <+ one(ab) <+ cd <+ letters").size(), 3U);
  CHECK_EQ(sections_of(library, "both", "b"), "both{more{letters{bc}}more{cd}}");
  CHECK_EQ(sections_of(library, "everywhere(ab)", "f(a)"), "everywhere(ab){everywhere(ab){ab}}");
  CHECK_EQ(to_string(library.strategy("norm( more ) ;(ab<+id)")), "norm(more) ; (ab <+ id)");
  CHECK_EQ(to_string(library.strategy("ab <+ id") >> library.strategy("bc")), "(ab <+ id) ; bc");
}

TEST_CASE("innermost of a choice of rules is recognised through names") {
  const pack::Library library = library_of(std::string(letters_pack) + "strategy run = innermost(letters)");
  CHECK_EQ(pack::innermost_rules(*library.plan("run")), library.plan("letters").get());
  for (const char* other : {"letters", "run ; id", "innermost(ab ; bc)", "norm(letters)"})
    CHECK(pack::innermost_rules(*library.plan(other)) == nullptr);
}

TEST_CASE("recursion through a condition moves to the large stack, wherever the thread's own runs out") {
  const pack::Library library = library_of("rule r: a => b where go(a) == b\nstrategy go = r ; id");
  const auto from_deeper = [&](const auto& self, int frames) -> std::string {
    const volatile std::array<char, 200> padding{};
    static_cast<void>(padding);
    if (frames > 0) return self(self, frames - 1) + "";
    return run(library.strategy("go"), term::parse("a"), {.fuel = 5000}).stop().message();
  };
  for (int frames = 0; frames < 16; ++frames) CHECK(contains(from_deeper(from_deeper, frames), "fuel"));
}

TEST_CASE("a condition applies a strategy by calling its name") {
  const pack::Library library = library_of(R"(
    rule ltZero: less(z, s(?_n)) => true
    rule ltNone: less(?_n, z) => false
    rule ltStep: less(s(?n), s(?m)) => less(?n, ?m)
    rule maxRight: max(?n, ?m) => ?m where run(less(?n, ?m)) == true
    rule maxLeft: max(?n, ?m) => ?n where false = run(less(?n, ?m))
    strategy run = innermost(rules)
  )");
  CHECK_EQ(rewritten(library, "run", "max(s(z), max(s(s(z)), z))"), "s(s(z))");
  CHECK_EQ(rewritten(library, "norm(rules)", "max(s(z), z)"), "s(z)");
  const auto rule = library.rules_in("maxRight").front();
  const pack::Function& applied = *rule->function_of(term::parse("run(a)"));
  CHECK(applied.pure);
  CHECK_EQ(applied.innermost_of()->entries().size(), 5U);
  CHECK(contains(rewritten(library_of("rule r: a => b where go(a) == b\nstrategy go = r ; id"), "go", "a"),
                 "fuel"));
}

TEST_CASE("recursion in a pack needs no stack in proportion to depth, and keeps sharing") {
  const pack::Library library = library_of(letters_pack);
  Term deep = Term::call("a");
  Term expected = Term::call("b");
  const term::Symbol f("f");
  for (int level = 0; level < 100'000; ++level) {
    deep = Term::call(f, {deep});
    expected = Term::call(f, {expected});
  }
  CHECK((library.strategy("everywhere(ab)")(deep).value_or(deep) == expected));

  Term shared = Term::call("a");
  for (int level = 0; level < 60; ++level) shared = Term::call(f, {shared, shared});
  CHECK(run(library.strategy("everywhere(ab)"), shared, {.fuel = 1000}).changed());
}

TEST_CASE("long chains of names and choices load and run") {
  std::string text = "rule r0: a0 => done\nstrategy s0 = r0\nstrategy d0 = try(r0)\n";
  for (int index = 1; index <= 1500; ++index) {
    const std::string now = std::to_string(index);
    const std::string before = std::to_string(index - 1);
    text.append("rule r").append(now).append(": a").append(now).append(" => a").append(before);
    text.append("\nstrategy s")
        .append(now)
        .append(" = r")
        .append(now)
        .append(" <+ s")
        .append(before)
        .append("\n");
    if (index < 80)
      text.append("strategy d")
          .append(now)
          .append(" = d")
          .append(before)
          .append(" <+ d")
          .append(before)
          .append("\n");
  }
  const pack::Library library = library_of(text);
  CHECK_EQ(rewritten(library, "s1500", "a0"), "done");
  CHECK_EQ(rewritten(library, "repeat(rules)", "a1500"), "done");
  CHECK_EQ(rewritten(library, "d79", "a0"), "done");
}

TEST_CASE("a chain of strategies may be planned from its far end") {
  constexpr int length = 1200;
  for (const std::string link : {"", "try"}) {
    std::string text = "rule s0: a => b\n";
    for (int index = 1; index <= length; ++index) {
      text.append("strategy s").append(std::to_string(index)).append(" = ").append(link);
      text.append("(s").append(std::to_string(index - 1)).append(")\n");
    }
    const pack::Library library = library_of(text);
    std::size_t most_names = 0;
    for (int index = 1; index <= length; ++index) {
      for (const pack::RuleSet::Entry& entry : library.plan("s" + std::to_string(index))->entries)
        most_names = std::max(most_names, entry.strategies.size());
    }
    CHECK_LE(most_names, 201U);
    CHECK_EQ(rewritten(library, "s1200", "a"), "b");
    CHECK(library.strategy("s1200").properties().pure);
  }
}

TEST_CASE("a recursive call is as pure as what it reaches, whatever was built before it") {
  pack::Registry registry;
  registry.add_rule("impure", [](const Term&) -> std::optional<Term> { return std::nullopt; });
  const pack::Library library = library_of(std::string(letters_pack) + R"(
    strategy both = one(both) ; everywhere(ab) ; everywhere(impure) ; late
    strategy late = one(late) ; everywhere(bc) ; inner
    strategy inner = one(inner) ; ab
  )",
                                           registry);
  const auto is_pure = [&](const char* strategy) { return library.strategy(strategy).properties().pure; };
  CHECK_FALSE(is_pure("both"));
  CHECK_FALSE(is_pure("everywhere(impure)"));
  for (const char* strategy : {"everywhere(ab)", "everywhere(bc)", "late", "inner"}) CHECK(is_pure(strategy));
}

TEST_CASE("a parameter's kind is found through strategies in any order") {
  const pack::Library library = library_of(std::string(letters_pack) + R"(
    strategy third(s, n) = fourth(n, s)
    strategy first(s, n) = second(n, s)
    strategy fourth(n, s) = s ; wrap(n) <+ first(s, n)
    strategy second(n, s) = third(s, n)
  )");
  CHECK_EQ(rewritten(library, "first(ab, 7)", "a"), "w(7, b)");
}

TEST_CASE("the nearest definition wins, and a qualifier picks another") {
  pack::Registry registry;
  registry.add_pack("base", "rule r: a => base\nrule only: a => one\nstrategy viaBase = r");
  registry.add_pack("rival", "rule r: a => rival");
  registry.add_pack("unread", "rule other: this is never parsed");
  const pack::Library all(registry);
  CHECK_EQ(rewritten(all, "only", "a"), "one");
  CHECK_EQ(errors_from([&] { return all.strategy("r"); }), "1:1: 'r' is ambiguous (write base.r or rival.r)");
  CHECK_EQ(sections_of(all, "viaBase", "a"), "viaBase{base.r}");

  const pack::Library mine = library_of("import base\nrule r: a => mine", registry);
  CHECK_EQ(rewritten(mine, "r", "a"), "mine");
  CHECK_EQ(rewritten(mine, "viaBase", "a"), "base");
  CHECK_EQ(rewritten(mine, "rival.r", "a"), "rival");
  CHECK(contains(errors_from([&] { return library_of("", registry).strategy("only"); }),
                 "the built-in pack 'base' has it"));

  const TemporaryDirectory folder;
  pack::Library namesake(registry);
  namesake.load(folder.write("base.hoist", "import base\nrule r: a => file"));
  CHECK_EQ(rewritten(namesake, "base.r", "a"), "file");
  CHECK_EQ(sections_of(namesake, "viaBase", "a"), "viaBase{builtin.base.r}");
  CHECK(*namesake.rule("builtin.base.r")(Term::call("a")) == Term::call("base"));
}

TEST_CASE("a saved library is restored without its files, and a step's name gives its rule") {
  std::vector<pack::SavedPack> saved;
  {
    const TemporaryDirectory folder;
    folder.write("sub dir/my-base.hoist", letters_pack);
    pack::Library library;
    library.load(folder.write("top.hoist", "import \"sub dir/my-base.hoist\"\nrule ab: a => z"));
    CHECK_EQ(sections_of(library, "letters ; wrap(\"x\")", "a"), "letters{`my-base`.ab}wrap(\"x\")");
    saved = library.save();
  }
  pack::Library restored;
  restored.restore(saved);
  CHECK_EQ(term::print(*restored.rule("`my-base`.ab")(Term::call("a"))), "b");
  CHECK_EQ(term::print(*restored.rule("wrap(\"x\")")(Term::call("a"))), "w(\"x\", a)");
  CHECK_EQ(errors_from([&] { return restored.rule("letters"); }), "'letters' is a strategy, not a rule");
}

TEST_CASE("laws hold for the rules of their own file") {
  pack::Library library = library_of("operator +, *: assoc, comm\nrule zero: ?x + 0 => ?x");
  library.load_text("q", "import p\nrule one: ?x * 1 => ?x");
  CHECK_EQ(rewritten(library, "zero", "0 + a"), "a");
  CHECK_EQ(rewritten(library, "one", "1 * a"), "fails");
}

TEST_CASE("a pack reads the same however it was saved") {
  const std::string clean = "## The pack.\n\n## One\n## rule.\nrule r: f(?x)\n  => ?x\ntest r: f(a) => a\n";
  const std::string messy =
      "\xEF\xBB\xBF## The pack.\r\n\r\n##\tOne \r\n## rule.\r\nrule\tr:\tf(?x)\r\n\t=> ?x\r\ntest r: f(a) => "
      "a";
  for (const std::string& text : {clean, messy}) {
    pack::Library library;
    const pack::Pack& loaded = library.load_text("p", text);
    CHECK_EQ(loaded.comment, "The pack.");
    CHECK_EQ(loaded.definitions.at(0).comment, "One\nrule.");
    CHECK_EQ(loaded.tests.size(), 1U);
    CHECK_EQ(rewritten(library, "r", "f(b)"), "b");
  }
}

TEST_CASE("packs use rules, strategies and conditions from C++") {
  using pack::ParameterKind;
  pack::Registry registry;
  registry.add_predicate("isBig", [](const Term&) { return false; });
  registry.add_predicate("isBig", [](const Term& term) { return term.size() > 1; });
  registry.add_rule("count",
                    [](const Term& term) -> std::optional<Term> { return Term::integer(term.size()); });
  registry.add_strategy("along", {{ParameterKind::strategy, ParameterKind::integer}, true},
                        [](const pack::Arguments& arguments) {
                          Strategy<Term> path = arguments.strategy(0) >> arguments.parse("try(mark)");
                          for (std::size_t index = arguments.size() - 1; index > 0; --index) {
                            if (arguments.integer(index) < 0)
                              arguments.reject(index, "no child has this number");
                            path = child(arguments.integer(index), path);
                          }
                          return path;
                        });
  const pack::Library library = library_of(R"(
    native strategy along(s, path...)
    rule mark: ?x => big(?x) where isBig(?x)
    strategy down = along(down, 0) <+ count
  )",
                                           registry);
  CHECK_EQ(rewritten(library, "along(id, 1, 0)", "f(a, g(h(b)))"), "f(a, g(big(h(b))))");
  CHECK_EQ(sections_of(library, "along(count, 0)", "f(g(a))"), "along(count, 0){count}");
  CHECK_EQ(rewritten(library, "down", "f(g(a))"), "f(big(g(1)))");
  CHECK_EQ(errors_from([&] { return library.strategy("along(id)"); }),
           "1:1: 'along' takes at least 2 arguments, but has 1");
  CHECK_EQ(errors_from([&] { return library.strategy("along(id, -1)"); }),
           "1:1: argument 2 of along(id, -1): no child has this number");
  CHECK_FALSE(library.strategy("down").properties().pure);
}

TEST_CASE("a strategy outlives its library, and threads share it") {
  const Strategy<Term> strategy = library_of(letters_pack).strategy("everywhere(repeat(letters))");
  std::vector<std::string> results(4);
  std::vector<std::thread> threads;
  threads.reserve(results.size());
  for (std::string& result : results) {
    threads.emplace_back(
        [&strategy, &result] { result = term::print(*strategy(term::parse("f(a, g(b))"))); });
  }
  for (std::thread& thread : threads) thread.join();
  for (const std::string& result : results) CHECK_EQ(result, "f(c, g(c))");
}

}  // namespace hoist::test
