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
