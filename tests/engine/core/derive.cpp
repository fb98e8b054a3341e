#include "hoist/core/derive.hpp"

#include <doctest/doctest.h>

#include <limits>

#include "hoist/core.hpp"
#include "hoist/core/patterns.hpp"

namespace derived {

struct Node;
using Expr = std::shared_ptr<const Node>;

struct Number {
  BOOST_HANA_DEFINE_STRUCT(Number, (double, value));
};
struct Nothing {};
struct Pair {
  BOOST_HANA_DEFINE_STRUCT(Pair, (Expr, first), (Expr, second));
};
struct Named {
  BOOST_HANA_DEFINE_STRUCT(Named, (std::string, key), (Expr, value));
};
struct Call {
  BOOST_HANA_DEFINE_STRUCT(Call, (std::string, function), (std::optional<Expr>, receiver),
                           (std::vector<Expr>, arguments), (std::vector<Named>, options));
};
struct Node : std::variant<Number, Nothing, Pair, Call> {
  int line = 0;
};

}  // namespace derived

template <>
struct hoist::Traversal<derived::Expr>
    : hoist::Adapt<hoist::Located<hoist::Variant<derived::Expr>, &derived::Node::line>> {};

namespace derived {
namespace {

using Shape = hoist::Traversal<Expr>;

Expr number(double value) { return Shape::make(Number{value}); }
Expr pair(Expr first, Expr second) { return Shape::make(Pair{std::move(first), std::move(second)}); }

TEST_CASE("equality is linear in the distinct nodes of trees that were built apart") {
  const auto doubled = [](double leaf, double last) {
    Expr expr = number(leaf);
    for (int level = 0; level < 200; ++level) expr = pair(expr, expr);
    return pair(number(last), expr);
  };
  CHECK(Shape::equal(doubled(1, 0), doubled(1, 0)));
  CHECK_FALSE(Shape::equal(doubled(1, 0), doubled(2, 0)));
  CHECK_FALSE(Shape::equal(doubled(1, 0), doubled(1, 3)));
}

Expr on_line(int line, const Expr& expr) {
  auto copy = std::make_shared<Node>(*expr);
  copy->line = line;
  return copy;
}

TEST_CASE("a derived traversal finds children in members, optionals, vectors and structs") {
  using namespace hoist::patterns;
  const auto increment = hoist::try_all(rewrite<Expr>("increment", of<Number>(a), of<Number>(a + 1)));
  const Expr call =
      Shape::make(Call{"f", number(1), {number(2), Shape::make(Nothing{})}, {{"k", number(3.5)}}});
  CHECK(Shape::arity(call) == 4);
  CHECK(Shape::print(*increment(call)) ==
        R"(Call("f", Number(2), [Number(3), Nothing], [Named("k", Number(4.5))]))");
  const Expr sparse = Shape::make(Call{"g", std::nullopt, {pair(nullptr, number(0))}, {}});
  CHECK(Shape::print(*increment(sparse)) == R"(Call("g", none, [Pair(none, Number(1))], []))");
}

TEST_CASE("derived equality compares data and shape, but not locations") {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  CHECK(Shape::equal(pair(number(nan), number(1)), on_line(7, pair(number(nan), number(1)))));
  CHECK(!Shape::equal(number(0.0), number(-0.0)));
  CHECK(!Shape::equal(pair(number(1), nullptr), pair(nullptr, number(1))));
  CHECK(
      !Shape::equal(Shape::make(Call{"f", number(1), {}, {}}), Shape::make(Call{"f", {}, {number(1)}, {}})));
  CHECK(!Shape::equal(Shape::make(Call{"f", {}, {}, {}}), Shape::make(Call{"g", {}, {}, {}})));
}

TEST_CASE("new nodes take the location of the node that they replace, and old ones keep theirs") {
  using namespace hoist::patterns;
  const auto grow =
      rewrite<Expr>("grow", of<Pair>(x, of<Nothing>()), of<Pair>(of<Pair>(x, x), of<Number>(0)));
  const Expr input =
      on_line(1, pair(on_line(2, pair(on_line(3, number(5)), Shape::make(Nothing{}))), number(9)));
  const Expr output = *hoist::topdown(grow)(input);
  const Expr& grown = Shape::child(output, 0);
  CHECK(output->line == 1);
  CHECK(grown->line == 2);
  CHECK(Shape::child(grown, 0)->line == 2);
  CHECK(Shape::child(grown, 1)->line == 2);
  CHECK(Shape::child(Shape::child(grown, 0), 1)->line == 3);
  CHECK(Shape::child(output, 1)->line == 0);
}

TEST_CASE("a derived traversal keeps shared subterms shared") {
  using namespace hoist::patterns;
  Expr term = pair(number(1), Shape::make(Nothing{}));
  for (int i = 0; i < 60; ++i) term = pair(term, term);
  const Expr output = *hoist::innermost(rewrite<Expr>("drop", of<Pair>(x, of<Nothing>()), x))(term);
  CHECK(output != term);
  CHECK(Shape::child(output, 0) == Shape::child(output, 1));
}

}  // namespace
}  // namespace derived
