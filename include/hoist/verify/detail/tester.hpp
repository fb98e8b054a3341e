#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "hoist/verify/detail/meanings.hpp"
#include "hoist/verify/sound.hpp"

namespace hoist::pack::soundness {

/// The rules of a pack, and then each clause and merge of an analysis that has a claim.
[[nodiscard]] std::vector<Statement> statements_of(const Pack& pack, const Meanings& meanings);

/// A term on which to try a statement.
struct Instance {
  struct Binding {
    term::Symbol name;
    Term value;
    /// The rule is to see a symbol in its place, and no literal.
    bool is_named = false;
  };

  /// With pattern variables, and the rule's parameters as loose variables. For a merge it is
  /// `[value, [fact…], [fact…]]`, with the facts that the analysis's first claim asks.
  Term before;
  /// The parameters come first.
  std::vector<Binding> bindings;
};

class TestSteps;

/// Judges the statements of one pack by evaluation.
class Tester {
 public:
  Tester(const Library& library, const Pack& pack, const SoundOptions& options);
  ~Tester();

  [[nodiscard]] const Meanings& meanings() const { return meanings_; }
  /// On random instances.
  [[nodiscard]] RuleVerdict test(const Statement& statement);
  /// The shrunk counterexample, if the instance is one.
  [[nodiscard]] std::optional<RuleVerdict> replay(const Statement& statement, const Instance& instance) const;

 private:
  const Library& library_;
  SoundOptions options_;
  Meanings meanings_;
  std::unique_ptr<TestSteps> tests_;
};

}  // namespace hoist::pack::soundness
