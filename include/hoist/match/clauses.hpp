#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "hoist/match/rule.hpp"
#include "hoist/match/subject.hpp"

namespace hoist::pack {

/// A function or an analysis that a pack defines. Each clause is a rule whose left side is a call of it. The
/// clauses are tried in order, and the first that has a value wins. Threads may share it.
class Clauses {
 public:
  /// The declarations that define it.
  struct Rules {
    /// Its `function` or `analysis` clauses, in order.
    std::vector<std::shared_ptr<const Rule>> clauses;
    /// Its `merge` clauses, in order.
    std::vector<std::shared_ptr<const Rule>> merges;
  };

  /// `load` is called at the first use, since the clauses may call the function itself. An analysis that is
  /// not `pure` is computed afresh each time.
  Clauses(term::Symbol name, bool is_analysis, bool pure, std::function<Rules()> load);
  Clauses(const Clauses&) = delete;
  Clauses& operator=(const Clauses&) = delete;
  ~Clauses();

  /// The name by which packs call it.
  [[nodiscard]] term::Symbol name() const { return name_; }
  /// Whether it is an analysis, and not a function.
  [[nodiscard]] bool is_analysis() const { return is_analysis_; }
  /// Whether its value may be kept for each node.
  [[nodiscard]] bool is_fact() const { return is_analysis_ && pure_; }
  /// Its clauses, in order.
  [[nodiscard]] std::span<const std::shared_ptr<const Rule>> rules() const;
  /// Its `merge` clauses, in order.
  [[nodiscard]] std::span<const std::shared_ptr<const Rule>> merges() const;

  /// Its value, if it has one. An analysis keeps what it finds for the rest of the run.
  [[nodiscard]] std::optional<Term> call(std::span<const Term> arguments) const;
  /// Runs the clauses of an analysis once. They ask `Subject::fact` about other nodes.
  [[nodiscard]] std::optional<Term> of(Subject& subject, Subject::Node node) const;
  /// The fact of an e-class, from those of two of its terms. Where no `merge` has a value, the first.
  [[nodiscard]] Term merge(const Term& first, const Term& second) const;

  struct Compiled;
  /// The compiled form, for hoist's own back ends.
  [[nodiscard]] const Compiled& compiled() const;

 private:
  struct State;

  term::Symbol name_;
  bool is_analysis_;
  bool pure_;
  std::unique_ptr<State> state_;
};

/// The functions that only `$( )` may call, beside arithmetic: `fresh`, `fail`, `symbolOf` and `nameOf`.
[[nodiscard]] std::span<const std::shared_ptr<const Function>> computed_functions();

}  // namespace hoist::pack
