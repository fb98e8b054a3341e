#include "hoist/core/patterns.hpp"

#include <doctest/doctest.h>

#include "tree.hpp"

namespace core_test::with_patterns {
namespace {

using hoist::patterns::a;
using hoist::patterns::any;
using hoist::patterns::b;
using hoist::patterns::call;
using hoist::patterns::rewrite;
using hoist::patterns::x;
using hoist::patterns::y;

constexpr auto plus = hoist::patterns::op<'+'>([](const Tree& left, const Tree& right) {
  return node('+', {left, right});
});
constexpr auto over = hoist::patterns::op<'/'>([](const Tree& left, const Tree& right) {
  return node('/', {left, right});
});
/// `#(d)`, for a digit `d`.
constexpr auto digit = hoist::patterns::literal<'#'>(
    [](const Tree& term) { return term->children[0]->head - '0'; },
    [](int value) { return node('#', {node(static_cast<char>('0' + value))}); });

bool is_leaf(const Tree& term) { return term->children.empty(); }

TEST_CASE("patterns match heads, data and repeated variables, under guards") {
  const auto rules =
      hoist::rule_set(rewrite<Tree>("addZero", plus(x, digit(0)), x),
                      rewrite<Tree>("divide", over(digit(a), digit(b)), digit(a / b), b != 0 && a % b == 0),
                      plain_rule("any", "+(q,X)", "q"), rewrite<Tree>("self", over(x, x), digit(1)),
                      rewrite<Tree>("swap", plus(x, y), plus(y, x), !call(is_leaf, x) && x != y),
                      rewrite<Tree>("zeroOver", over(digit(0), any), digit(0)));
  const auto after = [&](std::string_view text) { return show(rules(tree(text))); };
  CHECK(after("+(q,#(0))") == "q");
  CHECK(after("+(g(a),#(0))") == "g(a)");
  CHECK(after("+(q,b)") == "q");
  CHECK(after("+(a,#(1))") == "failed");
  CHECK(after("+(a)") == "failed");
  CHECK(after("/(#(6),#(3))") == "#(2)");
  CHECK(after("/(#(7),#(3))") == "failed");
  CHECK(after("/(#(7),#(0))") == "failed");
  CHECK(after("/(g(a),g(a))") == "#(1)");
  CHECK(after("/(g(a),g(b))") == "failed");
  CHECK(after("+(g(a),b)") == "+(b,g(a))");
  CHECK(after("+(g(a),g(a))") == "failed");
  CHECK(after("/(#(0),z)") == "#(0)");
  CHECK(hoist::to_string(rules) == "addZero <+ divide <+ any <+ self <+ swap <+ zeroOver");
}

TEST_CASE("a pattern knows its depth, and a rule set tries only the rules for the head") {
  const auto zero = rewrite<Tree>("zero", plus(x, digit(0)), x);
  const auto self = rewrite<Tree>("self", over(x, x), digit(1));
  CHECK(zero.properties().pure);
  CHECK(zero.properties().depth == 2);
  CHECK(self.properties().depth == hoist::unbounded);

  struct Tried : hoist::Observer<Tree> {
    std::string rules;
    [[nodiscard]] bool wants_misses() const override { return true; }
    void on_miss(hoist::Name rule, hoist::Path /*path*/, const Tree& /*term*/) override {
      rules += rule.text();
    }
  } tried;
  const auto rules = hoist::rule_set(zero, self);
  CHECK(hoist::run(hoist::topdown(rules), tree("g(/(a,b))"), {.observers = {&tried}}).failed());
  CHECK(tried.rules == "self");
  CHECK(show(hoist::norm(rules)(tree("/(g(g(+(a,#(0)))),g(g(a)))"))) == "#(1)");
}

/// The type of `#(d)` is the second child, if it has one.
constexpr auto type = hoist::patterns::attribute(
    [](const Tree& term) {
      return term->head == '#' && term->children.size() == 2 ? std::optional(term->children[1]->head)
                                                             : std::nullopt;
    },
    [](const Tree& term, char name) {
      return node(term->head, {term->children[0], node(name)});
    });

/// The least value of a sum of digits.
struct Least {
  using Value = int;
  std::optional<int> operator()(const Tree& term, hoist::Facts<Tree>& facts) const {
    if (term->head == '#') return term->children[0]->head - '0';
    if (term->head != '+') return std::nullopt;
    const std::optional<int> left = facts.of(*this, term->children[0]);
    const std::optional<int> right = facts.of(*this, term->children[1]);
    return left && right ? std::optional(*left + *right) : std::nullopt;
  }
};

TEST_CASE("patterns read and build attributes") {
  const auto typed = rewrite<Tree>("typed", plus(x[type(a)], any[type(a)]), digit(0)[type(a)]);
  CHECK(show(typed(tree("+(#(1,u),#(2,u))"))) == "#(0,u)");
  CHECK(show(typed(tree("+(#(1,u),#(2,i))"))) == "failed");
  CHECK(show(typed(tree("+(#(1),#(2))"))) == "failed");

  const auto widen = rewrite<Tree>("widen", x[type('u')], x[type('i')]);
  CHECK(widen.properties().depth == 1);
  const auto zero = rewrite<Tree>("zero", digit(0)[type('i')], digit(1));
  CHECK(show(hoist::norm(hoist::rule_set(widen, zero))(tree("g(#(0,u),#(2,u))"))) == "g(#(1),#(2,i))");
}

TEST_CASE("patterns ask for facts, and do not match a node that has none") {
  constexpr auto least = hoist::patterns::fact(Least());
  const auto small = rewrite<Tree>("small", over(x[least(a)], digit(b)), digit(0), a < b);
  CHECK(show(small(tree("/(+(#(1),#(2)),#(4))"))) == "#(0)");
  CHECK(show(small(tree("/(+(#(2),#(2)),#(4))"))) == "failed");
  CHECK(show(small(tree("/(+(#(1),q),#(4))"))) == "failed");
  CHECK(rewrite<Tree>("deep", over(any[least(0)], any), digit(0)).properties().depth == hoist::unbounded);
}

}  // namespace
}  // namespace core_test::with_patterns
