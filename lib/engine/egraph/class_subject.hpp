#pragma once

#include <deque>
#include <functional>
#include <utility>
#include <vector>

#include "class_facts.hpp"
#include "hoist/match/subject.hpp"
#include "host_nodes.hpp"
#include "representatives.hpp"

namespace hoist::egraph {

/// A snapshot, for the general matcher. At any moment it is one term: each place that holds a class shows the
/// member that the search is trying there, and otherwise the class's smallest term. So a match is a match of
/// that term, which is what an explanation needs, and a function that recurses meets no cycle.
class ClassSubject final : public pack::Subject {
 public:
  /// `explainer` and `host` may be null.
  ClassSubject(Graph& graph, const Snapshot& snapshot, Representatives& representatives, Explainer* explainer,
               HostNodes* host)
      : graph_(graph),
        operators_(graph.operators()),
        snapshot_(snapshot),
        representatives_(representatives),
        explainer_(explainer),
        host_(host) {}

  /// The nodes that are handed out while it lives last no longer.
  class Attempt {
   public:
    explicit Attempt(ClassSubject& subject)
        : subject_(subject),
          first_place_(std::exchange(subject.first_place_, subject.used_)),
          first_witness_(std::exchange(subject.first_witness_, subject.witnesses_.size())) {}
    Attempt(const Attempt&) = delete;
    Attempt& operator=(const Attempt&) = delete;
    ~Attempt() {
      subject_.used_ = std::exchange(subject_.first_place_, first_place_);
      subject_.witnesses_.resize(std::exchange(subject_.first_witness_, first_witness_));
    }

   private:
    ClassSubject& subject_;
    std::size_t first_place_;
    std::size_t first_witness_;
  };

  /// Members are offered to the matcher for `depth` levels, the node's own included.
  [[nodiscard]] Node at(Id owner, std::uint32_t depth);
  [[nodiscard]] Node at(const Member& member, std::uint32_t depth);
  /// `no_id` for a node that the matcher has made.
  [[nodiscard]] static Id class_of(Node node);

  /// Adds what the matcher has made for a term of the class `replaced` to the graph. `no_id` if the host
  /// refuses it.
  [[nodiscard]] Id commit(Node node, Id replaced);
  /// The term that the node now shows, in the explainer's graph. A class whose fact was asked for shows a
  /// term that has it.
  [[nodiscard]] Id ground(Node node);
  /// What the facts that this attempt has asked for rest on.
  [[nodiscard]] Explainer::EvidenceId evidence();
  /// The same, and that each member which it has looked at is of its class: a rule may ask two shapes of one
  /// variable.
  [[nodiscard]] Explainer::EvidenceId evidence_with_members();
  /// The term that the node now shows, but for the places for which `replacement` gives another.
  [[nodiscard]] Term term_with(Node node, const std::function<Term(Node)>& replacement);

  [[nodiscard]] ClassFacts& facts() { return facts_; }

  Term label(Node node) override;
  std::uint32_t head(Node node) override { return form(node).head(); }
  bool answers_to(Node node, const Term& pattern) override;
  Term attribute(Node node, term::Symbol name) override { return form(node).attribute(name); }
  std::vector<Term> attributes(Node node) override;
  std::size_t arity(Node node) override { return operators_.arity(op(node)); }
  Node child(Node node, std::size_t index) override;
  bool equal(Node left, Node right) override;
  std::span<const Node> members(Node node) override;
  Term as_term(Node node) override;
  std::optional<Term> call(term::Symbol name, Node node) override;
  std::optional<Term> fact(const pack::Clauses& analysis, Node node) override;
  std::optional<Node> make(const Term& label, std::span<const Node> children) override;
  Node rebuild(Node like, std::span<const Node> children) override;

 private:
  /// A node is the address of one of these, or an odd number for the smallest term of a class.
  struct Place {
    enum class Kind : std::uint8_t { whole_class, member, made };

    Kind kind;
    std::uint32_t depth;
    Id owner;
    Op op;
    term::Symbol binder_name;
    /// How many made nodes have this made node as a child.
    std::uint32_t uses;
    const Member* member;
    /// For a member, the place of its class.
    Place* above;
    /// For a class: the member that was last looked at, and the smallest. Null until there is need.
    Place* shown;
    Place* smallest;
    /// A class's members, or else the children. Filled on demand.
    std::vector<Node> parts;
  };

  [[nodiscard]] static Place* place_of(Node node) {
    return node % 2 == 0 ? reinterpret_cast<Place*>(node) : nullptr;
  }  // NOLINT(*-int-to-ptr)
  [[nodiscard]] static Node node_of(const Place& place) { return reinterpret_cast<Node>(&place); }
  Place& new_place(Place::Kind kind, Id owner, std::uint32_t depth);
  Place& place_for(const Member& member, std::uint32_t depth, Place* above);
  Place& smallest_at(Place& whole_class);
  Node made(Op op, term::Symbol binder_name, std::span<const Node> children);

  /// A look at a member makes its class show it.
  Op op(Node node);
  const Term& form(Node node) { return operators_.form(op(node)); }
  std::span<const Node> children(Place& place);
  /// The member or the made node that shows there; null for a class that has not been looked into.
  [[nodiscard]] static Place* shown(Node node);
  [[nodiscard]] bool shows_smallest(Node node) const;

  /// Completes the nodes that the matcher has made.
  std::optional<Node> in_host(Node node);
  template <class Value, class Whole, class Combine>
  Value fold(Node root, const Whole& whole, const Combine& combine);

  Graph& graph_;
  Operators& operators_;
  const Snapshot& snapshot_;
  Representatives& representatives_;
  Explainer* explainer_;
  HostNodes* host_;
  ClassFacts facts_{*this, snapshot_, representatives_, explainer_};

  std::deque<Place> places_;
  std::size_t first_place_ = 0;
  std::size_t used_ = 0;
  /// A node whose fact has been asked for, and a term that has it.
  struct Witness {
    Node node = 0;
    Id term = no_id;
    Explainer::EvidenceId evidence = Explainer::no_evidence;
  };
  /// This attempt's start at `first_witness_`.
  std::vector<Witness> witnesses_;
  std::size_t first_witness_ = 0;
};

}  // namespace hoist::egraph
