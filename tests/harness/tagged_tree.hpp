#pragma once

// A user's tree that can hold any first-order term. A node's `tag` is data that is no child, and that the
// mapping does not name; in the term that it is made from, it is the attribute `tag`.

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "hoist/pack/embed.hpp"

namespace hoist::test {

struct TaggedNode;
using Tagged = std::shared_ptr<const TaggedNode>;

struct TaggedNode {
  /// A symbol; `#` for a number, and `$` for a name.
  std::string head;
  Term leaf;
  std::int64_t tag = 0;
  std::vector<Tagged> children = {};
};

/// How often a child has been looked at.
inline std::size_t children_visited = 0;

}  // namespace hoist::test

template <>
struct hoist::Traversal<hoist::test::Tagged> {
  using Tagged = test::Tagged;
  static std::size_t arity(const Tagged& node) { return node->children.size(); }
  static const Tagged& child(const Tagged& node, std::size_t index) {
    ++test::children_visited;
    return node->children[index];
  }
  static Tagged rebuild(const Tagged& node, std::span<Tagged> children) {
    return std::make_shared<test::TaggedNode>(
        test::TaggedNode{node->head, node->leaf, node->tag, {children.begin(), children.end()}});
  }
  static const void* identity(const Tagged& node) { return node.get(); }
  static std::string_view head(const Tagged& node) { return node->head; }
  static bool equal(const Tagged& a, const Tagged& b) {
    return a == b || (a->head == b->head && a->leaf == b->leaf && a->tag == b->tag &&
                      std::ranges::equal(a->children, b->children, equal));
  }
};

namespace hoist::test {

inline Term with_tag(const Term& term, std::int64_t tag) {
  return tag == 0 ? term : term.with_attribute(term::Symbol("tag"), Term::integer(tag));
}

inline Tagged tree_of(const Term& term) {
  TaggedNode node{term.arity() != 0  ? std::string(term.name())
                  : term.is_symbol() ? "$"
                                     : "#",
                  term.arity() == 0 ? term.with_attributes({}) : Term()};
  if (const Term& tag = term.attribute(term::Symbol("tag"))) node.tag = tag.as_integer();
  for (const Term& child : term.children()) node.children.push_back(tree_of(child));
  return std::make_shared<TaggedNode>(std::move(node));
}

inline Term term_of(const Tagged& node) {
  std::vector<Term> children;
  for (const Tagged& child : node->children) children.push_back(term_of(child));
  return with_tag(node->leaf ? node->leaf : Term::call(term::Symbol(node->head), children), node->tag);
}

/// The symbols must outlive the mapping.
inline pack::Mapping<Tagged> tagged_mapping(std::initializer_list<std::string_view> symbols) {
  pack::Mapping<Tagged> mapping;
  for (const std::string_view symbol : symbols) {
    mapping.symbol(symbol, symbol, pack::any_arity, [symbol](std::span<Tagged> children) {
      if (children.empty()) return tree_of(Term::call(symbol));
      return Tagged(std::make_shared<TaggedNode>(
          TaggedNode{std::string(symbol), {}, 0, {children.begin(), children.end()}}));
    });
  }
  mapping.integers(
      "#", [](const Tagged& node) { return node->leaf.as_integer(); },
      [](std::int64_t value) { return tree_of(Term::integer(value)); });
  mapping.names(
      "$", [](const Tagged& node) { return std::string(node->leaf.name()); },
      [](const std::string& name) { return tree_of(Term::call(name)); });
  return mapping;
}

}  // namespace hoist::test
