#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "hoist/core/detail/folder.hpp"
#include "hoist/pack/detail/tree_rule.hpp"
#include "hoist/term/traversal.hpp"

namespace hoist::pack::detail {

/// One attempt of a rule on a user's tree.
template <class P>
class Translation {
 public:
  Translation(const Mapping<P>& mapping, Traversal<P>& traversal)
      : mapping_(mapping), traversal_(traversal) {}

  static std::span<const Word> words(const Mapping<P>& mapping) { return mapping.words_; }
  static const auto& head(const Mapping<P>& mapping, std::size_t word) { return mapping.entries_[word].head; }

  std::optional<P> apply(const TreeRule& rule, const P& node) {
    if (!rule.direct) {
      const std::optional<Term> result = rule.matcher->apply(read(node));
      return result ? write(*result) : std::nullopt;
    }
    slots_.clear();
    if (!match(rule.left, node) || (rule.matcher && !conditions_hold(rule))) return std::nullopt;
    return build(rule.right);
  }

  /// Whether a rule applied, but the tree could not hold its result. Forgets it.
  bool take_refusal() { return std::exchange(refused_, false); }

 private:
  bool fits(std::size_t word, const P& node) const {
    const auto& entry = mapping_.entries_[word];
    const std::size_t arity = mapping_.words_[word].arity;
    return traversal_.head(node) == entry.head && (arity == any_arity || traversal_.arity(node) == arity) &&
           (!entry.test || entry.test(node));
  }

  /// Slots are numbered in the order in which they are first met.
  bool match(const Shape& shape, const P& node) {
    if (shape.slot != Shape::none) {
      if (shape.slot < slots_.size()) return traversal_.equal(slots_[shape.slot], node);
      slots_.push_back(node);
      return true;
    }
    if (!fits(shape.word, node) || traversal_.arity(node) != shape.children.size()) return false;
    if (const auto& read_leaf = mapping_.entries_[shape.word].read) return read_leaf(node) == shape.label;
    for (std::size_t i = 0; i < shape.children.size(); ++i) {
      if (!match(shape.children[i], traversal_.child(node, i))) return false;
    }
    return true;
  }

  bool conditions_hold(const TreeRule& rule) {
    for (const std::size_t slot : rule.leaf_slots) {
      if (traversal_.arity(slots_[slot]) != 0) return false;
    }
    std::vector<Term> inputs;
    inputs.reserve(rule.read_slots.size());
    for (const std::size_t slot : rule.read_slots) inputs.push_back(read(slots_[slot]));
    const std::optional<Term> outputs = rule.matcher->apply(Term::list(inputs));
    if (!outputs) return false;
    for (const Term& output : outputs->children()) {
      std::optional<P> written = write(output);
      if (!written) return false;
      slots_.push_back(std::move(*written));
    }
    return true;
  }

  std::optional<P> build(const Shape& shape) {
    if (shape.slot != Shape::none) return slots_[shape.slot];
    std::vector<P> children;
    children.reserve(shape.children.size());
    for (const Shape& part : shape.children) {
      std::optional<P> child = build(part);
      if (!child) return std::nullopt;
      children.push_back(std::move(*child));
    }
    return make(shape.word, shape.label, children);
  }

  std::optional<P> make(std::size_t word, const Term& label, std::span<P> children) {
    std::optional<P> made;
    if (word < mapping_.entries_.size()) made = mapping_.entries_[word].make(label, children);
    refused_ = refused_ || !made;
    return made;
  }

  /// A subtree as a term, for a condition or the general matcher.
  Term read(const P& root) {
    if (traversal_.arity(root) == 0) return read_node(root, {});
    const auto combine = [this](const P& node, std::span<const Term> children) {
      return read_node(node, children);
    };
    return hoist::detail::Folder<P, Term, decltype(combine)>(root, combine, traversal_).finish();
  }

  Term read_node(const P& node, std::span<const Term> children) {
    Term term;
    for (std::size_t word = 0; !term && word < mapping_.words_.size(); ++word) {
      if (!fits(word, node)) continue;
      const auto& read_leaf = mapping_.entries_[word].read;
      term = read_leaf ? read_leaf(node) : Term::call(mapping_.words_[word].symbol, children);
    }
    if (!term) term = Term::call(stand_in_for(node), children);
    originals_.try_emplace(term.identity(), term, node);
    return term;
  }

  /// A symbol for a node that has no word: the same for equal nodes.
  term::Symbol stand_in_for(const P& node) {
    for (const auto& known : nameless_) {
      if (traversal_.head(known.second) == traversal_.head(node) && traversal_.equal(known.second, node))
        return known.first;
    }
    nameless_.emplace_back(term::Symbol("<node " + std::to_string(nameless_.size()) + ">"), node);
    return nameless_.back().first;
  }

  /// What was read comes back as the very nodes that it was read from.
  std::optional<P> write(const Term& root) {
    if (root.arity() == 0) return write_node(root, {});
    const auto combine = [this](const Term& term, std::span<const std::optional<P>> parts) {
      return write_node(term, parts);
    };
    return hoist::detail::Folder<Term, std::optional<P>, decltype(combine)>(
               root, combine, hoist::detail::stateless_traversal<Term>)
        .finish();
  }

  std::optional<P> write_node(const Term& term, std::span<const std::optional<P>> parts) {
    if (const auto found = originals_.find(term.identity()); found != originals_.end())
      return found->second.second;
    std::vector<P> children;
    for (const std::optional<P>& part : parts) {
      if (!part) return std::nullopt;
      children.push_back(*part);
    }
    for (const auto& known : nameless_) {
      if (!term.is(known.first, traversal_.arity(known.second))) continue;
      return children.empty() ? known.second : P(traversal_.rebuild(known.second, std::span<P>(children)));
    }
    return make(find_word(mapping_.words_, term), term, children);
  }

  const Mapping<P>& mapping_;
  Traversal<P>& traversal_;
  std::vector<P> slots_;
  std::unordered_map<const void*, std::pair<Term, P>> originals_;
  std::vector<std::pair<term::Symbol, P>> nameless_;
  bool refused_ = false;
};

}  // namespace hoist::pack::detail
