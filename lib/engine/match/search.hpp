#pragma once

// A backtracking search in continuation-passing style: each function matches its part, and calls `next`
// once for each way that it can, until `next` returns true. It then undoes what it bound.

#include <optional>
#include <span>
#include <vector>

#include "hoist/core/context.hpp"
#include "hoist/match/detail/attempt.hpp"
#include "hoist/match/near_miss.hpp"
#include "straight.hpp"

namespace hoist::pack::matching {

/// A borrowed `bool()`: the rest of the search.
class Next {
 public:
  template <class Callable>
  Next(const Callable& callable)  // NOLINT(google-explicit-constructor): stands for the lambda
      : callable_(&callable),
        call_([](const void* erased) { return (*static_cast<const Callable*>(erased))(); }) {}

  bool operator()() const { return call_(callable_); }

 private:
  const void* callable_;
  bool (*call_)(const void*);
};

/// The failure that a search met when it had come furthest.
struct Obstacle {
  NearMiss::Reason reason = NearMiss::Reason::shape;
  /// How many parts and conditions had been entered; 0 if nothing has failed.
  std::size_t progress = 0;
  /// Null for a condition that came to false or to nothing.
  const Pattern* pattern = nullptr;
  std::optional<std::size_t> condition;
  Term subject;
  /// `subject` is a sum, none of whose remaining operands would do.
  bool among_operands = false;
  /// For each variable, its value if it was bound; a run is a list.
  std::vector<Term> values;
  /// For each binder above `pattern`, the name of the one that it met.
  std::vector<term::Symbol> binder_names;
};

/// Whether `subject` uses no binder of the pattern but those that `variable` lists.
[[nodiscard]] bool in_scope(const Pattern& variable, const Term& subject);

template <class Nodes>
class OperandSearch;

/// The matcher. `Nodes` is one of the classes in nodes.hpp.
template <class Nodes>
class Search {
 public:
  using Node = typename Nodes::Node;
  using Held = typename Nodes::Held;

  Search(const CompiledRule& rule, Nodes& nodes, Obstacle* obstacle = nullptr)
      : rule_(rule),
        nodes_(nodes),
        theory_(rule.rule, nodes),
        bindings_(rule.variables.size()),
        binders_(rule.binder_count),
        obstacle_(obstacle) {}

  /// The right side, for the first match whose conditions hold; else null. Throws `GaveUp`, as all do.
  [[nodiscard]] Node apply(const Node& subject);

  /// The same for a clause, whose left side is a call.
  [[nodiscard]] Node apply_to_arguments(std::span<const Node> arguments);

  /// Calls `found` for matches whose conditions hold, until it returns true. Variables get single operands
  /// before any gets a group, and a match is left out if another is sure to come.
  bool find(const Node& subject, Next found);
  /// The same, but with every match.
  bool find_all(const Node& subject, Next found);

  /// For a caller that has matched the left side itself: binds a variable, and then goes on from there.
  void bind(std::uint32_t slot, const Node& value) { bindings_[slot] = {&value, 1, true}; }
  [[nodiscard]] const Node& bound(std::uint32_t slot) const { return *bindings_[slot].first; }
  [[nodiscard]] Node test_and_finish();

  /// While `found` runs: the right side, with the operands around it that the pattern did not take.
  [[nodiscard]] Node result();
  /// While `found` runs: whether the right side has a value. If not, that is an obstacle, past the last
  /// condition.
  [[nodiscard]] bool has_result() {
    const Progress entered(*this);
    const hoist::detail::Override<std::optional<std::size_t>> checking(condition_, rule_.conditions.size());
    return !rule_.right.may_fail || result() || fail(Reason::condition, nullptr, Node());
  }
  /// While `found` runs: a variable's value, as `Match::bindings` has it.
  [[nodiscard]] Term value_of(std::size_t slot);

 private:
  friend class OperandSearch<Nodes>;
  using Reason = NearMiss::Reason;

  /// Counts a part as entered while it lives.
  class Progress {
   public:
    explicit Progress(Search& search) : count_(++search.progress_) {}
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress() { --count_; }

   private:
    std::size_t& count_;
  };

  [[nodiscard]] Node build(const Builder& builder) {
    return Build<Nodes>(builder, theory_, bindings_.all().data(), binders_.all().data()).result();
  }

  /// Tries `match_left` with single operands, and then again with groups if any were passed over.
  template <class MatchLeft>
  bool in_two_passes(const MatchLeft& match_left, Next found);
  /// Builds the right side into `built`. If it has no value, another match may give it one.
  bool take_result(Node& built);
  bool match_whole(const Pattern& pattern, const Node& subject, Next next);
  bool match(const Pattern& pattern, const Node& subject, Next next);
  bool match_each(std::span<const Pattern> patterns, const Node& subject, Next next);
  bool match_attributes(const Pattern& pattern, const Node& subject, std::size_t index, Next next);
  bool match_unnamed(const Pattern& pattern, const Node& subject, Next next);
  bool match_arguments(std::span<const Node> arguments, std::size_t child, Next next);
  bool match_member(const Pattern& pattern, const Node& subject, Next next);
  bool match_node(const Pattern& pattern, const Node& subject, Next next);
  bool match_below(const Pattern& pattern, const Node& subject, Next next);
  bool match_children(const Pattern& pattern, const Node& subject, std::size_t child, Next next);
  bool match_sequence(const Pattern& pattern, const Node& subject, std::span<const Node> left,
                      std::size_t child, Next next);
  bool is_instance(const Term& ground, const Node& subject);
  bool match_variable(const Pattern& variable, const Node& subject, Next next);
  bool match_run(const Pattern& run, std::span<const Node> elements, bool from_sum, Next next);
  bool with_binding(std::uint32_t slot, Binding<Node> binding, Next next);
  bool settle_waiting_sums(Next next);
  bool check_conditions(std::size_t first, Next next);
  bool holds(std::size_t condition);
  bool has_no_match(const CompiledCondition& condition);

  /// Always false.
  bool fail(Reason reason, const Pattern* pattern, const Node& subject, bool among_operands = false) {
    if (obstacle_ != nullptr) note_obstacle(reason, pattern, subject, among_operands);
    return false;
  }
  void note_obstacle(Reason reason, const Pattern* pattern, const Node& subject, bool among_operands);

  /// Whether the search may try what is costly. If not, it notes that it has to come back for that.
  bool may_group() {
    groups_skipped_ = !groups_allowed_;
    return groups_allowed_;
  }

  const CompiledRule& rule_;
  Nodes& nodes_;
  Theory<Nodes> theory_;
  Scratch<Binding<Node>, 8> bindings_;
  Scratch<const Term*, 2> binders_;
  Obstacle* obstacle_;
  std::size_t progress_ = 0;
  /// The condition being checked.
  std::optional<std::size_t> condition_;
  bool wants_all_ = false;
  bool groups_allowed_ = false;
  bool groups_skipped_ = false;
  /// The sums that have variables left to serve once the rest of their pattern has matched.
  std::vector<OperandSearch<Nodes>*> waiting_;
  /// The sum at the root, while it has matched; and how many operands it had, if none was a unit.
  const OperandSearch<Nodes>* root_sum_ = nullptr;
  std::size_t plain_root_operands_ = 0;
};

/// The right side of a rule at a node, for the first match whose conditions hold; else null.
template <class Nodes>
typename Nodes::Node first_result(const CompiledRule& rule, Nodes& nodes,
                                  const typename Nodes::Node& subject) {
  if (rule.is_straight) {
    Straight straight(rule, nodes);
    auto result = straight.match(rule.left, subject) ? straight.finish() : typename Nodes::Node();
    if (!straight.needs_search()) return result;
  }
  return Search(rule, nodes).apply(subject);
}

/// The same for a clause and its arguments.
template <class Nodes>
typename Nodes::Node clause_result(const CompiledRule& clause, Nodes& nodes,
                                   std::span<const typename Nodes::Node> arguments) {
  if (clause.is_straight && arguments.size() == clause.left.children.size()) {
    Straight straight(clause, nodes);
    const auto matches = [&](const Pattern& part) { return straight.match(part, arguments[part.position]); };
    auto result =
        std::ranges::all_of(clause.left.children, matches) ? straight.finish() : typename Nodes::Node();
    if (!straight.needs_search()) return result;
  }
  return Search(clause, nodes).apply_to_arguments(arguments);
}

extern template class Search<TermNodes>;
extern template class Search<SubjectNodes>;

}  // namespace hoist::pack::matching
