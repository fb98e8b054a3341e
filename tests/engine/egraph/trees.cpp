#include <doctest/doctest.h>

#include "harness/typed_tree.hpp"
#include "hoist/pack/embed.hpp"

namespace typed_tree {
namespace {

struct StepCounter : hoist::Observer<Ast> {
  void on_step(const hoist::Step<Ast>& step) override {
    steps += std::string(step.rule.text()) + "@" + std::to_string(step.path.size()) + " ";
  }
  std::string steps;
};

TEST_CASE("a user's tree is saturated, and makes each new node with the type of its place") {
  hoist::pack::Library library(hoist::pack::registry_for(mapping()));
  library.load_text("own",
                    "rule regroup: (?a + ?b) - ?c => ?a + (?b - ?c)\nrule same: ?x - ?x => 0\nrule fold: "
                    "?a:int + ?b:int => $(?a + ?b)");
  const hoist::Strategy<Ast> simplify = hoist::pack::embed(library, "saturate(rules)", mapping());
  const Expr u = variable("u");
  const Expr most = number(~std::uint64_t{0}, Type::u64);

  StepCounter counter;
  const Ast test = Tree::make(Less{sub(add(u, number(1)), number(1)), sub(most, most)});
  CHECK(Tree::print(*hoist::run(simplify, test, {.observers = {&counter}})) ==
        "Less(Add(Variable(\"u\", u8), Number(0, u8), u8), Number(0, u64))");
  CHECK(counter.steps == "regroup@1 same@2 same@1 ");

  // The sum does not fit in a node, so that rule does not apply.
  CHECK(simplify(Ast(add(most, most))).status() == hoist::Status::unchanged);

  // What packs cannot see is kept, and tells nodes apart.
  const int origin = 0;
  const Expr here = Tree::make(Call{"f", {sub(u, u)}, {}, &origin});
  const Expr elsewhere = Tree::make(Call{"f", {number(0)}, {}, nullptr});
  const Ast expected = sub(Tree::make(Call{"f", {number(0)}, {}, &origin}), elsewhere);
  CHECK(Tree::equal(*simplify(Ast(sub(here, elsewhere))), expected));
}

}  // namespace
}  // namespace typed_tree
