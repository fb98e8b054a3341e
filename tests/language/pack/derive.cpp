#include "hoist/pack/derive.hpp"

#include <doctest/doctest.h>

#include <map>

#include "harness/typed_tree.hpp"

namespace typed_tree {
namespace {

using hoist::Term;
namespace pack = hoist::pack;

hoist::Strategy<Ast> embedded(const std::string& text, const pack::Mapping<Ast>& words = mapping(),
                              std::string_view strategy = "r") {
  pack::Library library(pack::registry_for(words));
  library.load_text("own", text);
  return pack::embed(library, strategy, words);
}

/// What the rule `r` makes of the input, as `Adapt` prints it.
std::string after(const std::string& text, const Ast& input, const pack::Mapping<Ast>& words = mapping()) {
  const auto result = embedded(text, words)(input);
  return result ? Tree::print(*result) : "failed";
}

template <class Action>
std::string error_of(const Action& action) {
  try {
    static_cast<void>(action());
  } catch (const hoist::support::InputError& error) {
    const hoist::support::Diagnostic& first = error.diagnostics().front();
    return first.place.to_string() + ": " + first.message + "; " + first.fix;
  }
  return "no error";
}

TEST_CASE("a derived mapping reads attributes, and gives a new node those of the replaced one") {
  const Expr u = variable("u");
  CHECK(after("rule r: ?x - ?x => 0", sub(u, u)) == "Number(0, u8)");
  CHECK(after("rule r: ?x - ?x => 0{type: u64}", sub(u, u)) == "Number(0, u64)");
  CHECK(after("rule r: sub{type: u64}(?x, ?x) => 0", sub(u, u)) == "failed");
  CHECK(after("rule r: ?x - ?x => 0{type: u7}", sub(u, u)) == "failed");
  CHECK(after("rule r: add{type: u8}(?a:int, ?b:int) => $(wrap(8, ?a + ?b))",
              add(number(200), number(100))) == "Number(44, u8)");
  CHECK(after("rule r: ?x + ?x => ?x - 1", add(u, u)) == "Sub(Variable(\"u\", u8), Number(1, u8), u8)");
  CHECK(after("rule r: u + ?c => v + ?c", add(u, number(1))) ==
        "Add(Variable(\"v\", u8), Number(1, u8), u8)");
}

TEST_CASE("a new node takes from its operands what the replaced node lacks, and is never left without") {
  const Expr test = Tree::make(Less{number(1), number(2)});
  CHECK(after("rule r: ?x{type: ?t} < ?y => 0{type: ?t} < ?y - ?x", test) ==
        "Less(Number(0, u8), Sub(Number(2, u8), Number(1, u8), u8))");
  CHECK(after("rule r: ?x < ?y => 0 < ?y - ?x", test) == "failed");
  CHECK(after("rule r: ?x < ?y => lt{type: u8}(?y, ?x)", test) == "failed");
}

TEST_CASE("a derived mapping has truth values, floats, and integers as far as its members reach") {
  CHECK(after("rule r: ?a:int < ?b:int => $(?a < ?b)", Tree::make(Less{number(1), number(2)})) ==
        "Truth(true)");
  CHECK(after("rule r: true => false", Tree::make(Truth{true})) == "Truth(false)");
  CHECK(after("rule r: true => false", variable("true")) == "failed");
  CHECK(after("rule r: ?a:float => $(?a * 2.0)", Tree::make(Real{0.25F})) == "Real(0.5)");
  const std::string fold = "rule r: ?a:int + ?b:int => $(?a + ?b)";
  const Expr most = number(~std::uint64_t{0}, Type::u64);
  CHECK(after(fold, add(most, number(0, Type::u64))) == "Number(18446744073709551615, u64)");
  CHECK(after(fold, add(most, number(1, Type::u64))) == "failed");
  CHECK(after("rule r: 0xFFFFFFFFFFFFFFFF => 1", most) == "Number(1, u64)");
  CHECK(after("rule r: ?c:int => -1", most) == "failed");
}

TEST_CASE("attributes may be strings, lists, optionals and structs, and children may be of several sorts") {
  const Expr u = variable("u");
  const Expr call = Tree::make(Call{"f", {u, number(1)}, {{2, 3}, std::nullopt}, &u});
  const auto result = embedded(R"(rule r: call{callee: "f", layout: layout([?a, ?b], none)}(?xs...)
                                    => call{layout: layout([?b, ?a], 0.5)}(?xs..., ?xs...))")(call);
  REQUIRE(result);
  CHECK(Tree::equal(*result, Tree::make(Call{"f", {u, number(1), u, number(1)}, {{3, 2}, 0.5F}, &u})));

  const Stmt print = Tree::make(Print{u});
  const Stmt branch = Tree::make(Branch{u, print, std::nullopt});
  CHECK(Tree::equal(*embedded("rule r: branch(?c, ?s) => branch(?c, ?s, ?s)")(branch),
                    Tree::make(Branch{u, print, print})));
  CHECK(after("rule r: branch(?c, ?s) => branch(?s, ?c)", branch) == "failed");
  CHECK(after("rule r: branch(?c, ?s) => branch(?c, ?s, ?s, ?s)", branch) == "failed");
  CHECK(after("rule r: branch(?c, ?s) => branch(?c)", branch) == "failed");

  const Stmt other = Tree::make(Print{number(1)});
  const Stmt cases = Tree::make(Switch{u, {{7, print}, {8, other}}});
  CHECK(Tree::equal(*embedded("rule r: switch(?x, ?a, ?b) => switch(?x, ?b, ?a)")(cases),
                    Tree::make(Switch{u, {{7, other}, {8, print}}})));
  CHECK(after("rule r: switch(?x, ?a, ?b) => switch(?x, ?a)", cases) == "failed");
}

TEST_CASE("an attribute with a setter is given to what the makers make") {
  pack::Mapping<Ast> words = mapping();
  words.attribute(
      "line",
      [](const Ast& node) {
        return node.get_if<Expr>() != nullptr ? std::optional(node.get<Expr>()->line) : std::nullopt;
      },
      [](const Ast& node, int line) {
        return Ast(std::make_shared<ExprNode>(ExprNode{node.get<Expr>()->form, line}));
      });
  const Expr input = std::make_shared<ExprNode>(ExprNode{Sub{number(1), number(1), Type::u8}, 12});
  CHECK(embedded("rule r: ?x - ?x => 0", words)(input)->get<Expr>()->line == 12);
  CHECK(embedded("rule r: sub{line: ?n}(?x, ?x) => 0{line: $(?n + 1)}", words)(input)->get<Expr>()->line ==
        13);
  CHECK(after("rule r: ?x - ?x => 0{line: first}", input, words) == "failed");
}

TEST_CASE("a strategy for each child asks the mapping what the node is") {
  const std::string zero = "rule r: ?x - ?x => 0";
  const Expr same = sub(number(1), number(1));
  const auto on_the_left = embedded(zero, mapping(), "@add(r, id)");
  CHECK(Tree::equal(*on_the_left(Ast(add(same, same))), add(number(0), same)));
  CHECK(!on_the_left(Ast(sub(same, same))));
  CHECK(error_of([&] {
          return embedded(zero, mapping().strict(), "@add(r)");
        }).find("no node 'add' of arity 1") != std::string::npos);
}

struct Leaves {
  using Value = int;
  std::optional<int> operator()(const Ast& node, hoist::Facts<Ast>& facts) const {
    int count = Tree::arity(node) == 0 ? 1 : 0;
    for (std::size_t i = 0; i < Tree::arity(node); ++i)
      count += facts.of(*this, facts.child(node, i)).value_or(0);
    return count;
  }
};

TEST_CASE("a pack calls the predicates and the analyses of the mapping") {
  using Ranges = std::map<std::string, int>;
  pack::Mapping<Ast> words = mapping();
  words.predicate("isCall", [](const Ast& node) { return Tree::get_if<Call>(node) != nullptr; })
      .analysis("leaves", Leaves())
      .analysis("limit", [](const Ast& node, hoist::Context& context) {
        const auto* use = Tree::get_if<Variable>(node);
        const Ranges& ranges = context.state<Ranges>();
        return use != nullptr && ranges.contains(use->name) ? std::optional(ranges.at(use->name))
                                                            : std::nullopt;
      });
  const Expr u = variable("u");
  const Expr call = Tree::make(Call{});
  CHECK(after("rule r: ?x - ?x => 0 where !isCall(?x)", sub(u, u), words) == "Number(0, u8)");
  CHECK(after("rule r: ?x - ?x => 0 where !isCall(?x)", sub(call, call), words) == "failed");
  CHECK(after("rule r: ?x:isCall + ?y => ?y", add(call, u), words) == Tree::print(u));
  CHECK(after("rule r: ?x + ? => $(leaves(?x))", add(sub(u, add(u, u)), u), words) == "Number(3, u8)");

  Ranges ranges{{"u", 9}};
  const auto below = embedded("rule r: ?x < ?c:int => true where limit(?x) < ?c", words);
  CHECK(hoist::run(below, Ast(Tree::make(Less{u, number(10)})), {.state = {ranges}}));
  CHECK(!hoist::run(below, Ast(Tree::make(Less{u, number(9)})), {.state = {ranges}}));
  CHECK(!hoist::run(below, Ast(Tree::make(Less{call, number(10)})), {.state = {ranges}}));
}

TEST_CASE("a pack's analysis that reads the context is not kept from one place to another") {
  pack::Mapping<Ast> words = mapping();
  words.analysis("level", [](const Ast& /*node*/, hoist::Context& context) { return context.depth(); });
  const auto numbered =
      embedded("analysis here(?x) = $(level(?x))\nrule r: ?m @ (? - ?) => $(here(?m))", words, "tryAll(r)");
  CHECK(numbered.properties().reads_context);
  CHECK(!embedded("rule r: ?x - ?x => 0", words).properties().reads_context);
  const Expr shared = sub(number(0), number(0));
  CHECK(Tree::equal(*numbered(Ast(add(shared, add(shared, number(9))))),
                    add(number(1), add(number(2), number(9)))));
}

TEST_CASE("a pack's analysis is computed once for each node, in bounded stack") {
  int asked = 0;
  pack::Mapping<Ast> words = mapping();
  words.predicate("counted", [&asked](const Ast& /*node*/) { return ++asked > 0; });
  const auto simplify = embedded(R"(
analysis low(?c:int) = ?c
analysis low(?x:counted + ?y) = $(max(low(?x), low(?y)))
rule r: ?x + 7 => ?x where low(?x) > 7
)",
                                 words, "tryAll(r)");
  constexpr int levels = 40;
  Expr doubled = number(1);
  for (int i = 0; i < levels; ++i) doubled = add(add(doubled, doubled), number(7));
  CHECK(!simplify(Ast(doubled)).changed());
  CHECK(asked == 2 * levels - 1);

  std::vector<Expr> chain{number(8)};
  for (int i = 0; i < 5'000; ++i) chain.push_back(add(chain.back(), number(1)));
  asked = 0;
  CHECK(Tree::identity(*simplify(Ast(add(chain.back(), number(7))))) == chain.back().get());
  CHECK(asked < 3 * 5'000);
  while (!chain.empty()) chain.pop_back();
}

TEST_CASE("what the mapping lacks is an error at its place") {
  CHECK(error_of([] { return embedded("rule r:\n  ?x - sub{typ: u8}(?x, ?y) => ?y"); }) ==
        "own.hoist:2:8: rule 'r' cannot rewrite this kind of tree: the mapping has no attribute 'typ'; did "
        "you mean 'type'?");
  CHECK(error_of([] { return embedded("rule r: ?x - ?x => 0{width: 8}"); }).find("no attribute 'width'") !=
        std::string::npos);
  CHECK(error_of([] { return embedded("analysis w(?x{width: ?w}) = ?w\nrule r: ?x - ?x => $(w(?x))"); })
            .starts_with("own.hoist:1:12: 'w' cannot be used on this kind of tree: the mapping has no "
                         "attribute 'width'"));

  const std::string foreign = "rule r: ?x - mull(?x, 1) => 0";
  CHECK(after(foreign, number(1)) == "failed");
  CHECK(error_of([&] { return embedded(foreign, mapping().strict()); })
            .starts_with("own.hoist:1:14: rule 'r' cannot rewrite this kind of tree: the mapping has no node "
                         "for mull(?x, 1)"));
  const std::string partly = "rule r: (mull(?x, 1) | ?x - 0) => ?x";
  CHECK(after(partly, sub(number(1), number(0))) == "Number(1, u8)");
  CHECK(error_of([&] { return embedded(partly, mapping().strict()); }).starts_with("own.hoist:1:10: "));
  const std::string in_analysis = "analysis low(mull(?x, ?)) = 0\nrule r: ?x - ?x => $(low(?x))";
  CHECK(error_of([&] { return embedded(in_analysis); }) == "no error");
  CHECK(error_of([&] { return embedded(in_analysis, mapping().strict()); }).starts_with("own.hoist:1:14: "));
}

TEST_CASE("a pack may be loaded before the mapping that has its predicates") {
  pack::Registry registry;
  registry.accept_subject_functions();
  pack::Library library(registry);
  library.load_text("own", "rule r: ?x - ?x => 0 where isPure(?x)");
  const auto pure = [](const Ast& /*node*/) { return true; };
  CHECK(pack::embed(library, "r", mapping().predicate("isPure", pure))(Ast(sub(number(1), number(1)))));
  CHECK(error_of([&] { return pack::embed(library, "r", mapping().predicate("isPur", pure)); }) ==
        "own.hoist:1:28: rule 'r' cannot rewrite this kind of tree: the mapping has no predicate or analysis "
        "'isPure'; did you mean 'isPur'?");
}

}  // namespace
}  // namespace typed_tree
