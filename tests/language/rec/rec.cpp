#include <doctest/doctest.h>

#include <fstream>

#include "harness/harness.hpp"
#include "harness/needs.hpp"
#include "hoist/rec/rec.hpp"
#include "hoist/support/diagnostic.hpp"
#include "hoist/support/sha256.hpp"

namespace {

constexpr std::string_view rec_prelude =
    "REC-SPEC Test\nSORTS Nat Bool\nCONS\n z : -> Nat\n s : Nat -> Nat\n yes : -> Bool\n"
    "OPNS\n eq : Nat Nat -> Nat\n f' : Nat -> Nat\nVARS N M : Nat\n";

/// The normal forms, or the first line of the error without its folder.
std::string rec_outcome(const std::string& path) {
  std::string text;
  try {
    const auto specification = hoist::pack::rec::load(path);
    std::string from_heap;
    for (const hoist::Term& term : specification.terms) {
      hoist::pack::rec::print(*specification.rules.innermost()(term), [&](std::string_view piece) {
        text += piece;
        return true;
      });
      text += '\n';
      const auto stop =
          hoist::pack::rec::print_normal_form(specification.rules, term, {}, [&](std::string_view piece) {
            from_heap += piece;
            return true;
          });
      CHECK_FALSE(stop.has_value());
      from_heap += '\n';
    }
    CHECK((from_heap == text));
  } catch (const hoist::support::InputError& error) {
    text = error.what();
    text = text.substr(0, text.find('\n'));
    text = text.substr(text.rfind('/', text.find(".rec:")) + 1);
  }
  return text;
}

std::string rec_outcome_of(std::string_view rest) {
  const hoist::test::TemporaryDirectory folder;
  folder.write("more.rec", "f'(N) -> s(N)\n");
  return rec_outcome(folder.write("t.rec", std::string(rec_prelude) + std::string(rest)));
}

}  // namespace

TEST_CASE("hoist rec prints one normal form a line") {
  const auto result = hoist::test::run_hoist({"rec", hoist::test::source_path("examples/rec/sort.rec")});
  CHECK(result.status == 0);
  CHECK(result.out == "item(zero,item(next(zero),item(next(next(zero)),end)))\n");
}

TEST_CASE("hoist rec exits with 3 at a cycle, and names the rule") {
  const hoist::test::TemporaryDirectory folder;
  const std::string file = folder.write(
      "t.rec", std::string(rec_prelude) + "RULES\neq(N, M) -> eq(M, N)\nEVAL eq(z, s(z))\nEND-SPEC");
  const auto result = hoist::test::run_hoist({"rec", file});
  CHECK(result.status == 3);
  CHECK(hoist::test::contains(result.err, "cycle; rules firing: eq@t.rec:12"));
}

TEST_CASE("hoist rec needs no --fuel to stop at a long cycle") {
  std::string rules = "RULES\neq(s(N), M) -> eq(N, M)\neq(z, M) -> eq(M, M)\nEVAL eq(z, ";
  constexpr std::size_t length = 500;
  for (std::size_t i = 0; i < length; ++i) rules += "s(";
  rules += 'z' + std::string(length + 1, ')') + "\nEND-SPEC";
  const hoist::test::TemporaryDirectory folder;
  const auto result =
      hoist::test::run_hoist({"rec", folder.write("t.rec", std::string(rec_prelude) + rules)});
  CHECK(result.status == 3);
  CHECK(hoist::test::contains(result.err, "cycle; rules firing: eq@t.rec:12, eq@t.rec:13"));
}

TEST_CASE("REC: older spellings, pasted files, Latin-1 comments, and operators named like conditions") {
  CHECK(rec_outcome_of(
            "RULES % caf\xE9\n#include \"more.rec\"\neq(N; M) -> z if f'(N) -><- M and-if N ->/<- M\n"
            "eq(s(N), M) -> M if eq(N, s(N)) = z\nEVAL eq(z, s(z)) eq(z, z)\n eq(s(z), s(z))\nEND-SPEC") ==
        "z\neq(z,z)\ns(z)\n");
}

TEST_CASE("REC: long names, wide nodes and deep ones print in full, and a reader may stop early") {
  const std::string name(70'000, 'w');
  const std::string deep = "s(s(s(s(s(s(s(s(s(s(s(s(s(s(s(s(s(s(f'(z)))))))))))))))))))";
  const std::string term = name + "(s(z)," + deep + ",z)";
  const std::string rest = "CONS " + name +
                           " : Nat Nat Nat -> Nat\nRULES\neq(s(N), M) -> N\neq(z, M) -> M\nEVAL " + term +
                           "\nEND-SPEC";
  CHECK((rec_outcome_of(rest) == term + '\n'));

  int pieces = 0;
  hoist::pack::rec::print(hoist::Term::call(name, {hoist::Term::call(name)}),
                          [&](std::string_view) { return ++pieces == 0; });
  CHECK(pieces == 1);
}

TEST_CASE("REC: bad input names its place") {
  CHECK(rec_outcome_of("RULES\nf'(N) -> M\nEND-SPEC") ==
        "t.rec:12:10: error: the variable 'M' is not on the left side");
  CHECK(rec_outcome_of("RULES\nf'(N) -> yes\nEND-SPEC") ==
        "t.rec:12:10: error: expected a term of sort 'Nat', found one of sort 'Bool'");
  CHECK(rec_outcome_of("RULES\nN -> z\nEND-SPEC") ==
        "t.rec:12:1: error: a rule's left side cannot be a bare variable");
  CHECK(rec_outcome_of("EVAL s(z, z)\nEND-SPEC") == "t.rec:11:6: error: 's' takes 1 argument, not 2");
  CHECK(rec_outcome_of("EVAL s(zz)\nEND-SPEC") == "t.rec:11:8: error: unknown name 'zz'");
  CHECK(rec_outcome_of("EVAL s(z") == "t.rec:11:9: error: expected ',' or ')', found the end of the file");
  CHECK(rec_outcome_of("EVAL\nMETA\nprint $1\nEND-SPEC") ==
        "t.rec:12:1: error: META sections, which hold a script, are not supported");
  CHECK(rec_outcome_of("#include \"t.rec\"\n") ==
        "t.rec:11:11: error: too many nested includes; does this file include itself?");
  CHECK(rec_outcome_of("#include \"absent.rec\"\n").starts_with("t.rec:11:11: error: "));
}

TEST_CASE("the competition's problems have their known normal forms" *
          hoist::test::needs(hoist::test::shared_path("rec/expected.tsv"), "the data folder")) {
  std::ifstream rows(*hoist::test::shared_path("rec/expected.tsv"));
  std::string name;
  std::getline(rows, name);
  std::uint64_t rewrites = 0;
  std::size_t bytes = 0;
  int checked = 0;
  for (std::string digest; rows >> name >> rewrites >> bytes >> digest;) {
#ifndef NDEBUG
    if (rewrites > 1'000'000) continue;
#endif
    CAPTURE(name);
    CHECK(hoist::support::sha256(
              rec_outcome(hoist::test::shared_path("rec/" + name + ".rec").value_or(""))) == digest);
    ++checked;
  }
  CHECK(checked > 0);
}
