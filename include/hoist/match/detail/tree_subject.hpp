#pragma once

#include <forward_list>
#include <memory>
#include <type_traits>
#include <vector>

#include "hoist/match/mapping.hpp"
#include "hoist/match/subject.hpp"

namespace hoist::pack::detail {

/// A user's tree, for one try of a choice of rules. A node is the address of its handle.
template <class P>
class TreeSubject final : public Subject {
 public:
  TreeSubject(const Mapping<P>& mapping, Traversal<P>& traversal)
      : mapping_(mapping), traversal_(traversal) {}

  static std::span<const Word> words(const Mapping<P>& mapping) { return mapping.words_; }
  static Node at(const P& handle) { return reinterpret_cast<Node>(std::addressof(handle)); }
  static const P& handle(Node node) { return *reinterpret_cast<const P*>(node); }  // NOLINT(*-int-to-ptr)

  Term label(Node node) override {
    Term found;
    any_word(node, [&](std::size_t word) { return static_cast<bool>(found = label_by(word, node)); });
    return found;
  }

  std::uint32_t head(Node node) override {
    std::uint32_t found = nameless;
    any_word(node, [&](std::size_t word) {
      std::uint32_t own = mapping_.words_[word].symbol.id();
      if (const Term leaf = own == nameless ? label_by(word, node) : Term()) own = leaf.head();
      if (own != nameless) found = found == nameless ? own : several_names;
      return found == several_names;
    });
    return found;
  }

  bool answers_to(Node node, const Term& pattern) override {
    return any_word(node, [&](std::size_t word) {
      if (!mapping_.entries_[word].read) return pattern.is(mapping_.words_[word].symbol);
      if (pattern.arity() != 0 || !pattern.is(mapping_.words_[word].kind)) return false;
      // A symbol that has a word of its own is no name.
      if (pattern.is_symbol() && !mapping_.words_[find_word(mapping_.words_, pattern, 0)].symbol.empty())
        return false;
      return label_by(word, node) == pattern.with_attributes({});
    });
  }

  std::size_t arity(Node node) override { return traversal_.arity(handle(node)); }

  Node child(Node node, std::size_t index) override {
    if constexpr (std::is_same_v<decltype(traversal_.child(handle(node), index)), const P&>) {
      return at(traversal_.child(handle(node), index));
    } else {
      return hold(traversal_.child(handle(node), index));
    }
  }

  bool equal(Node left, Node right) override {
    return left == right || traversal_.equal(handle(left), handle(right));
  }

  std::uint64_t identity(Node node) override {
    if constexpr (HasIdentity<P>) return identity_of(traversal_, handle(node));
    return node;
  }

  std::optional<Node> make(const Term& label, std::span<const Node> children) override {
    const std::size_t word = find_word(mapping_.words_, label, children.size());
    if (word == mapping_.words_.size()) return std::nullopt;
    std::vector<P> handles = handles_of(children);
    std::optional<P> made = mapping_.entries_[word].make(label, handles);
    return made ? std::optional(hold(std::move(*made))) : std::nullopt;
  }

  Node rebuild(Node like, std::span<const Node> children) override {
    std::vector<P> handles = handles_of(children);
    return hold(traversal_.rebuild(handle(like), std::span<P>(handles)));
  }

  std::shared_ptr<const void> keep(Node node) override {
    if constexpr (HasIdentity<P>) return std::make_shared<P>(handle(node));
    return nullptr;
  }

 private:
  template <class Accept>
  bool any_word(Node node, const Accept& accept) {
    const auto own_head = traversal_.head(handle(node));
    for (std::size_t word = 0; word < mapping_.entries_.size(); ++word) {
      const auto& entry = mapping_.entries_[word];
      if (!(entry.head == own_head)) continue;
      const std::size_t wanted = mapping_.words_[word].arity;
      if ((wanted == any_arity || wanted == arity(node)) && (!entry.test || entry.test(handle(node))) &&
          accept(word))
        return true;
    }
    return false;
  }

  Term label_by(std::size_t word, Node node) const {
    const auto& read = mapping_.entries_[word].read;
    return read ? read(handle(node)) : Term::call(mapping_.words_[word].symbol);
  }

  static std::vector<P> handles_of(std::span<const Node> nodes) {
    std::vector<P> handles;
    handles.reserve(nodes.size());
    for (const Node node : nodes) handles.push_back(handle(node));
    return handles;
  }

  Node hold(P made) { return at(held_.emplace_front(std::move(made))); }

  const Mapping<P>& mapping_;
  Traversal<P>& traversal_;
  std::forward_list<P> held_;
};

}  // namespace hoist::pack::detail
