#include "hoist/pack/detail/parser.hpp"

#include <doctest/doctest.h>

#include <string>

#include "helpers.hpp"

using hoist::pack::Clause;
using hoist::pack::Expression;
using hoist::pack::Pack;
using hoist::term::parse_pattern;

namespace {

/// The errors of syntax alone, one a line.
std::string parse_into(Pack& pack, const std::string& text) {
  pack.source = hoist::support::make_source("p.hoist", text);
  hoist::pack::detail::Errors errors;
  hoist::pack::detail::parse_pack(pack, errors);
  std::string lines;
  for (const auto& error : errors.diagnostics)
    lines += (lines.empty() ? "" : "\n") + hoist::test::summary_of(error);
  return lines;
}

std::string syntax_errors(const std::string& text) {
  Pack pack;
  return parse_into(pack, text);
}

}  // namespace

TEST_CASE("clauses are read with their kind, conditions and domain") {
  Pack pack;
  REQUIRE(parse_into(pack, R"(## A mask.
function mask(?w:int) = $(shiftLeft(1, ?w) - 1) for reals
assume integers
analysis low(? % ?c:int) = 0 where ?c > 0, !(f(?) = ?c), !(?c == 1) || a
merge low(?p, ?q) = $(max(?p, ?q))
claim low(?t): low(?t) <= ?t
test $(mask(8)) => 255
sample ?x: -1..0xFF
)") == "");
  REQUIRE(pack.clauses.size() == 4);
  CHECK(pack.comment.empty());
  CHECK(pack.clauses[0].comment == "A mask.");
  CHECK(pack.clauses[0].domain == hoist::pack::Domain::reals);
  CHECK(pack.clauses[1].domain == hoist::pack::Domain::integers);
  REQUIRE(pack.clauses[1].conditions.size() == 3);
  CHECK(pack.clauses[1].conditions[1].negated);
  CHECK(pack.clauses[1].conditions[1].pattern == parse_pattern("f(?)"));
  CHECK(pack.clauses[1].conditions[2].value == parse_pattern("or(not(?c == 1), a)"));
  CHECK(pack.clauses[2].kind == Clause::Kind::merge);
  CHECK(pack.clauses[3].right == parse_pattern("low(?t) <= ?t"));
  CHECK(pack.tests[0].input == parse_pattern("$(mask(8))"));
  CHECK(pack.samples[0].is_range);
  CHECK(pack.samples[0].choices == parse_pattern("[-1, 255]"));
}

TEST_CASE("the words that start clauses are not reserved") {
  CHECK(syntax_errors("rule merge: claim(?x) => analysis\nstrategy function = function(merge)\n"
                      "rule r: a =>\nmerge(a)\ntest merge: claim => function\n") == "");
}

TEST_CASE("strategies have congruences, options and sketches") {
  Pack pack;
  REQUIRE(parse_into(pack, "strategy s = try(@app(a ; b, id)) ; reach{nodes: 5}(r, (f(?) | g))") == "");
  const std::vector<Expression>& steps = pack.definitions[0].body.operands;
  CHECK(steps[0].operands[0].form == Expression::Form::congruence);
  CHECK(steps[0].operands[0].operands.size() == 2);
  CHECK(steps[1].attributes.at(0) == parse_pattern("nodes(5)"));
  CHECK(steps[1].operands[1].term == parse_pattern("f(?) | g"));
}

TEST_CASE("a malformed clause or range is an error at its place") {
  CHECK(syntax_errors("analysis a(?x, ?y) = 1") ==
        "1:10: an analysis takes one term (write 'analysis a(?t)')");
  CHECK(syntax_errors("merge a(?x) = 1") == "1:7: a merge takes two facts (write 'merge a(?p, ?q)')");
  CHECK(syntax_errors("function f(?x) => 1") == "1:16: a clause is no rewrite (write '=' for '=>')");
  CHECK(syntax_errors("sample ?x: 5..1") == "1:15: this range is empty (write its lower end first)");
  CHECK(syntax_errors("sample ?x: a..1") == "1:12: the ends of a range are integers");
  CHECK(syntax_errors("rule r: f(?x) @ ?m => 1") ==
        "1:15: only a plain variable can stand before '@' (write ?name @ pattern)");
}
