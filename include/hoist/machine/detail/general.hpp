#pragma once

// The general machine: whole strategies over rules with guards, functions and analyses (see docs/engine.md).

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hoist/machine/rule_set.hpp"

namespace hoist::pack::general {

/// One part of a strategy. Its operands are other tactics of the same list, so a list may be recursive.
struct Tactic {
  /// Where it has the name of a combinator, it has its meaning.
  enum class Kind : std::uint8_t {
    rules,         ///< the first of `rules` that applies
    innermost,     ///< `innermost` of `rules`
    sequence,      ///< with no operands, `id`
    choice,        ///< with no operands, `fail`
    if_then_else,  ///< over three operands
    repeat,        ///< over one
    repeat_n,      ///< `count` times
    one,           ///< over one
    some,          ///< over one
    all,           ///< over one
    child,         ///< at child `count`
    is_call,       ///< succeeds on a call of `symbol` with `count` arguments
    recursion,     ///< its operand, for one unit of fuel
    remembered,    ///< its operand, whose result is kept for each node
  };

  Kind kind = Kind::sequence;                ///< What it does.
  std::vector<std::uint32_t> operands = {};  ///< The indices of its parts.
  std::optional<RuleSet> rules = {};         ///< See `Kind`.
  term::Symbol symbol = {};                  ///< See `Kind`.
  std::size_t count = 0;                     ///< See `Kind`.
};

/// Why a rule, or a clause of a function, is not compiled.
struct Obstacle {
  /// As in "its pattern has a binder".
  std::string reason;
  /// If so, a strategy that comes to need the rule leaves the machine. If not, the machine hands just that
  /// attempt to the matcher.
  bool leaves_machine = false;
  /// The rule is compiled, and needs the matcher only where the reason holds.
  bool is_partial = false;
};

/// Nothing if all of the rule is compiled.
[[nodiscard]] std::optional<Obstacle> obstacle_of(const Rule& rule);

struct Program;

/// A strategy that is compiled for the machine. Threads may share it.
///
/// A run gives no result if it meets a cycle, a limit of the machine's or a rule that must leave it. It has
/// then spent nothing, and the caller runs the strategy step by step inside a `StepByStep`.
class Code {
 public:
  /// Null if the machine would be no faster. The strategy is the first tactic. Its rules' library must
  /// outlive it.
  [[nodiscard]] static std::unique_ptr<Code> compile(std::vector<Tactic> tactics);
  /// Use `compile`.
  explicit Code(std::unique_ptr<Program> program);
  ~Code();

  /// Its rules and functions as C++, for `NativeCode::load`.
  [[nodiscard]] std::string definitions() const;
  /// Runs what was loaded from those definitions from now on, and no longer interprets.
  void use(const void* module);
  /// Whether `use` has been given a module.
  [[nodiscard]] bool is_native() const;

  /// Whether a run may start here: nobody observes it, and its limits are too wide to need an exact count.
  [[nodiscard]] static bool may_run(Context& context);

  /// The strategy on a term.
  [[nodiscard]] std::optional<Outcome<Term>> run(const Term& term, Context& context) const;
  /// The strategy on a tree whose nodes are no more than their names, attributes and children.
  [[nodiscard]] std::optional<Outcome<Subject::Node>> run(Subject& subject, Subject::Node node,
                                                          Context& context) const;

 private:
  std::unique_ptr<Program> program_;
};

/// While it lives, this thread starts no run of the machine: the parts of a strategy would give up as the
/// whole did.
class StepByStep {
 public:
  StepByStep();
  StepByStep(const StepByStep&) = delete;
  StepByStep& operator=(const StepByStep&) = delete;
  ~StepByStep();
};

}  // namespace hoist::pack::general
