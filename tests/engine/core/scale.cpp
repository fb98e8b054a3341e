// How the work grows, counted in rules tried and nodes made.

#include <doctest/doctest.h>

#include "tree.hpp"

namespace core_test {
namespace {

/// `heads`, `count` times over, around a leaf.
Tree chain(std::string_view heads, std::size_t count, char leaf = 'a') {
  Tree term = node(leaf);
  for (std::size_t i = 0; i < count * heads.size(); ++i)
    term = node(heads[i % heads.size()], {std::move(term)});
  return term;
}

Tree balanced(int height) {
  return height == 0 ? tree("g(a)") : node('f', {balanced(height - 1), balanced(height - 1)});
}

Tree doubled(Tree term, int times) {
  for (int i = 0; i < times; ++i) term = node('f', {term, term});
  return term;
}

const Node& leftmost(const Tree& root, std::size_t& depth) {
  const Node* here = root.get();
  for (depth = 0; !here->children.empty(); ++depth) here = here->children[0].get();
  return *here;
}

std::size_t work(const Strategy& strategy, const Tree& input) {
  const std::size_t before = Pattern::tried + Node::made;
  REQUIRE(strategy(input).changed());
  return Pattern::tried + Node::made - before;
}

TEST_CASE("norm and innermost do work linear in the redexes") {
  const Strategy unwrap = pure_rule("unwrap", "g(X)", "X") | pure_rule("never", "f(h(b),X)", "X") |
                          pure_rule("nor", "h(h(b))", "b");
  const Strategy add = pure_rule("zero", "p(a,Y)", "Y") | pure_rule("next", "p(s(X),Y)", "s(p(X,Y))") |
                       pure_rule("watch", "s(b)", "b");
  for (const bool outermost : {true, false}) {
    const auto normal_form = [&](const Strategy& rules) {
      return outermost ? Strategy(hoist::norm(rules)) : Strategy(hoist::innermost(rules));
    };
    CHECK(work(normal_form(unwrap), chain("gh", 4000)) < 15 * 4000);
    CHECK(work(normal_form(unwrap), balanced(12)) < 15 * 4096);
    CHECK(work(normal_form(add), node('p', {chain("s", 3000), chain("s", 3000)})) < 40 * 3000);
  }
}

TEST_CASE("norm keeps its place with a rule that declares nothing") {
  const auto unwrap = hoist::rule<Tree>("unwrap", Pattern("g(X)", "X"));
  CHECK(work(hoist::norm(unwrap), balanced(12)) < 50 * 4096);
  CHECK(work(hoist::norm(Strategy(unwrap)), chain("g", 4000)) < 15 * 4000);
}

TEST_CASE("norm comes back for what a rule with state has let go of since") {
  bool has_seen_c = false;
  const auto late = hoist::rule<Tree>("late", [&](const Tree& term) -> std::optional<Tree> {
    has_seen_c = has_seen_c || term->head == 'c';
    const bool applies = term->head == 'c' || (has_seen_c && term->head == 'a');
    return applies ? std::optional(tree("b")) : std::nullopt;
  });
  CHECK(show(hoist::norm(late)(tree("f(a,h(c))"))) == "f(b,h(b))");
}

TEST_CASE("norm does not search a normal form again after a step above it") {
  Tree term = chain("s", 2000);
  for (int i = 0; i < 2000; ++i) term = node('f', {node('k', {std::move(term), tree("c")}), tree("a")});
  // Each round rewrites a leaf to the right of the long chain, and then the node above both.
  const Strategy rules =
      pure_rule("leaf", "c", "d") | pure_rule("drop", "f(k(X,d),a)", "X") | pure_rule("watch", "s(b)", "b");
  Tree outside_in = node('w', {chain("s", 2000), chain("h", 2000, 'c')});
  const Strategy countdown = pure_rule("mark", "h(X)", "m(X)") | pure_rule("next", "w(X,m(Y))", "w(X,Y)");
  CHECK(work(hoist::norm(rules), term) < 60 * 2000);
  CHECK(work(hoist::norm(rules | countdown), outside_in) < 60 * 2000);
}

TEST_CASE("no traversal uses stack in proportion to depth") {
  constexpr std::size_t depth = 20'000;
  const Tree deep = chain("g", depth);
  const Strategy ab = pure_rule("ab", "a", "b");
  const Strategy plain = plain_rule("ab", "a", "b");
  const std::vector<Strategy> traversals{hoist::topdown(ab),
                                         hoist::bottomup(ab),
                                         hoist::alltd(hoist::try_(ab)),
                                         hoist::allbu(hoist::try_(plain)),
                                         hoist::stoptd(ab),
                                         hoist::sometd(ab),
                                         hoist::somebu(ab),
                                         hoist::try_all(ab),
                                         hoist::norm(ab),
                                         hoist::norm(plain),
                                         hoist::innermost(ab),
                                         hoist::downup(hoist::try_(ab))};
  for (const Strategy& traversal : traversals) {
    INFO(hoist::to_string(traversal));
    std::uintptr_t lowest = hoist::detail::stack_position();
    const std::uintptr_t start = lowest;
    const Tree result = [&] {
      const hoist::detail::Override<std::uintptr_t*> watched(Pattern::lowest_stack, &lowest);
      return *traversal(deep);
    }();
    std::size_t found = 0;
    CHECK(leftmost(result, found).head == 'b');
    CHECK(found == depth);
    CHECK(start - lowest < 100'000);
  }
}

TEST_CASE("a shared subterm is rewritten once, and stays shared") {
  const Strategy add_zero = pure_rule("addZero", "p(X,o)", "X");
  const std::vector<Strategy> passes{
      hoist::try_all(add_zero),
      hoist::allbu(hoist::try_(add_zero)),
      hoist::alltd(hoist::try_(add_zero)),
      hoist::innermost(add_zero),
      hoist::norm(add_zero),
      hoist::somebu(add_zero),
      hoist::norm(add_zero | pure_rule("watch", "f(f(b,X),Y)", "b")),
      hoist::fix([=](auto self) { return hoist::all(self) >> hoist::try_(add_zero); })};
  const Tree input = doubled(tree("p(x,o)"), 60);
  for (const Strategy& pass : passes) {
    INFO(hoist::to_string(pass));
    CHECK(work(pass, input) < 20 * 60);
    Tree result = *pass(input);
    for (int level = 0; level < 59; ++level) {
      REQUIRE(result->children[0] == result->children[1]);
      result = Tree(result->children[0]);
    }
    CHECK(show(result) == "f(x,x)");
  }
  CHECK(hoist::topdown(add_zero)(doubled(tree("x"), 60)).failed());
}

TEST_CASE("what is remembered of a shared subterm is keyed by its scope") {
  int calls = 0;
  const auto bound =
      hoist::rule<Tree>("bound", [&](const Tree& term, hoist::Context& context) -> std::optional<Tree> {
        if (term->head != 'g') return std::nullopt;
        ++calls;
        return context.scope<Tree>().empty() ? tree("a") : tree("b");
      });
  const Tree shared = tree("g(x)");
  const Tree input = node('w', {shared, node('L', {tree("x"), node('f', {shared, shared})}), shared});
  CHECK(show(hoist::try_all(bound.pure())(input)) == "w(a,L(x,f(b,b)),a)");
  CHECK(calls == 2);
}

TEST_CASE("a node none of whose children changed is not rebuilt") {
  const Tree input = tree("w(g(c),a,g(c))");
  const Tree output = *hoist::try_all(plain_rule("ab", "a", "b"))(input);
  CHECK(output->children[0] == input->children[0]);
  CHECK(output->children[2] == input->children[2]);
  CHECK(*hoist::allbu(hoist::id)(input) == input);
}

TEST_CASE("norm follows a node whose head changes with its child") {
  const Strategy rules =
      pure_rule("name", "k(a)", "g") | pure_rule("call", "g(b)", "c") | pure_rule("bd", "b", "d");
  CHECK(show(hoist::norm(rules)(tree("h(@(k(a),b))"))) == "h(c)");
  CHECK(show(hoist::repeat(hoist::topdown(rules))(tree("h(@(k(a),b))"))) == "h(c)");
}

}  // namespace
}  // namespace core_test
