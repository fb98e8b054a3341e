#include "hoist/verify/sound.hpp"

#include <doctest/doctest.h>

#include <string>

#include "hoist/pack/library.hpp"
#include "hoist/term/printer.hpp"

namespace sound_test {
namespace {

using hoist::Term;
using hoist::pack::RuleVerdict;

/// Of the pack's last rule. The library is kept, since the verdict points into it.
struct Checked {
  explicit Checked(const std::string& text, hoist::pack::Registry registry = {}, std::size_t trials = 40)
      : library(std::move(registry)) {
    verdict = check_soundness(library, library.load_text("planted", text), {.trials = trials}).back();
  }

  [[nodiscard]] std::string status() const { return verdict.status_name(); }
  [[nodiscard]] std::string before() const { return hoist::term::print(verdict.before); }

  hoist::pack::Library library;
  RuleVerdict verdict;
};

void expect(const std::string& status, std::initializer_list<std::string> packs) {
  for (const std::string& text : packs) {
    const Checked checked(text, {}, status == "refuted" ? hoist::pack::SoundOptions().trials : 40);
    CAPTURE(text);
    CAPTURE(checked.verdict.message());
    CHECK(checked.status() == status);
  }
}

}  // namespace

TEST_CASE("sound: planted wrong rules are refuted") {
  expect(
      "refuted",
      {
          "rule r: transpose(matmul(?a, ?b)) => matmul(transpose(?a), transpose(?b))",
          "rule r: matmul(?a, ?b) => matmul(?b, ?a) for reals",
          "rule r: inverse(matmul(?a, ?b)) => matmul(inverse(?a), inverse(?b)) for reals",
          "rule r: inverse(matmul(?a, ?b)) => matmul(inverse(?b), inverse(?a)) for reals",  // only if square
          "rule r: ?x / ?x => 1",
          "rule r: ?x * 0 => 0",
          "rule r: ?x - ?x => 0",
          "rule r: ?x + 0.0 => ?x",
          "rule r: (?x + ?y) + ?z => ?x + (?y + ?z)",
          "rule r: not(?x < ?y) => ?y <= ?x",
          "rule r: sqrt(?x * ?x) => ?x for reals",
          "rule r: log(?x * ?y) => log(?x) + log(?y) for reals",
          "rule r: (?x + ?y) / ?z => ?x / ?z + ?y / ?z for integers",
          "rule r: ?x * ?c < ?y * ?c => ?x < ?y where isInt(?c), ?c != 0 for integers",
          "rule r: ?x < 1000 => ?x < 1001 for integers",
          "rule r: ?x + ?y => ?x where isSymbol(?y)",
          "rule r: not(and(?p, ?q)) => and(not(?p), not(?q))",
          "rule r: map(?g, map(?f, ?xs)) => map(fun x => ?f(?g(x)), ?xs)",
          "rule r: reduce(?op, ?z, ?xs) => reduce(fun a b => ?op(b, a), ?z, ?xs)",
          "rule r: split(?n, join(?xs)) => ?xs",
          "rule r(n): map(?f, ?xs) => join(map(fun c => map(?f, c), split(n, ?xs)))",
          "rule r: reduce(add, ?z, join(?m)) => reduce(add, ?z, map(fun c => reduce(add, ?z, c), ?m)) for "
          "integers",
          "rule r: fun a b => ?e[a, b] => fun a b => ?e[b, a]",
          "rule r: [?xs..., ?x] => [?x, ?xs...]",
          "operator sub: comm\nrule r: ?x - 0 => ?x",
          "operator add: assoc comm\nrule r: ?x + ?x => 2 * ?x",
          "meaning twice(?x) = ?x + ?x\nrule r: twice(?x) => ?x * ?x",
      });
}

TEST_CASE("sound: right rules pass") {
  expect("passed", {
                       "rule r: transpose(matmul(?a, ?b)) => matmul(transpose(?b), transpose(?a))",
                       "rule r: matmul(inverse(?b), inverse(?a)) => inverse(matmul(?a, ?b)) for reals",
                       "rule r: ?x + 0 => ?x",
                       "rule r: ?x * 2.0 => ?x + ?x for floats",
                       "rule r: ?x * 0 => 0 for integers",
                       "assume reals\nrule r: (?x + ?y) * ?z => ?x * ?z + ?y * ?z",
                       "rule r: exp(?x) * exp(?y) => exp(?x + ?y) for reals",
                       "rule r: get(?i, build(?n, ?f)) => ?f(?i)",
                       "rule r: slide(?k, ?s, map(?f, ?x)) => map(fun w => map(?f, w), slide(?k, ?s, ?x))",
                       "rule r: length([?xs..., ?x]) => length([?x, ?xs...])",
                       "assume integers\noperator add: assoc comm unit(0)\nrule r: ?x + neg(?x) => 0",
                       "meaning down(?n) = if(?n < 1, 0, down(?n - 1))\nrule r: down(?n) => 0 for integers",
                       "rule r: ?op(?x, ?x) => ?x where isMember(?op, [and, or, min])",
                       "rule r: ?op(?x, ?x) => ?x where ?op == or\nsample ?op: [or]",
                       "rule r: ?a * ?x => ?x + ?x where 1 + 1 = ?a\ntest r: (1 + 1) * y => y + y",
                   });
}

TEST_CASE("sound: a rule that holds in conditions but not in programs is refuted") {
  const std::string numbers = " where isNumber(?a), isNumber(?b), ?c = eval";
  expect("refuted", {
                        "rule r: pow(?a, ?b) => ?c" + numbers + "(pow(?a, ?b))",
                        "rule r: min(?a, ?b) => ?c" + numbers + "(min(?a, ?b))",
                        "rule r: floor(?x) => ?x for integers",
                        "rule r: pow(?x, -1) => 1 / ?x for integers",
                        "rule r: ?x % 1 => 0",
                    });
  expect("passed", {
                       "rule r: pow(?a, ?b) => ?c" + numbers + "(pow(1.0 * ?a, ?b))",
                       "rule r: max(?x, ?y) => max(?y, ?x)",
                       "rule r: pow(?x, 0) => 1 for reals",
                       "meaning shl(?x, ?k) = ?x * pow(2, ?k)\nrule r: ?x * 8 => shl(?x, 3) for integers",
                   });
  CHECK(Checked("rule r: floor(?x) => ?x for integers").verdict.fix.find("is a float") != std::string::npos);
}

TEST_CASE("sound: the counterexample is shrunk, and the fix names the domain") {
  const Checked quotient("rule divSelf: ?x / ?x => 1");
  CHECK(quotient.before() == "0.0 / 0.0");
  CHECK(quotient.verdict.value_before == "nan");
  CHECK(quotient.verdict.value_after == "1");
  CHECK(quotient.verdict.diagnostic().render().starts_with("planted"));
  CHECK(quotient.verdict.fix.find("`for reals`") != std::string::npos);
  const Checked product("rule r: transpose(matmul(?a, ?b)) => matmul(transpose(?a), transpose(?b))");
  CHECK(product.verdict.before.size() <= 16);
  CHECK(product.verdict.fix.empty());
}

TEST_CASE("sound: what cannot be tested is not passed") {
  const Checked quoted("meaning quote(?e) = syntax\nrule r: quote(?x + 0) => quote(?x)");
  CHECK(quoted.status() == "untested");
  CHECK(quoted.verdict.diagnostic().severity == hoist::support::Severity::note);
  CHECK(Checked("rule r: frob(?x) => ?x\ntest r: frob(a) => a").verdict.reason == "`frob` has no meaning");
  expect("untested", {
                         "rule r: a => b",
                         "rule r: ?x + ?y => ?x where isString(?y)",
                         "rule r: get(-1, ?xs) => ?xs",
                         "meaning loop(?x) = loop(loop(?x))\nrule r: loop(?x) => ?x",
                         "rule r: (fun x => x(x))(fun x => x(x)) + ?y => ?y",
                         "sample ?x: [?x + ?x]\nrule r: neg(?x) => ?x",
                     });
}

TEST_CASE("sound: a symbol that is used with other arguments than its meaning takes is untested") {
  CHECK(Checked("rule r: broadcast(?x, ?n) + broadcast(?y, ?n) => broadcast(?x + ?y, ?n)").verdict.reason ==
        "`broadcast` has no meaning with 2 arguments");
  CHECK(Checked("rule r: add{bits: 8}(200, 100) => 44").verdict.reason ==
        "`add` has no meaning with attributes");
  expect("untested", {
                         "rule r: ?x + 0 => id(?x, 0)",
                         "rule r: max(?x) => ?x",
                         "rule r: pair(?x) => ?x",
                         "rule r: matmul(?a, inverse(?a)) => identity for reals",
                         "meaning twice(?x) = 2 * ?x\nrule r: ?x * 2 => twice(?x, ?x)",
                     });
  expect("passed", {"meaning broadcast(?x, ?) = ?x\nrule r: broadcast(?x, ?n) => broadcast(?x, 1)"});
  expect("refuted", {"rule r: map(neg) => map(abs)"});
}

TEST_CASE("sound: meanings are exact beyond 64 bits, and a pass says what it left out") {
  for (const std::string sum : {"floorMod(?x + ?y, pow(2, ?w))", "$(wrap(?w, ?x + ?y))"}) {
    const std::string pack = "assume integers\nmeaning iadd(?w, ?x, ?y) = " + sum +
                             "\nsample ?w: [32, 64]\nrule r: iadd(?w, ?x, ?y) => ";
    expect("refuted", {pack + "iadd(32, ?x, ?y)"});
    expect("passed", {pack + "iadd(?w, ?y, ?x)"});
  }
  const Checked skipped(
      "sample ?w: [3, 64]\nrule r: pow(2, ?w) + ?x => floorDiv(?x, 1)+ pow(2, ?w) for integers", {}, 100);
  CHECK(skipped.verdict.reason == "every instance with ?w = 64 was left out: an integer overflows");
  const Checked partly("rule r: ?x * 4611686018427387904 => 4611686018427387904 * ?x for integers");
  CHECK(partly.status() == "passed");
  CHECK(partly.verdict.message().find("left out: an integer overflows") != std::string::npos);
}

TEST_CASE("sound: every form of pattern is drawn") {
  const std::string bits = "meaning plus{bits: ?w}(?x, ?y) = $(wrap(?w, ?x + ?y))\nsample ?w: [8, 64]\n";
  const std::string byte = "sample ?x: 0..255\nrule r: ";
  expect("passed", {
                       "rule r: ? * 0 => 0 for integers",
                       "rule r: ?a:int + ?b:int => $(?a + ?b)",
                       "rule r: abs(?m @ abs(?)) => ?m",
                       "rule r: (min(?x, ?x) | max(?x, ?x)) => ?x",
                       "rule r: length([?..., ?]) > 0 => true",
                       "rule r: ?x + 18446744073709551616 - 18446744073709551616 => ?x for integers",
                       "function twice(?n:int) = $(2 * ?n)\nrule r: ?a + ?a => $(twice(?a))",
                       "rule r: ?x / ?c:int * 0 => 0 where !(0 = ?c) for integers",
                       bits + "rule r: plus{bits: ?w}(?a:int, ?b:int) => $(wrap(?w, ?a + ?b))",
                       byte + "?x % 256 => ?x",
                   });
  expect("refuted", {
                        "rule r: ? - ? => 0 for integers",
                        "rule r: ?a:int / ?b:int => $(floor(?a / ?b))",
                        "rule r: (abs(?x) | neg(?x)) => abs(?x)",
                        "rule r: ?x - ?y => ?x where ?a * 1 = ?y, ?a != 0 for integers",
                        "rule r: ?x < 18446744073709551616 => true for integers",
                        bits + "rule r: plus{bits: ?w}(?a:int, ?b:int) => $(wrap(8, ?a + ?b))",
                    });
  CHECK(Checked("sample ?x: 200..255\nrule r: ?x % 255 => ?x").before() == "mod(255, 255)");
}

TEST_CASE("sound: each clause of an analysis is held to its claim") {
  const auto verdicts_with = [](const std::string& more) {
    hoist::pack::Library library;
    const auto& pack =
        library.load_text("p", "assume integers\nanalysis low(?c:int) = ?c\nanalysis low(abs(?)) = 0\n" +
                                   more + "\nclaim low(?t): low(?t) <= ?t");
    std::string text;
    for (const RuleVerdict& verdict : check_soundness(library, pack, {.trials = 150})) {
      if (verdict.status != RuleVerdict::Status::passed)
        text += verdict.rule->name + " " + verdict.status_name() + ";";
    }
    return text;
  };
  const std::string sum = "analysis low(?a + ?b) = $(low(?a) + low(?b))\n";
  CHECK(verdicts_with(sum + "merge low(?p, ?q) = $(max(?p, ?q))\nrule r: ?x < 0 => false where low(?x) >= 0")
            .empty());
  CHECK(verdicts_with("analysis low(?a - ?b) = $(low(?a) - low(?b))\n" + sum) == "low#3 refuted;");
  CHECK(verdicts_with("merge low(?p, ?q) = $(?p + ?q)") == "merge low#1 refuted;");
  CHECK(verdicts_with("rule r: ?x == 0 => true where low(?x) == 0") == "r refuted;");
}

TEST_CASE("sound: a value that nests without bound is beyond the check") {
  for (const std::string wrapped : {"[b]", "pair(b, 0)", "fun y => b", "pair(b)"}) {
    const Checked checked("meaning nest(?x) = ifold(fun a i => ifold(fun b j => " + wrapped +
                              ", a, 2000), ?x, 150)\nrule r: fst(pair(?x, nest(1))) => ?x",
                          {}, 1);
    CHECK(checked.verdict.reason == "too few instances had a value: a value nests too deeply");
  }
}

TEST_CASE("sound: a test whose strategy cannot be built does not hide the others") {
  CHECK(Checked("rule r: ?a * ?x => ?x + ?x where 1 + 1 = ?a\ntest child(-1, r): a => a\n"
                "test r: (1 + 1) * y => y + y")
            .status() == "passed");
}

TEST_CASE("sound: samples are found in packs that are imported along many paths") {
  hoist::pack::Library library;
  library.load_text("p0", "sample ?op: [or]");
  std::string imports = "import p0\n";
  for (int index = 1; index < 50; ++index) {
    const std::string name = "p" + std::to_string(index);
    library.load_text(name, imports);
    imports.append("import ").append(name).append("\n");
  }
  const auto& top = library.load_text("top", imports + "rule r: ?op(?x, ?x) => ?x where ?op == or");
  CHECK(check_soundness(library, top, {.trials = 10}).at(0).status == RuleVerdict::Status::passed);
}

TEST_CASE("sound: a cancelled check passes nothing") {
  hoist::pack::Library library;
  const std::atomic<bool> cancel = true;
  const auto verdicts =
      check_soundness(library, library.load_text("p", "rule r: ?x + 0 => ?x"), {.cancel = &cancel});
  CHECK(verdicts.at(0).status == RuleVerdict::Status::untested);
}

TEST_CASE("sound: a native rule is checked on the steps of its tests") {
  hoist::pack::Registry registry;
  registry.add_rule("swap", [](const Term& term) -> std::optional<Term> {
    if (term.arity() != 2) return std::nullopt;
    return Term::call(term.symbol(), {term[1], term[0]});
  });
  CHECK(Checked("native rule swap\ntest swap: a + b => b + a", registry).status() == "passed");
  CHECK(Checked("native rule swap\ntest one(swap): f(a - b) => f(b - a)", registry).status() == "refuted");
  CHECK(Checked("native rule swap\ntest body(swap): fun (v : [N]f32) => N - sum(v) => fun (v : [N]f32) => "
                "sum(v) - N",
                registry)
            .status() == "refuted");
  CHECK(Checked("native rule swap", registry).verdict.reason == "no test fires it");
}

}  // namespace sound_test
