#include "hoist/builtin/mapped_codec.hpp"

#include <doctest/doctest.h>

#include "harness/typed_tree.hpp"
#include "hoist/term/parser.hpp"

template <>
struct hoist::trace::Codec<typed_tree::Ast>
    : hoist::trace::MappedCodec<typed_tree::Ast, typed_tree::mapping> {};

namespace typed_tree {
namespace {

namespace trace = hoist::trace;

trace::NodeId encoded(trace::Nodes& nodes, const Ast& program) {
  Tree traversal;
  return trace::Encoder<Ast>(nodes, traversal).encode(program);
}

TEST_CASE("a mapped codec writes the terms that packs see, and builds the tree again") {
  const Expr most = number(~std::uint64_t{0}, Type::u64);
  const Expr call = Tree::make(Call{"f \"g\"", {most, Tree::make(Real{0.5F})}, {{2}, std::nullopt}, nullptr});
  const Stmt print = Tree::make(Print{sub(variable("u"), call)});
  const Ast program = Tree::make(Branch{Tree::make(Truth{true}), print, Tree::make(Skip{})});
  trace::Nodes nodes;
  const trace::NodeId root = encoded(nodes, program);
  CHECK(Tree::equal(trace::Decoder<Ast>(nodes).decode(root), program));
  CHECK(trace::Decoder<hoist::Term>(nodes).decode(root) ==
        hoist::term::parse(R"(branch(true, print(sub{type: u8}(u{type: u8},
      call{callee: "f \"g\"", layout: layout([2], none)}(18446744073709551615{type: u64}, 0.5))), skip))"));
}

TEST_CASE("a mapped codec refuses to build what the trace does not say") {
  const Stmt skip = Tree::make(Skip{});
  for (const Ast& program :
       {Ast(Tree::make(Switch{number(1), {{7, skip}}})), Ast(Tree::make(Print{nullptr}))}) {
    trace::Nodes nodes;
    const trace::NodeId root = encoded(nodes, program);
    CHECK_THROWS_AS(trace::Decoder<Ast>(nodes).decode(root), hoist::support::InputError);
  }
}

}  // namespace
}  // namespace typed_tree
