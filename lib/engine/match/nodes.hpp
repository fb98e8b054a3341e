#pragma once

// The two kinds of node that the matcher is compiled for. Both classes have the same members.

#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "hoist/match/rule.hpp"
#include "hoist/match/subject.hpp"
#include "hoist/term/detail/make.hpp"

namespace hoist::pack::matching {

/// Whether `term` has the symbol, the kind or the literal at the root of `pattern`, whatever its attributes.
inline bool has_label_of(const Term& term, const Term& pattern) {
  if (term.head() != pattern.head()) return false;
  if (term.is(term::Kind::call) || pattern.arity() != 0 || term.is(term::Kind::list) || term == pattern)
    return true;
  return (term.has_attributes() || pattern.has_attributes()) &&
         term.with_attributes({}) == pattern.with_attributes({});
}

struct TermNodes {
  using Node = Term;
  /// A child that is kept for a while. It converts to a `Node`.
  using Held = std::reference_wrapper<const Term>;

  /// The node, if it is a term.
  static const Term* term(const Term& node) { return &node; }
  /// The node as a term, for a function that takes only those; and back.
  static const Term& view(const Term& node) { return node; }
  static const Term& view_under(const Rule& /*laws*/, const Term& node) { return node; }
  static const Term& of(const Term& term) { return term; }
  static Term of(Term&& term) { return std::move(term); }

  static bool answers_to(const Term& node, const Term& pattern) { return has_label_of(node, pattern); }
  static bool is_sum(const Term& node, const Laws& laws) { return node.is(laws.symbol, 2); }
  static bool has_members(const Term& /*node*/) { return false; }
  static bool is_boundary(const Term& /*node*/) { return false; }
  /// That of the empty name is the type of a lambda's parameter.
  static const Term& attribute(const Term& node, term::Symbol name) {
    return name.empty() ? node.parameter_type() : node.attribute(name);
  }
  static std::uint32_t head(const Term& node) { return node.head(); }
  static term::Kind kind(const Term& node) { return node.kind(); }
  static std::size_t arity(const Term& node) { return node.arity(); }
  static const Term& child(const Term& node, std::size_t index) { return node[index]; }
  static std::span<const Term> children(const Term& node) { return node.children(); }
  static bool equal(const Term& left, const Term& right) { return left == right; }
  static std::uint64_t identity(const Term& node) {
    return reinterpret_cast<std::uintptr_t>(node.identity());
  }
  static std::shared_ptr<const void> keep(const Term& node) { return std::make_shared<Term>(node); }
  /// What `?f` is in `?f(…)`.
  static Term head_of(const Term& call) {
    return Term::call(call.symbol()).with_attributes(call.attributes());
  }

  template <class Try>
  static bool any_member(const Term& node, const Try& attempt) {
    return attempt(node);
  }

  /// A node of the program like the root of `label`, or null. It may move from `children`.
  static Term make(const Term& label, std::span<Term> children) { return label.rebuild(children); }
  static Term make(term::Symbol symbol, std::span<Term> children) {
    return term::detail::make_call(symbol, children);
  }
  /// The same for a whole term.
  static Term import(Term term) { return term; }
};

/// A node of a subject, with its view if it came from one; or else a term, which a condition has built.
struct Value {
  Term term = {};
  Subject::Node node = 0;
  bool is_node = false;

  explicit operator bool() const { return is_node || term; }
};

class SubjectNodes {
 public:
  using Node = Value;
  using Held = Value;

  explicit SubjectNodes(Subject& subject) : subject_(subject) {}

  static Value at(Subject::Node node) { return {{}, node, true}; }
  static const Term* term(const Value& value) { return value.is_node ? nullptr : &value.term; }

  /// Views are equal only if their nodes are: data that the subject does not name becomes an attribute.
  Term view(const Value& value) { return view(value, nullptr); }
  /// The same, but a node with several names goes by one that has laws in the rule.
  Term view_under(const Rule& laws, const Value& value) { return view(value, &laws); }
  [[nodiscard]] Value of(Term term) const;

  bool answers_to(const Value& value, const Term& pattern) {
    return value.is_node ? subject_.answers_to(value.node, pattern) : has_label_of(value.term, pattern);
  }
  bool is_sum(const Value& value, const Laws& laws);
  bool has_members(const Value& value) { return value.is_node && !subject_.members(value.node).empty(); }
  bool is_boundary(const Value& value) { return value.is_node && subject_.is_boundary(value.node); }
  Value attribute(const Value& value, term::Symbol name) {
    return {!value.is_node ? TermNodes::attribute(value.term, name)
            : name.empty() ? Term()
                           : subject_.attribute(value.node, name)};
  }
  std::uint32_t head(const Value& value) {
    if (!value.is_node) return value.term.head();
    return subject_.members(value.node).empty() ? subject_.head(value.node) : Subject::several_names;
  }
  term::Kind kind(const Value& value);
  std::size_t arity(const Value& value) {
    return value.is_node ? subject_.arity(value.node) : value.term.arity();
  }
  Value child(const Value& value, std::size_t index) {
    return value.is_node ? at(subject_.child(value.node, index)) : of(value.term[index]);
  }
  std::vector<Value> children(const Value& value);
  bool equal(const Value& left, const Value& right) {
    return left.is_node && right.is_node ? subject_.equal(left.node, right.node) : view(left) == view(right);
  }
  std::uint64_t identity(const Value& value) { return subject_.identity(value.node); }
  std::shared_ptr<const void> keep(const Value& value) { return subject_.keep(value.node); }
  Value head_of(const Value& call);

  template <class Try>
  bool any_member(const Value& value, const Try& attempt) {
    const std::span<const Subject::Node> members =
        value.is_node ? subject_.members(value.node) : std::span<const Subject::Node>();
    for (const Subject::Node member : members) {
      if (attempt(at(member))) return true;
    }
    return members.empty() && attempt(value);
  }

  Value make(const Term& label, std::span<Value> children);
  Value make(term::Symbol symbol, std::span<Value> children) { return make(Term::call(symbol), children); }
  Value import(const Term& term);

  [[nodiscard]] Subject& subject() const { return subject_; }
  [[nodiscard]] bool has_views() const { return !originals_.empty(); }
  /// Whether the subject could not hold a node that it was asked to make.
  [[nodiscard]] bool has_refused() const { return has_refused_; }

 private:
  /// One of the sets of nodes that have one label, one arity and the same data.
  struct Variety {
    /// One such node, over the children of the first node that had this label.
    Subject::Node example;
    /// The label, with this variety's number as an attribute if the label does not say all.
    Term marked;
  };

  Term view(const Value& value, const Rule* laws);
  Term boundary(Subject::Node node);
  Term marked_label(Subject::Node node, const Rule* laws);
  Value make_node(const Term& label, std::span<const Value> children);
  std::vector<Subject::Node> nodes_under(Subject::Node node);

  Subject& subject_;
  std::vector<Variety> varieties_;
  std::unordered_map<Term, std::vector<std::size_t>> varieties_by_label_;
  /// By the identity of each view, which the entry keeps alive.
  std::unordered_map<const void*, Value> originals_;
  /// The nodes that views show as leaves, by their identities.
  std::unordered_map<std::uint64_t, Term> boundaries_;
  /// Marks are numbered from here, so that one which was kept in a fact is not taken for one of these.
  std::int64_t first_mark_ = 0;
  bool has_refused_ = false;
};

}  // namespace hoist::pack::matching
