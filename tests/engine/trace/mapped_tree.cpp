// `verify` and `why-not` on a user's own tree, from the command.
#ifdef HOIST_HAS_BUILTIN

#include <doctest/doctest.h>

#include <algorithm>

#include <hoist/builtin/mapped_codec.hpp>
#include <hoist/builtin/replay.hpp>
#include <hoist/pack/embed.hpp>

#include "expression.hpp"
#include "session.hpp"

namespace trace_test::own {

struct Tree {
  /// `n` for a number, `+` for a sum, and `c` for a call, which packs have no name for.
  char kind;
  std::int64_t value = 0;
  std::int64_t width = 8;
  std::vector<Tree> children = {};
};

}  // namespace trace_test::own

template <>
struct hoist::Traversal<trace_test::own::Tree> {
  using Tree = trace_test::own::Tree;
  static std::size_t arity(const Tree& tree) { return tree.children.size(); }
  static const Tree& child(const Tree& tree, std::size_t index) { return tree.children[index]; }
  static Tree rebuild(const Tree& tree, std::span<Tree> children) {
    return {tree.kind, tree.value, tree.width, {children.begin(), children.end()}};
  }
  static char head(const Tree& tree) { return tree.kind; }
  static bool equal(const Tree& a, const Tree& b) {
    return a.kind == b.kind && a.value == b.value && a.width == b.width &&
           std::ranges::equal(a.children, b.children, equal);
  }
  static std::string print(const Tree& tree) { return tree.kind + std::to_string(tree.value); }
};

namespace trace_test::own {

hoist::pack::Mapping<Tree> mapping() {
  const auto sum = [](std::span<Tree> parts) { return Tree{'+', 0, 8, {parts.begin(), parts.end()}}; };
  const auto number = [](const std::int64_t& value) { return std::optional(Tree{'n', value}); };
  hoist::pack::Mapping<Tree> made;
  made.symbol("add", '+', 2, sum)
      .symbol("addExact", '+', 2, sum, [](const Tree& tree) { return tree.value == 1; })
      .integers(
          'n', [](const Tree& tree) { return std::optional(tree.value); }, number)
      .attribute("width", [](const Tree& tree) { return tree.width; })
      .predicate("isPure", [](const Tree& tree) { return tree.kind != 'c' || tree.value == 0; });
  return made;
}

}  // namespace trace_test::own

template <>
struct hoist::trace::Codec<trace_test::own::Tree>
    : MappedCodec<trace_test::own::Tree, trace_test::own::mapping> {};

namespace trace_test::own {
namespace {

TEST_CASE("a pack's steps on a user's tree verify, and are explained, without the user's code") {
  const Session session;
  hoist::pack::Library library(hoist::pack::registry_for(mapping()));
  library.load_text("own", R"(
rule fold: add{width: ?w}(?a:int, ?b:int) => $(wrap(?w, ?a + ?b))
rule dropPure: addExact(?x, 7) => 7 where isPure(?x)
)");
  const Tree pure{'+', 1, 8, {{'c', 0}, {'n', 7}}};
  const Tree impure{'+', 1, 8, {{'c', 5, 16}, {'n', 7}}};
  const Tree input{'c', 0, 8, {pure, impure, {'+', 0, 8, {{'n', 200}, {'n', 100}}}}};
  const std::string strategy = "innermost(rules)";
  REQUIRE(hoist::trace::record(session.folder.file("t"), hoist::pack::embed(library, strategy, mapping()),
                               input, {}, hoist::builtin::record_options(library, strategy)));

  const ProcessResult verified = session.hoist({"trace", "verify", "t"});
  CHECK(verified.out + verified.err == "2 steps verified\n");
  CHECK(contains(session.why_not("dropPure"), "the condition `isPure(?x)` is false"));
  CHECK(session.hoist({"trace", "view", "t", "-o", "page.html", "--why-not", "dropPure"}).succeeded());

  session.folder.write("wrong", replaced(session.read("t"), "wrap(?w,", "wrap(16,"));
  CHECK(contains(session.hoist({"trace", "verify", "wrong"}).err,
                 "step 2: fold at 2: the rule gives another result"));
  session.folder.write("denied", replaced(session.read("t"), R"({"label":"true"})", R"({"label":"maybe"})"));
  CHECK(contains(session.hoist({"trace", "verify", "denied"}).err,
                 "step 1: dropPure at 0: the rule does not apply"));
}

TEST_CASE("a saturation's step backwards on a user's tree is checked against its rule") {
  const Session session;
  hoist::pack::Library library(hoist::pack::registry_for(mapping()));
  library.load_text("own",
                    "rule one: ?x + 1 => ?x + 2\nrule three: ?x + 3 => ?x + 2\nrule same: ?x + ?x => 0\n");
  const auto plus = [](int constant) { return Tree{'+', 0, 8, {{'n', 9}, {'n', constant}}}; };
  const std::string strategy = "saturate(rules)";
  REQUIRE(hoist::trace::record(session.folder.file("t"), hoist::pack::embed(library, strategy, mapping()),
                               Tree{'+', 0, 8, {plus(1), plus(3)}}, {},
                               hoist::builtin::record_options(library, strategy)));
  const ProcessResult verified = session.hoist({"trace", "verify", "t"});
  CHECK(verified.out + verified.err == "3 steps verified\n");

  session.folder.write("wrong", replaced(session.read("t"), R"("rule":"~one")", R"("rule":"~three")"));
  CHECK(contains(session.hoist({"trace", "verify", "wrong"}).err, "the rule does not lead back"));
}

}  // namespace
}  // namespace trace_test::own

#endif
