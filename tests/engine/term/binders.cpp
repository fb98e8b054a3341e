#include "hoist/term/binders.hpp"

#include <doctest/doctest.h>

#include "hoist/term/parser.hpp"
#include "hoist/term/printer.hpp"
#include "random_terms.hpp"

using hoist::Term;
using hoist::term::parse;

namespace {

/// The textbook definition, by recursion on the tree.
template <class Replacement>
Term plain_map_variables(const Term& term, std::uint32_t depth, const Replacement& replacement) {
  if (term.is(hoist::term::Kind::variable))
    return term.index() < depth ? term : replacement(term.index(), depth);
  std::vector<Term> children;
  for (std::size_t i = 0; i < term.arity(); ++i) {
    children.push_back(plain_map_variables(term[i], depth + (term.binds(i) ? 1 : 0), replacement));
  }
  return term.rebuild(children);
}

Term plain_shift(const Term& term, std::uint32_t distance) {
  return plain_map_variables(
      term, 0, [&](std::uint32_t index, std::uint32_t) { return Term::variable(index + distance); });
}

}  // namespace

TEST_CASE("substitution does not capture") {
  const Term redex = parse("fun b => (fun a => fun b => a + b)(b)")[0];
  CHECK(hoist::term::instantiate(redex[0][0], redex[1]) == parse("fun c => $0 + c"));
}

TEST_CASE("shifting, substituting and counting agree with their textbook definitions") {
  hoist::testing::RandomTerms random(3);
  for (int round = 0; round < 500; ++round) {
    const Term part = random.make(3, 3);
    const Term body = Term::call("f", {part, Term::lambda({}, part), part});
    const Term value = random.make(2, 2);
    std::uint32_t uses = 0;
    const Term expected = plain_map_variables(body, 0, [&](std::uint32_t index, std::uint32_t depth) {
      uses += index == depth ? 1 : 0;
      return index == depth ? plain_shift(value, depth) : Term::variable(index - 1);
    });
    CHECK(hoist::term::instantiate(body, value) == expected);
    CHECK(hoist::term::shift(body, 2) == plain_shift(body, 2));
    CHECK(hoist::term::map_loose(body, [](std::uint32_t index) { return Term::variable(index + 2); }) ==
          plain_shift(body, 2));
    CHECK(hoist::term::count_uses(body, 0) == uses);
    CHECK(hoist::term::uses_variable(body, 0) == (uses != 0));
    const Term local = Term::fresh_local({});
    CHECK(hoist::term::abstract(hoist::term::instantiate(body, local), local) == body);
  }
}

TEST_CASE("make_lambda keeps outer variables pointing outside") {
  const Term outer = Term::variable(0);
  const Term lambda = hoist::term::make_lambda("x", [&](const Term& x) { return Term::apply(outer, {x}); });
  CHECK(lambda == parse("fun x => $0(x)"));
}

TEST_CASE("the last of several values is for the nearest binder") {
  const std::array values{parse("a"), parse("b")};
  CHECK(hoist::term::instantiate(parse("fun x y => x - y")[0][0], values) == parse("a - b"));
}
