// Folds constants in a typed syntax tree, each at its own width, by rules written in the pack language. The
// traversal, the mapping and the trace's codec are all derived from the structs.

#include <array>
#include <cstdint>
#include <iostream>
#include <memory>
#include <string>
#include <variant>

#include <hoist/embed.hpp>

enum class Type : std::uint8_t { u8, i8, u32 };

struct Node;
using Expr = std::shared_ptr<const Node>;

// clang-format off
struct Number { BOOST_HANA_DEFINE_STRUCT(Number, (std::int64_t, value), (Type, type)); };
struct Truth { BOOST_HANA_DEFINE_STRUCT(Truth, (bool, value)); };
struct Variable { BOOST_HANA_DEFINE_STRUCT(Variable, (std::string, name), (Type, type)); };
struct Add { BOOST_HANA_DEFINE_STRUCT(Add, (Expr, left), (Expr, right), (Type, type)); };
struct Sub { BOOST_HANA_DEFINE_STRUCT(Sub, (Expr, left), (Expr, right), (Type, type)); };
struct Less { BOOST_HANA_DEFINE_STRUCT(Less, (Expr, left), (Expr, right)); };
// clang-format on

struct Node : std::variant<Number, Truth, Variable, Add, Sub, Less> {};

constexpr auto enum_names(Type /*any*/) { return std::array{"u8", "i8", "u32"}; }

template <>
struct hoist::Traversal<Expr> : hoist::Adapt<hoist::Variant<Expr>> {};

hoist::pack::Mapping<Expr> mapping() {
  using namespace hoist::pack;
  return derive_mapping<Expr>(as_literal(&Number::value), as_literal(&Truth::value), as_name(&Variable::name),
                              as_symbol<Less>("lt"));
}

template <>
struct hoist::trace::Codec<Expr> : hoist::trace::MappedCodec<Expr, mapping> {};

constexpr const char* rules = R"(
function fit(u8, ?n) = $(wrap(8, ?n))
function fit(i8, ?n) = $(signed(8, ?n))
function fit(u32, ?n) = $(wrap(32, ?n))

rule foldAdd: add{type: ?t}(?a:int, ?b:int) => $(fit(?t, ?a + ?b))
rule subSelf: ?x - ?x => 0
rule neverNegative: ?x{type: (u8 | u32)} < 0 => false
)";

int main(int argc, char** argv) {
  hoist::pack::Library library;
  library.load_text("typed", rules);
  const hoist::Strategy<Expr> simplify = hoist::pack::embed(library, "innermost(rules)", mapping().strict());

  using Tree = hoist::Traversal<Expr>;
  const auto number = [](std::int64_t value, Type type) { return Tree::make(Number{value, type}); };
  const auto sum = [&](std::int64_t a, std::int64_t b, Type type) {
    return Tree::make(Add{number(a, type), number(b, type), type});
  };
  const Expr u = Tree::make(Variable{"u", Type::u8});
  const Expr s = Tree::make(Variable{"s", Type::i8});
  const Expr zero = Tree::make(Sub{u, u, Type::u8});
  const Expr may_be_negative = Tree::make(Less{s, number(0, Type::i8)});

  // With the pack in the trace, `hoist trace verify` and `why-not` need nothing of this program.
  const hoist::trace::RecordOptions with_packs = hoist::builtin::record_options(library, "innermost(rules)");
  const std::string path = argc > 1 ? argv[1] : "typed_ast.jsonl";
  bool right = true;
  const auto show = [&](const Expr& input, const Expr& expected) {
    const Expr output = *hoist::trace::record(path, simplify, input, {}, with_packs);
    std::cout << Tree::print(input) << " becomes " << Tree::print(output) << '\n';
    right = right && Tree::equal(output, expected);
  };
  show(sum(200, 100, Type::u8), number(44, Type::u8));
  show(sum(100, 100, Type::i8), number(-56, Type::i8));
  show(sum(200, 100, Type::u32), number(300, Type::u32));
  show(zero, number(0, Type::u8));
  show(may_be_negative, may_be_negative);
  show(Tree::make(Less{u, zero}), Tree::make(Truth{false}));
  return right ? 0 : 1;
}
