#pragma once

#include <cstdint>
#include <optional>
#include <unordered_set>
#include <vector>

#include "answers.hpp"
#include "egraph.hpp"
#include "plain_pattern.hpp"
#include "plain_right.hpp"
#include "prepared_rule.hpp"

namespace hoist::egraph {

/// Applies one rule to each snapshot of an e-graph.
class Applier {
 public:
  /// With `is_reference`, it uses no back end, and remembers nothing.
  Applier(const PreparedRule& rule, Egraph& egraph, bool is_reference);

  [[nodiscard]] bool needs_representatives() const {
    return !right_ || left_->reads_terms() || !answers_.empty();
  }
  /// Binders and a completion need terms; so does a subject's function, if there is no subject to answer for
  /// it.
  [[nodiscard]] bool applies_to_terms() const {
    return rule_.outline || egraph_.complete != nullptr || (rule_.asks_subject && !egraph_.host);
  }

  /// Returns whether it has applied every match. It leaves off once the graph is full, or about `most`
  /// matches have added something. Throws `Stopped`.
  bool apply(std::uint64_t most);
  /// Call it when the graph has given other ids to its newest classes.
  void forget_new_classes() { std::ranges::for_each(answers_, &Answers::forget_outputs); }
  /// Of the last call.
  [[nodiscard]] Growth growth() const { return {rule_.name, applications_, nodes_}; }

 private:
  // Each of these returns whether to go on.
  bool apply_in_batches();
  bool apply_batch(std::span<Id> rows, Id size_before);
  bool apply_to_row(const Id* row);
  bool apply_everywhere();
  bool apply_at(pack::Subject::Node root);
  template <class Ground>
  bool apply_to_term(Id root, const Term& term, const Ground& ground);
  template <class Ground>
  bool apply_result(Id root, pack::Subject::Node result, const Ground& ground);
  bool account(std::uint64_t applications, Id size_before);

  [[nodiscard]] PlainPattern::Scope scope() const;
  /// The matched term in the explainer's graph, given those of the variables.
  template <class Variable>
  [[nodiscard]] Id ground_of(const Id* row, const Variable& variable);
  /// The result of a match, whose variables it leaves in `bindings_`.
  [[nodiscard]] std::optional<pack::Subject::Node> finish_row(const Id* row);
  [[nodiscard]] Id ground_of_bindings(const Id* row);
  void explain_row(const Id* row);
  void note(Id from, Id to);
  /// Whether the rule has asked the context about a term with variables that the context does not know.
  [[nodiscard]] bool has_misread(Id root);
  [[nodiscard]] std::uint64_t reads() const;

  const PreparedRule& rule_;
  Egraph& egraph_;
  bool is_reference_;
  std::optional<PlainPattern> left_;
  std::optional<PlainRight> right_;
  /// For each premise, if `right_` is set.
  std::vector<Answers> answers_;
  /// It has applied all the matches whose nodes are older.
  Epoch since_ = 0;
  /// The terms that a rule with binders has been applied to, if its outline is not plain.
  std::unordered_set<Term> tried_;

  std::uint64_t most_ = 0;
  std::uint64_t applications_ = 0;
  std::uint64_t nodes_ = 0;
  std::uint64_t searched_matches_ = 0;
  std::uint64_t reads_before_ = 0;
  std::vector<pack::Subject::Node> bindings_;
};

}  // namespace hoist::egraph
