// Applies rules written in the pack language to a class hierarchy.

#include <iostream>
#include <memory>
#include <string>

#include <hoist/core/hierarchy.hpp>
#include <hoist/pack/embed.hpp>

struct Node {
  virtual ~Node() = default;
};
using Expr = std::shared_ptr<const Node>;

struct Number : Node {
  explicit Number(std::int64_t given) : value(given) {}
  std::int64_t value;
};
struct Load : Node {
  explicit Load(std::string given) : address(std::move(given)) {}
  std::string address;
};
struct Add : Node {
  Add(Expr first, Expr second) : left(std::move(first)), right(std::move(second)) {}
  Expr left;
  Expr right;
};

template <>
struct hoist::Traversal<Expr>
    : hoist::Adapt<
          hoist::Hierarchy<Expr, hoist::Class<Number, &Number::value>, hoist::Class<Load, &Load::address>,
                           hoist::Class<Add, &Add::left, &Add::right>>> {};
using Tree = hoist::Traversal<Expr>;

Expr number(std::int64_t value) { return Tree::make(Number(value)); }
Expr add(Expr left, Expr right) { return Tree::make(Add(std::move(left), std::move(right))); }

int main() {
  hoist::pack::Library library;
  library.load_text("offsets", R"(
    rule addZero: ?x + 0 => ?x
    rule merge: (?x + ?a) + ?b => ?x + ?c where isInt(?a), isInt(?b), ?c = eval(?a + ?b)
  )");

  // Packs have no word for a Load, so only a pattern variable matches one.
  hoist::pack::Mapping<Expr> mapping;
  mapping.symbol("add", Tree::head_of<Add>, 2, [](std::span<Expr> parts) { return add(parts[0], parts[1]); })
      .integers(
          Tree::head_of<Number>, [](const Expr& e) { return Tree::get_if<Number>(e)->value; }, number);
  const hoist::Strategy<Expr> simplify = hoist::pack::embed(library, "innermost(addZero <+ merge)", mapping);

  const Expr load = Tree::make(Load("p"));
  const Expr input = add(add(load, number(4)), number(-4));
  const Expr output = *simplify(input);
  std::cout << Tree::print(input) << " becomes " << Tree::print(output) << '\n';
  return output == load ? 0 : 1;
}
