#pragma once

#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "subject.hpp"

namespace hoist::graph {

/// The pure operations below one value, as a term. Each node has its type and the attributes that rules ask
/// for, so that values of different types are different terms. Whatever else the operations use is a leaf.
class Region {
 public:
  /// With `opens_shared`, it goes on through values that have other uses.
  Region(Editor& editor, GraphSubject& subject, const Vocabulary& vocabulary, Value root, bool opens_shared);

  /// Whether the value's definition is pure, and one that the rules name: no other could take part in a step.
  [[nodiscard]] static bool may_hold(Ir& ir, const Vocabulary& vocabulary, Value value);

  [[nodiscard]] const Term& term() const { return term_; }
  /// The operations that nothing else needs, the root's included.
  [[nodiscard]] std::span<const Op> own_operations() const { return own_; }
  [[nodiscard]] std::span<const Op> leaf_operations() const { return leaf_operations_; }
  /// Whether a pure operation is a leaf only because it has other uses.
  [[nodiscard]] bool has_shared_leaves() const { return has_shared_leaves_; }
  /// How many operations a term needs, beside those that stay whatever replaces the root.
  [[nodiscard]] std::size_t operations_for(const Term& term) const;

  /// The term of a value that was made of the region's leaves. `draft` then uses the value for that term.
  Term describe(Value value);
  /// Call it when described values have been erased, with the value that is the root now.
  void read_again(Value root);
  /// A term as a node of the subject. With `copies_top`, its root is made even if there is a value for it.
  [[nodiscard]] pack::Subject::Node draft(const Term& term, bool copies_top);

 private:
  using Drafts = std::unordered_map<Term, pack::Subject::Node>;

  pack::Subject::Node draft(const Term& term, bool copies_top, Drafts& drafts);
  void add_leaf(Value value);
  [[nodiscard]] Term label_of(Value value, const Term& name, std::vector<Term> own, std::size_t uses);

  Editor& editor_;
  Ir& ir_;
  GraphSubject& subject_;
  std::span<const term::Symbol> attributes_;
  const CommonAttributes& common_ = CommonAttributes::get();

  Term term_;
  std::vector<Op> own_;
  std::vector<Op> leaf_operations_;
  bool has_shared_leaves_ = false;
  std::unordered_set<Term> shared_terms_;

  std::unordered_map<Value, Term> leaf_terms_;
  std::unordered_map<Term, Value> leaf_values_;
  std::unordered_map<Value, Term> terms_;
  std::unordered_map<Term, Value> values_;
  /// For each label, the part of it that makes the operation again.
  std::unordered_map<Term, Term> written_labels_;
};

}  // namespace hoist::graph
