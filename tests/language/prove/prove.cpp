#include "hoist/prove/prove.hpp"

#include <doctest/doctest.h>

#include <filesystem>
#include <string>

#include "harness/harness.hpp"
#include "hoist/match/detail/exact.hpp"
#include "hoist/pack/library.hpp"
#include "hoist/term/parser.hpp"
#include "hoist/term/printer.hpp"

namespace prove_test {
namespace {

using hoist::Term;
using hoist::pack::Proof;
using hoist::term::print;
using hoist::test::contains;

/// With no random trials, so that every verdict is the solver's.
struct Proved {
  explicit Proved(const std::string& text, hoist::pack::ProveOptions options = {.sampling = {.trials = 0}})
      : proofs(prove(library, library.load_text("planted", text), options)) {}

  [[nodiscard]] const Proof& last() const { return proofs.back(); }

  /// Those that are not proved.
  [[nodiscard]] std::string others() const {
    std::string text;
    for (const Proof& proof : proofs) {
      if (proof.status != Proof::Status::proved)
        text += proof.statement.rule->name + " " + proof.status_name() + ";";
    }
    return text;
  }

  hoist::pack::Library library;
  std::vector<Proof> proofs;
};

void expect(const std::string& status, std::initializer_list<std::string> packs) {
  for (const std::string& text : packs) {
    const Proved proved(text, {.sampling = {.trials = 0}, .suggests = false});
    CAPTURE(text);
    CAPTURE(proved.last().reason);
    CHECK(proved.last().status_name() == status);
  }
}

const std::string bits = R"(assume integers
  function bits(?w, ?x) = ?x where 0 <= ?x, ?x < $(shiftLeft(1, ?w))
  meaning iadd(?w, ?x, ?y) = $(wrap(?w, bits(?w, ?x) + bits(?w, ?y)))
  meaning imul(?w, ?x, ?y) = $(wrap(?w, bits(?w, ?x) * bits(?w, ?y)))
  meaning shl(?w, ?x, ?n) = $(wrap(?w, shiftLeft(bits(?w, ?x), bits(?w, ?n))))
  sample ?w: [8, 16]
  )";

}  // namespace

TEST_CASE("prove: right rules are proved in each theory") {
  expect("proved", {
                       "rule r: ?x + 0 => ?x",
                       "rule r: ?x == ?y => ?x - ?y == 0 for integers",
                       "rule r: !(?p && ?q) => !?p || !?q",
                       "rule r: select(?c, ?x, false) => ?c && ?x",
                       "rule r: ?x - ?y => ?x + neg(?y) for floats",
                       "rule r: max(?x, ?y) => max(?y, ?x)",
                       "rule r: (?x + ?y) / ?z => ?x / ?z + ?y / ?z for reals",
                       "rule r: sqrt(?x * ?x) => abs(?x) for reals",
                       "rule r: floorDiv(?x * ?a:int + ?y, ?b:int) => ?x * $(?a / ?b) + floorDiv(?y, ?b) "
                       "where divides(?b, ?a)",
                       "rule r: ?x / ?a:int / ?b:int => ?x / $(?a * ?b) where ?a > 0, ?b > 0 for integers",
                       "rule r(n): ?x * n - ?x * n => 0 for integers",
                       "rule r: ?op(?x, ?x) => ?x where isMember(?op, [min, max]) for integers",
                       "rule r: (abs(?m @ abs(?)) | max(?m, ?m)) => ?m for integers",
                       "sample ?x: 0..255\nrule r: ?x % 256 => ?x",
                       "meaning plus{bits: ?w}(?x, ?y) = $(wrap(?w, ?x + ?y))\nsample ?w: [8, 64]\n"
                       "rule r: plus{bits: ?w}(?a:int, ?b:int) => $(wrap(?w, ?a + ?b))",
                       bits + "rule r: iadd(?, ?x, 0) => ?x",
                       bits + "rule r: imul(?w, ?x, ?c:int) => shl(?w, ?x, $(log2(?c)))",
                   });
  CHECK(Proved(bits + "rule r: iadd(?w, ?x, ?x) => shl(?w, ?x, 1)").last().reason == "for ?w in [8, 16]");
}

TEST_CASE("prove: a rule that is wrong on one value is refuted, by evaluation") {
  const Proved rare("rule r: ?x * 7 == 8641969 => false for integers");
  CHECK(print(rare.last().tested->before) == "eq(1234567 * 7, 8641969)");
  CHECK(rare.last().tested->value_before == "true");
  expect("refuted",
         {
             "rule r: ?x + 0.0 => ?x",
             "rule r: ?x - ?x => 0",
             "rule r: !(?x < ?y) => ?y <= ?x",
             "rule r: sqrt(?x * ?x) => ?x for reals",
             "rule r: ?x => ?x * ?x / ?x for integers",
             "rule r: ?a + ?b => $(?a + ?b) for integers",  // `1 / 2 + 1 / 2` is 0
             "rule r: (abs(?x) | neg(?x)) => abs(?x) for integers",
             "rule r: floorMod(?i, 2) < ?x => !(?x <= floorMod(?i, 2))",  // an integer beside a NaN
             "sample ?x: 0..256\nrule r: ?x % 256 => ?x",
             bits + "rule r: iadd(?w, ?x, ?y) => iadd(8, ?x, ?y)",
             bits + "rule r: iadd(?w, ?x, 1) > ?x => true",
         });
}

TEST_CASE("prove: what is not decided is unknown, and is tested") {
  const Proved arrays("rule r: map(?g, map(?f, ?xs)) => map(fun x => ?g(?f(x)), ?xs)",
                      {.sampling = {.trials = 20}});
  CHECK(arrays.last().status == Proof::Status::unknown);
  CHECK(contains(arrays.last().reason, "no translation"));
  CHECK(arrays.last().tested->status == hoist::pack::RuleVerdict::Status::passed);
  CHECK(Proved("rule r: join(?xs) => ?xs", {}).last().status == Proof::Status::refuted);
  expect("unknown", {"rule r: frob(?x) => ?x", "rule r: exp(?x) * exp(?y) => exp(?x + ?y) for reals",
                     "meaning down(?n) = if(?n < 1, 0, down(?n - 1))\nrule r: down(?n) => 0 for integers"});
  const Proved slow(
      "rule r: ?x * ?x * ?x + ?y * ?y * ?y == ?z * ?z * ?z && ?x * ?y * ?z != 0 => false for integers",
      {.seconds = 0.2, .sampling = {.trials = 0}});
  CHECK(slow.last().status == Proof::Status::unknown);
  const std::atomic<bool> cancel = true;
  CHECK(Proved("rule r: ?x + 0 => ?x", {.sampling = {.cancel = &cancel}}).last().reason ==
        "the check was cancelled");
}

TEST_CASE("prove: a condition that never holds is reported") {
  const Proved never("rule r: ?x + ?c:int => 0 where ?c > 3, ?c < 2");
  CHECK(never.last().status == Proof::Status::unknown);
  CHECK(never.last().never_applies);
}

TEST_CASE("prove: laws must hold of the meanings") {
  expect("proved", {"operator add: assoc comm unit(0)\nrule r: ?x + neg(?x) => 0 for integers"});
  CHECK(contains(Proved("operator sub: comm\nrule r: ?x - 0 => ?x for integers").last().reason,
                 "the law `comm` of `sub`"));
  CHECK(Proved("operator sub: comm\nrule r: ?x - 0 => ?x for integers", {}).last().status ==
        Proof::Status::refuted);
}

TEST_CASE("prove: claims are proved by induction, and only then used") {
  const std::string low =
      "assume integers\nanalysis low(?c:int) = ?c\nanalysis low(abs(?)) = 0\nclaim low(?t): low(?t) <= ?t\n";
  const std::string rule = "rule r: ?x < 0 => false where low(?x) >= 0\n";
  CHECK(Proved(low + "analysis low(?a + ?b) = $(low(?a) + low(?b))\nmerge low(?p, ?q) = $(max(?p, ?q))\n" +
               rule)
            .others()
            .empty());
  CHECK(Proved(low + "analysis low(neg(?a)) = 0\n" + rule).others() == "r unknown;low#3 refuted;");
  CHECK(Proved(low + "merge low(?p, ?q) = $(?p + ?q)").others() == "merge low#1 refuted;");
  CHECK(Proved(low + "rule r: ?x == 0 => true where low(?x) == 0").others() == "r unknown;");
  // A clause may not assume the claim of its own term.
  CHECK(Proved(low + "analysis low(?t @ neg(?)) = $(low(?t))").others() == "low#3 unknown;");
  // The second clause is right only because the first comes before it.
  CHECK(Proved("assume integers\nanalysis sign(?c:int) = 0 where ?c <= 0\nanalysis sign(?c:int) = 1\nclaim "
               "sign(?t): sign(?t) == 0 || ?t > 0")
            .others()
            .empty());
  CHECK(Proved("assume integers\nanalysis span(?c:int) = between(?c, ?c)\n"
               "analysis span(?a - ?b) = between($(?p - ?s), $(?q - ?r)) where between(?p, ?q) = span(?a), "
               "between(?r, ?s) = span(?b)\n"
               "claim span(?t): ?p <= ?t && ?t <= ?q where between(?p, ?q) = span(?t)")
            .others()
            .empty());
}

TEST_CASE("prove: a refuted rule gets a condition that mends it") {
  CHECK(Proved("rule r: ?x * ?c:int < ?y * ?c => ?x < ?y for integers").last().suggestion == "?c > 0");
  CHECK(Proved("rule r: min(max(?, ?a:int), ?b:int) => ?b for integers").last().suggestion == "?b <= ?a");
  CHECK(Proved("rule r: ?x + ?c:int => ?x + ?c + 1 for integers").last().suggestion.empty());
}

TEST_CASE("prove: verdicts are kept by content") {
  const hoist::test::TemporaryDirectory folder;
  const hoist::pack::ProveOptions options{
      .sampling = {.trials = 0}, .cache_folder = folder.path(), .suggests = false};
  const auto kept = [&] { return std::distance(std::filesystem::directory_iterator(folder.path()), {}); };
  CHECK(Proved("meaning f(?x) = ?x\nrule r: f(?x) => ?x for integers", options).others().empty());
  CHECK(Proved("meaning f(?x) = ?x\n\nrule renamed: f(?x) => ?x for integers", options).others().empty());
  CHECK(kept() == 1);
  CHECK(Proved("meaning f(?x) = ?x + 1\nrule r: f(?x) => ?x for integers", options).others() == "r refuted;");
  for (const auto& entry : std::filesystem::directory_iterator(folder.path()))
    hoist::support::write_file_whole(entry.path(), "u\nplanted\n#\n");
  CHECK(Proved("meaning f(?x) = ?x\nrule r: f(?x) => ?x for integers", options).last().reason == "planted");
  for (const auto& entry : std::filesystem::directory_iterator(folder.path()))
    hoist::support::write_file_whole(entry.path(), "u\ncut sh");
  CHECK(Proved("meaning f(?x) = ?x\nrule r: f(?x) => ?x for integers", options).others().empty());
}

TEST_CASE("prove: the solver gives each symbol of the table the table's values") {
  using namespace hoist::pack::matching;
  // Each is a rule of its own, over unknowns that a range pins down; or over floats.
  std::string pack = "sample ?big: 8..8\nsample ?small: 3..3\nsample ?below: -7..-7\nsample ?minus: -2..-2\n";
  std::size_t count = 0;
  const auto add = [&](const std::string& call, const Term& value) {
    if (value && (value.arity() == 0))
      pack += "rule r" + std::to_string(count++) + ": " + call + " => " + print(value) + "\n";
  };
  const auto call_of = [](const std::string& name, std::size_t arity, const std::string& a,
                          const std::string& b) {
    return name + "(" + a + (arity == 2 ? ", " + b : "") + ")";
  };
  struct Operand {
    std::string text;
    std::int64_t value;
  };
  const Operand big{"?big", 8}, small{"?small", 3}, below{"?below", -7}, minus{"?minus", -2}, zero{"0", 0};
  for (const ExactOperation& operation : exact_operations()) {
    const std::string name(operation.name);
    const bool is_library_function =
        operation.exact == nullptr && operation.standard->sort == ScalarOperation::Sort::arithmetic;
    pack += "meaning " + call_of(name + "Of", operation.arity, "?x", "?y") + " = $(" +
            call_of(name, operation.arity, "?x", "?y") + ")\n";
    for (const auto& [a, b] :
         {std::pair(big, small), {below, small}, {small, below}, {below, minus}, {big, zero}}) {
      // The solver knows only that a `gcd` divides.
      if (is_library_function || (name == "gcd" && b.value != 0)) continue;
      const Term x = Term::integer(a.value);
      add(call_of(name + "Of", operation.arity, a.text, b.text),
          compute(operation, x, operation.arity == 2 ? Term::integer(b.value) : x));
    }
    if (operation.standard == nullptr || name == "pow" || (is_library_function && name != "sqrt")) continue;
    for (const auto& [a, b] : {std::pair("2.5", "-0.1"), {"-0.0", "0.0"}, {"nan", "1.0"}, {"true", "false"}})
      add(call_of(name + "Of", operation.arity, a, b),
          compute(operation, hoist::term::parse(a), hoist::term::parse(operation.arity == 2 ? b : a)));
  }
  const Proved all(pack, {.sampling = {.trials = 0}, .suggests = false});
  CHECK(count > 150);
  for (const Proof& proof : all.proofs) {
    const hoist::pack::Definition& rule = *proof.statement.rule;
    CHECK_MESSAGE(proof.status == Proof::Status::proved, print(rule.left), " => ", print(rule.right), ": ",
                  proof.reason);
  }
  // `$( )` has all the standard symbols but this one.
  for (const ScalarOperation& operation : scalar_operations())
    CHECK((operation.name == "ceilDiv" ||
           find_exact_operation(hoist::term::Symbol(operation.name)) != nullptr));
  expect("proved",
         {"sample ?x: -7..-7\nrule r: ceilDiv(?x, 2) => -3", "sample ?x: -7..-7\nrule r: ?x / 2 => -3"});
}

}  // namespace prove_test
