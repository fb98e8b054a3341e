#include <doctest/doctest.h>

#include "helpers.hpp"

namespace hoist::test {

TEST_CASE("a syntax error in a pack has its place and names the mistake") {
  CHECK_EQ(errors_of("rule r: a -> b"), "1:11: expected '=>', found '->' (write => for ->)");
  CHECK(contains(errors_of("rule r: f(“a”) => b"), "1:11: expected a term, found '“' (a curly quote"));
  CHECK_EQ(errors_of("rule r a => b"), "1:8: expected ':', found 'a'");
  CHECK(contains(errors_of("\nrul r: a => b"), "2:1: expected a declaration"));
  CHECK(contains(errors_of("rul r: a => b"), "(did you mean 'rule'?)"));
  CHECK_EQ(errors_of("rule r: f(?x) => ?x if isInt(?x)"),
           "1:21: a condition starts with 'where' (write 'where' for 'if')");
  CHECK_EQ(errors_of("strategy s = id | fail"),
           "1:17: '|' is not an operator of strategies (write a choice as 'a <+ b')");
  CHECK_EQ(errors_of("rule r(?n): a => b"),
           "1:8: a parameter is not a pattern variable (write it without the '?')");
  CHECK_EQ(errors_of("rule r(n, n): a => b"), "1:11: two parameters are named 'n'");
  CHECK(contains(errors_of("operator add: asoc"), "(did you mean 'assoc'?)"));
  CHECK(contains(errors_of("operator add: assoc\noperator +: comm"),
                 "2:10: the laws of 'add' are declared twice"));
  CHECK(contains(errors_of("rule r: a => b for real"), "(did you mean 'reals'?)"));
  CHECK(contains(errors_of("rule r: a => $0"), "1:14: this term has a variable that nothing binds"));
  CHECK(contains(errors_of("import my-pack"), "put a path in quotes"));
  CHECK_EQ(errors_of("import \"\""), "1:8: this import names no pack");
  CHECK(contains(errors_of("sample ?p: a"), "1:12: samples are a list"));
  CHECK(contains(errors_of("meaning f(0) = 1"), "a symbol over distinct variables"));
}

TEST_CASE("habits from other languages are named") {
  CHECK_EQ(errors_of("// first\nrule a: x => y // second\nrule b: x => y;\nrul c: x => y\n"
                     "rule d: f(?x) => y where isInt(?x) and ?x > 0"),
           "1:1: a comment starts with '#', not '//'\n"
           "2:16: a comment starts with '#', not '//'\n"
           "3:15: a declaration does not end with ';' (remove it)\n"
           "4:1: expected a declaration, such as 'rule', 'strategy', 'test' or 'import', found 'rul' "
           "(did you mean 'rule'?)\n"
           "5:36: conditions are joined by commas (write 'where first, second')");
}

TEST_CASE("an unfinished declaration is blamed, not the one after it") {
  CHECK_EQ(errors_of("rule a: x =>\nrule b: y => z\nstrategy s = a <+ b"),
           "1:11: this declaration is unfinished: something must follow '=>'");
  CHECK_EQ(errors_of("strategy s = id <+\nstrategy t = s"),
           "1:17: this declaration is unfinished: something must follow '<+'");
  CHECK(contains(errors_of("rule a: x => f(y\nrule b: y => z"), "1:16: expected ',' or ')'"));
}

TEST_CASE("all the errors of a pack come in one run, in order, with none that follows from another") {
  CHECK_EQ(errors_of("strategy s = norm(broken <+ addZer)\n"
                     "rule broken: f( => a\n"
                     "rule addZero: ?x + 0 => ?y\n"
                     "rule addZero: a => b\n"
                     "test s: a\n"),
           "1:29: unknown rule or strategy 'addZer' (did you mean 'addZero'?)\n"
           "2:17: expected a term, found '=>'\n"
           "3:25: the right side uses '?y', which is unbound (bind it on the left side, or in an earlier "
           "'where ?y = ...')\n"
           "4:6: 'addZero' is defined twice (rename one of them)\n"
           "5:10: expected '=>' or 'fails', found the end of the text");
}

TEST_CASE("variables must be bound before they are used") {
  CHECK_EQ(errors_of("rule r: f(?body) => ?bdy"),
           "1:21: the right side uses '?bdy', which is unbound (did you mean '?body'?)");
  CHECK(contains(errors_of("rule r(n): a => f(?n)"), "(a parameter is written without the '?')"));
  CHECK(
      contains(errors_of("rule r: f(?x) => ?y where isInt(?y), ?y = ?x"), "1:33: this condition uses '?y'"));
  CHECK_EQ(errors_of("rule r: f(?x) => ?y where ?y = ?x, isInt(?y)"), "");
  CHECK(contains(errors_of("rule r: f(?x...) => g(?x)"), "?x"));
}

TEST_CASE("calls are checked against what they call") {
  CHECK_EQ(errors_of("rule r(n): a => n\nstrategy s = r"), "2:14: 'r' takes 1 argument, but has none");
  CHECK_EQ(errors_of("rule r: a => b\nstrategy s = r(1)"), "2:14: 'r' takes no arguments, but has 1");
  CHECK_EQ(errors_of("strategy s = norm(id, fail)"),
           "1:14: 'norm' takes 1 argument, but has 2 (join strategies with '<+' or ';')");
  CHECK_EQ(errors_of("strategy s = norm(3)"), "1:19: expected a strategy, found a term");
  CHECK_EQ(errors_of("strategy s = child(x, id)"), "1:20: 'child' takes an integer here");
  CHECK_EQ(errors_of("rule r(n): a => n\nstrategy s = r(id ; id)"), "2:16: 'r' takes a term here");
  CHECK_EQ(errors_of("strategy s(x) = x ; child(x, id)"),
           "1:27: 'x' is used as a strategy, and here as a term");
  CHECK_EQ(errors_of("strategy s = oncetd(id)"),
           "1:14: unknown rule or strategy 'oncetd' (here it is called 'topdown')");
  CHECK_EQ(errors_of("strategy s = q.r"), "1:14: unknown pack 'q'");
  CHECK_EQ(errors_of("rule r: f(?x) => ?x where isInnt(?x)"),
           "1:27: unknown condition 'isInnt' (did you mean 'isInt'?)");
  CHECK_EQ(errors_of("rule r: f(?x) => ?x where isInt(?x, ?x)"), "1:27: 'isInt' takes 1 argument, but has 2");
  CHECK(contains(errors_of("strategy eval = id\nrule r: f(?x) => ?y where ?y = eval(?x)"),
                 "both a function and a strategy"));
  CHECK(contains(errors_of("native rule r"), "1:13: this program has no native 'r'"));

  const pack::Library library = library_of("strategy at(n) = child(n, id)");
  CHECK_EQ(errors_from([&] { return library.strategy("at(a)"); }),
           "1:24: 'child' takes an integer here, but has 'a'");
  CHECK(contains(errors_from([&] { return library.strategy("at(-1)"); }), "a number that is 0 or more"));
  CHECK(
      contains(errors_from([&] { return library.strategy("id id"); }), "1:4: expected ';', '<+' or the end"));
  CHECK(contains(errors_from([&] { return library.strategy(""); }), "expected a rule or a strategy"));
  CHECK(contains(errors_from([&] { return library.strategy("size"); }), "'size' is a cost"));
}

TEST_CASE("a strategy that nests or expands without end is refused") {
  std::string deep;
  for (int level = 0; level < 100'000; ++level) deep += "try(";
  CHECK(contains(errors_of("strategy s = " + deep), "nests more than 200 deep"));
  CHECK(contains(errors_of("strategy s = " + std::string(100'000, '(')), "nests more than 200 deep"));

  const pack::Library library = library_of(
      "strategy grow(s) = s ; fail <+ grow(not(s))\nstrategy count(n) = child(n, fail) <+ count(n + 1)");
  CHECK(contains(errors_from([&] { return rewritten(library, "grow(id)", "a"); }),
                 "nests more than 1000 deep"));
  CHECK(contains(errors_from([&] { return rewritten(library, "count(0)", "a"); }),
                 "different lists of arguments"));
}

TEST_CASE("imports that are missing, circular or of one name are errors") {
  const TemporaryDirectory folder;
  const auto load = [&](const std::string& path) {
    return errors_from([&] { return &pack::Library().load(path); });
  };
  folder.write("b.hoist", "\nimport a\n");
  CHECK(contains(load(folder.write("a.hoist", "import b\nstrategy s = ofB")),
                 "2:8: import cycle: a imports b imports a"));
  CHECK(contains(load(folder.write("self.hoist", "import self")), "import cycle: self imports self"));

  folder.write("helpers.hoist", "rule r: a => b");
  CHECK_EQ(
      load(folder.write("c.hoist", "import helper\nstrategy s = r")),
      "1:8: cannot find the pack 'helper': it is not built in, and there is no helper.hoist beside this file "
      "(did you mean 'helpers'?)");
  CHECK(contains(load(folder.write("d.hoist", "import \"no/such.hoist\"")), "1:8: cannot read"));
  CHECK(contains(load(folder.file("absent.hoist")), "absent.hoist"));

  folder.write("other/helpers.hoist", "");
  CHECK(contains(load(folder.write("e.hoist", "import helpers, \"other/helpers.hoist\"")),
                 "two packs are named 'helpers'"));
}

}  // namespace hoist::test
