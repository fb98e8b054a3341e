#include "hoist/core/unique.hpp"

#include <doctest/doctest.h>

#include <stdexcept>

#include "hoist/core.hpp"

namespace owning {

struct Node {
  explicit Node(char symbol, std::size_t arity = 0) : head(symbol), children(arity) { ++alive; }
  ~Node() { --alive; }

  char head;
  std::vector<std::unique_ptr<Node>> children;
  static inline int alive = 0;
};

}  // namespace owning

template <>
struct hoist::Traversal<const owning::Node*> : hoist::UniqueTree<owning::Node> {
  static std::size_t arity(const owning::Node* node) { return node->children.size(); }
  static std::unique_ptr<owning::Node>& slot(owning::Node& node, std::size_t i) { return node.children[i]; }
  static std::unique_ptr<owning::Node> shell(const owning::Node& node) {
    return std::make_unique<owning::Node>(node.head, node.children.size());
  }
};

namespace owning {
namespace {

using View = const Node*;

template <class... Children>
std::unique_ptr<Node> make(char head, Children... children) {
  auto node = std::make_unique<Node>(head);
  (node->children.push_back(std::move(children)), ...);
  return node;
}

/// In prefix order: a letter for each node.
std::string letters(const Node& node) {
  std::string text(1, node.head);
  for (const auto& child : node.children) text += letters(*child);
  return text;
}

hoist::Strategy<View> rules() {
  return hoist::rule<View>(
             "rules",
             [](View node) -> std::optional<View> {
               if (node->head == 'x') throw std::runtime_error("x");
               if (node->head == 'c') return hoist::adopt(make('p', make('q'), make('g', make('r'))));
               if (node->children.empty()) return std::nullopt;
               const View first = node->children[0].get();
               if (node->head == 'g') return first;
               if (node->head == 'd') return hoist::adopt(std::make_unique<Node>('f', 2), {first, first});
               if (node->head == 'k')
                 return hoist::adopt(std::make_unique<Node>('f', 2), {first, first->children[0].get()});
               return std::nullopt;
             })
      .pure();
}

TEST_CASE("a tree of unique_ptr is rewritten in place, and every node has one owner afterwards") {
  auto root = make('w', make('h', make('a')), make('g', make('b')), make('d', make('d', make('c'))),
                   make('k', make('h', make('a'))));
  const Node* untouched = root->children[0].get();
  REQUIRE(hoist::rewrite_in_place(hoist::innermost(rules()), root).changed());
  CHECK(letters(*root) == "whabffpqrpqrfpqrpqrfhaa");
  CHECK(Node::alive == static_cast<int>(letters(*root).size()));
  CHECK(root->children[0].get() == untouched);

  root = make('g', make('g', make('a')));
  REQUIRE(hoist::rewrite_in_place(hoist::norm(rules()), root).changed());
  CHECK(letters(*root) == "a");
  CHECK(Node::alive == 1);
}

TEST_CASE("a failure, a stop or an exception leaves a tree of unique_ptr whole") {
  auto root = make('w', make('d', make('c')), make('x'));
  const auto first = hoist::child(0, hoist::innermost(rules()));
  CHECK(hoist::rewrite_in_place(first >> hoist::fail, root).failed());
  CHECK(hoist::rewrite_in_place(first, root, {.fuel = 1}).stopped());
  CHECK_THROWS_AS(static_cast<void>(hoist::rewrite_in_place(hoist::innermost(rules()), root)),
                  std::runtime_error);
  CHECK(first(root.get()).failure().message().find("rewrite_in_place") != std::string::npos);
  CHECK(letters(*root) == "wdcx");
  CHECK(Node::alive == 4);
}

}  // namespace
}  // namespace owning
