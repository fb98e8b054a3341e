#pragma once

// A typed tree of two sorts, with a member of every kind that a derived mapping knows.

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "hoist/pack/derive.hpp"

namespace typed_tree {

enum class Type : std::uint8_t { u8 = 8, u64 = 64 };
constexpr auto enum_names(Type /*any*/) {
  return std::array{std::pair{Type::u8, "u8"}, std::pair{Type::u64, "u64"}};
}

struct ExprNode;
struct StmtNode;
using Expr = std::shared_ptr<const ExprNode>;
using Stmt = std::shared_ptr<const StmtNode>;

// clang-format off
struct Layout { BOOST_HANA_DEFINE_STRUCT(Layout, (std::vector<int>, sizes), (std::optional<float>, scale)); };
struct Case { BOOST_HANA_DEFINE_STRUCT(Case, (int, label), (Stmt, body)); };

struct Number { BOOST_HANA_DEFINE_STRUCT(Number, (std::uint64_t, value), (Type, type)); };
struct Real { BOOST_HANA_DEFINE_STRUCT(Real, (float, value)); };
struct Truth { BOOST_HANA_DEFINE_STRUCT(Truth, (bool, value)); };
struct Variable { BOOST_HANA_DEFINE_STRUCT(Variable, (std::string, name), (Type, type)); };
struct Add { BOOST_HANA_DEFINE_STRUCT(Add, (Expr, left), (Expr, right), (Type, type)); };
struct Sub { BOOST_HANA_DEFINE_STRUCT(Sub, (Expr, left), (Expr, right), (Type, type)); };
struct Less { BOOST_HANA_DEFINE_STRUCT(Less, (Expr, left), (Expr, right)); };
struct Call { BOOST_HANA_DEFINE_STRUCT(Call, (std::string, callee), (std::vector<Expr>, arguments), (Layout, layout), (const void*, origin)); };

struct Skip {};
struct Print { BOOST_HANA_DEFINE_STRUCT(Print, (Expr, value)); };
struct Branch { BOOST_HANA_DEFINE_STRUCT(Branch, (Expr, condition), (Stmt, then), (std::optional<Stmt>, otherwise)); };
struct Switch { BOOST_HANA_DEFINE_STRUCT(Switch, (Expr, value), (std::vector<Case>, cases)); };
// clang-format on

struct ExprNode {
  std::variant<Number, Real, Truth, Variable, Add, Sub, Less, Call> form;
  int line = 0;
};
struct StmtNode : std::variant<Skip, Print, Branch, Switch> {};

using Ast = hoist::Sorts<Expr, Stmt>;

}  // namespace typed_tree

template <>
struct hoist::Traversal<typed_tree::Ast>
    : hoist::Adapt<hoist::Variant<typed_tree::Expr, &typed_tree::ExprNode::form>,
                   hoist::Variant<typed_tree::Stmt>> {};

namespace typed_tree {

using Tree = hoist::Traversal<Ast>;

inline hoist::pack::Mapping<Ast> mapping() {
  using namespace hoist::pack;
  return derive_mapping<Ast>(as_literal(&Number::value), as_literal(&Real::value), as_literal(&Truth::value),
                             as_name(&Variable::name), as_symbol<Less>("lt"));
}

inline Type type_of(const Expr& node) {
  const auto* number = Tree::get_if<Number>(node);
  return number != nullptr ? number->type : Type::u8;
}
inline Expr number(std::uint64_t value, Type type = Type::u8) { return Tree::make(Number{value, type}); }
inline Expr variable(std::string name) { return Tree::make(Variable{std::move(name), Type::u8}); }
inline Expr add(const Expr& left, const Expr& right) { return Tree::make(Add{left, right, type_of(left)}); }
inline Expr sub(const Expr& left, const Expr& right) { return Tree::make(Sub{left, right, type_of(left)}); }

}  // namespace typed_tree
