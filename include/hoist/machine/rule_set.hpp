#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "hoist/core.hpp"
#include "hoist/match/rule.hpp"
#include "hoist/term/traversal.hpp"

namespace hoist::pack {

class NativeCode;

/// `r1 <+ r2 <+ …` over rules, compiled to one decision tree. Copies share their state, and threads may
/// share them.
class RuleSet {
 public:
  struct Entry {
    std::shared_ptr<const Rule> rule;
    /// The named strategies that were flattened away around the rule, outermost first. Traces show them.
    std::vector<std::string> strategies = {};
  };

  struct Options {
    /// Where machine code for the rules comes from (see native.hpp); null interprets them.
    std::shared_ptr<NativeCode> native;
  };

  /// Cheap: the tree is built when it is first used, and no function of a rule is called before that.
  explicit RuleSet(std::vector<Entry> entries, Options options = {});

  /// The first rule that applies at the root.
  [[nodiscard]] Strategy<Term> once() const;
  /// `innermost(once())`. An untraced run of first-order rules builds no term that it rewrites at once,
  /// and never visits a normal form again.
  [[nodiscard]] Strategy<Term> innermost() const;

  /// Whether an untraced `innermost()` runs on the machine for first-order rules (see docs/engine.md).
  [[nodiscard]] bool suits_machine() const;

  [[nodiscard]] std::span<const Entry> entries() const;

  /// The same rules, without keeping them alive: for a function that their own conditions call.
  [[nodiscard]] RuleSet borrowed() const;

  struct Compiled;
  [[nodiscard]] const Compiled& compiled() const { return *compiled_; }

 private:
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace hoist::pack
