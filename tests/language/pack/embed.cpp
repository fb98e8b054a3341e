#include "hoist/pack/embed.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <random>

#include "hoist/term/parser.hpp"

namespace embedded {

enum class Sort : std::uint8_t { number, name, add, mul, neg, sum, opaque };

struct Node;
using Expr = std::shared_ptr<const Node>;
struct Node {
  Sort sort;
  int value = 0;
  std::string name = {};
  std::vector<Expr> children = {};
};

}  // namespace embedded

template <>
struct hoist::Traversal<embedded::Expr> {
  using Expr = embedded::Expr;
  static std::size_t arity(const Expr& e) { return e->children.size(); }
  static const Expr& child(const Expr& e, std::size_t i) { return e->children[i]; }
  static Expr rebuild(const Expr& e, std::span<Expr> children) {
    return std::make_shared<embedded::Node>(
        embedded::Node{e->sort, e->value, e->name, {children.begin(), children.end()}});
  }
  static const void* identity(const Expr& e) { return e.get(); }
  static embedded::Sort head(const Expr& e) { return e->sort; }
  static bool equal(const Expr& a, const Expr& b) {
    return a->sort == b->sort && a->value == b->value && a->name == b->name &&
           std::ranges::equal(a->children, b->children, equal);
  }
};

namespace embedded {
namespace {

using hoist::Term;

constexpr std::array<std::pair<std::string_view, Sort>, 4> operators{
    {{"add", Sort::add}, {"mul", Sort::mul}, {"neg", Sort::neg}, {"sum", Sort::sum}}};

Expr make(Node node) { return std::make_shared<Node>(std::move(node)); }

hoist::pack::Mapping<Expr> mapping() {
  hoist::pack::Mapping<Expr> words;
  for (const auto& entry : operators) {
    const Sort sort = entry.second;
    words.symbol(entry.first, sort,
                 sort == Sort::sum   ? hoist::pack::any_arity
                 : sort == Sort::neg ? 1
                                     : 2,
                 [sort](std::span<Expr> children) {
                   return make({sort, 0, {}, {children.begin(), children.end()}});
                 });
  }
  const auto small_number = [](std::int64_t value) -> std::optional<Expr> {
    if (value > 1'000'000) return std::nullopt;
    return make({Sort::number, static_cast<int>(value)});
  };
  words.integers(
      Sort::number, [](const Expr& e) { return e->value; }, small_number);
  words.reals(Sort::opaque, [](const Expr& /*e*/) { return std::nullopt; }, {});
  words.names(
      Sort::name, [](const Expr& e) { return e->name; },
      [](const std::string& name) {
        return make({Sort::name, 0, name});
      });
  return words;
}

Expr expr_of(const Term& term) {
  if (term.is(Term::Kind::integer)) return make({Sort::number, static_cast<int>(term.as_integer())});
  Node node{term.is_symbol() ? Sort::name : Sort::opaque, 0, std::string(term.name())};
  for (const auto& entry : operators) {
    if (entry.first == term.name()) node = {entry.second};
  }
  for (const Term& child : term.children()) node.children.push_back(expr_of(child));
  return make(std::move(node));
}

Expr expr(std::string_view text) { return expr_of(hoist::term::parse(text)); }

hoist::pack::Library library() {
  hoist::pack::Library packs;
  packs.load_text("laws", R"(
operator add: assoc comm
rule cancel: ?x + neg(?x) => 0
)");
  packs.load_text("simplify", R"(
rule addZero: ?x + 0 => ?x
rule factor: ?a * ?v + ?b * ?v => (?a + ?b) * ?v
rule fold: ?a + ?b => ?c where isInt(?a), isInt(?b), ?c = eval(?a + ?b)
rule negNeg: neg(neg(?x)) => ?x
rule drop: sum(?xs..., 0, ?ys...) => sum(?xs..., ?ys...)
rule inside: ?x * ?y => ?x where occurs(?y, ?x)
rule rename: u => v
rule foreign: transpose(?x) => shuffle(?x)
strategy tidy = addZero <+ factor <+ fold <+ negNeg <+ drop <+ inside <+ rename <+ foreign
strategy everywhere(s) = try(s) ; all(everywhere(s))
rule shift: ?x * 2 => shl(?x, 1)
)");
  return packs;
}

std::string random_text(std::mt19937& random, int depth) {
  if (depth == 0) return std::array{"0", "1", "u", "v"}[random() % 4];
  const std::size_t which = random() % 8;
  std::string text = std::array{"add", "add", "mul", "mul", "sum", "neg", "neg", "f"}[which];
  text += "(" + random_text(random, depth - 1);
  for (std::size_t more = which < 4 ? 1 : which == 4 ? 2 : 0; more > 0; --more) {
    text += ", " + random_text(random, static_cast<int>(random() % static_cast<unsigned>(depth)));
  }
  return text + ")";
}

TEST_CASE("a pack gives on a user's tree what it gives on terms") {
  const hoist::pack::Library packs = library();
  for (const char* expression : {"norm(tidy)", "innermost(tidy <+ cancel)", "everywhere(tidy)",
                                 "best(size, topdown(tidy), bottomup(tidy), id)"}) {
    const hoist::Strategy<Term> on_terms = packs.strategy(expression);
    const hoist::Strategy<Expr> on_trees = hoist::pack::embed(packs, expression, mapping());
    CHECK(hoist::to_string(on_trees) == expression);
    std::mt19937 random(1);
    for (int trial = 0; trial < 120; ++trial) {
      const std::string text = random_text(random, 4);
      INFO(expression, " on ", text);
      REQUIRE(
          hoist::Traversal<Expr>::equal(*on_trees(expr(text)), expr_of(*on_terms(hoist::term::parse(text)))));
    }
  }
}

TEST_CASE("the nodes that a rule binds are the tree's own, also modulo laws") {
  const Expr input = expr("neg(g(y)) + f(x) + g(y)");
  const Expr kept = input->children[0]->children[1];
  const Expr output = *hoist::pack::embed(library(), "cancel", mapping())(input);
  CHECK(std::ranges::count(output->children, kept) == 1);
  CHECK(*hoist::pack::embed(library(), "addZero", mapping())(make({Sort::add, 0, {}, {kept, expr("0")}})) ==
        kept);
}

/// Whether the rule `r` of a pack rewrites one tree to the other.
bool rewrites(const std::string& pack, std::string_view from, std::string_view to,
              hoist::pack::Registry registry = {}) {
  hoist::pack::Library packs(std::move(registry));
  packs.load_text("own", pack);
  const auto result = hoist::pack::embed(packs, "r", mapping())(expr(from));
  return result && hoist::Traversal<Expr>::equal(*result, expr(to));
}

TEST_CASE("a function that replaces a leaf test may accept any node of a user's tree") {
  hoist::pack::Registry registry;
  registry.add_predicate("isInt", [](const Term& term) { return term.name() == "add"; });
  CHECK(rewrites("rule r: neg(?x) => ?x where isInt(?x)", "neg(1 + 1)", "1 + 1", registry));
}

TEST_CASE("every standard leaf test bounds how deeply a rule looks into a user's tree") {
  hoist::pack::Library packs;
  packs.load_text("own", "rule r: neg(?x) => ?x where isVariable(?x)");
  CHECK(hoist::pack::embed(packs, "r", mapping()).properties().depth == 2);
}

TEST_CASE("on a user's tree, laws also hold for a rule that does not mention their operator") {
  CHECK(rewrites("operator add: comm\nrule r: ?x * ?x => ?x", "(u + v) * (v + u)", "u + v"));
  CHECK(rewrites("operator add: unit(0)\nrule r: neg(neg(?x)) => ?x", "neg(neg(u) + 0)", "u"));
}

TEST_CASE("a deep right side is prepared for a user's tree without stack") {
  constexpr std::size_t depth = 100'000;
  std::string pack = "rule r: ?x * 2 => ";
  for (std::size_t i = 0; i < depth; ++i) pack += "neg(";
  CHECK(!rewrites(pack + "?x" + std::string(depth, ')'), "u * 3", "u"));
}

TEST_CASE("a strict mapping does not take a truth value for a name") {
  hoist::pack::Library packs;
  packs.load_text("own", "rule r: ?x * ?x => true");
  CHECK((*hoist::pack::embed(packs, "r", mapping())(expr("u * u")))->name == "true");
  CHECK_THROWS_AS(static_cast<void>(hoist::pack::embed(packs, "r", mapping().strict())),
                  hoist::support::InputError);
}

TEST_CASE("what the mapping cannot build is refused") {
  const auto result = hoist::pack::embed(library(), "fold", mapping())(expr("1000000 + 1"));
  CHECK(result.failure().message() == "fold failed: the mapping cannot build its result");
  try {
    static_cast<void>(hoist::pack::embed(library(), "shift", mapping()));
    FAIL("no error");
  } catch (const hoist::support::InputError& error) {
    const std::string message = error.what();
    CHECK(message.find("simplify.hoist:12:") != std::string::npos);
    CHECK(message.find("the mapping has no node for shl(?x, 1)") != std::string::npos);
  }
}

}  // namespace
}  // namespace embedded
