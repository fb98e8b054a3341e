#pragma once

// Choices of rules, functions and analyses as procedures over cells. The interpreter and the C++ generator
// both start from here.

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <utility>
#include <vector>

#include "hoist/machine/detail/general.hpp"
#include "hoist/match/detail/compiled_rule.hpp"
#include "shapes.hpp"

namespace hoist::pack::general {

/// A procedure's variable. Slot 0 holds no value, and the arguments follow it.
using Slot = std::uint32_t;
/// While a procedure is written, the number of a label; then the index of an instruction. Jumps go forwards.
using Label = std::uint32_t;

inline constexpr std::uint32_t none = ~std::uint32_t{0};

struct Instruction {
  /// One that may have no result jumps to `otherwise` then, as does a test that fails.
  enum class Operation : std::uint8_t {
    jump,
    /// Jumps as the table `index` says.
    dispatch,
    expect_equal,
    expect_identical,
    /// With an `index`, there are units.
    expect_unlike,
    /// Tests for the truth value `index`, without attributes.
    expect_truth,
    /// Heeds the limits, and spends `index` units of fuel.
    enter,
    child,
    far_child,
    integer,
    truth,
    move,
    /// A node of the shape `index`.
    make,
    call,
    /// Calls the procedure `index`, unless the note `value` has the answer.
    fact,
    serve,
    /// Returns the operand. Unless `index` is `none`, it is that rule's result.
    finish,
  // A short cut, or else the service `index`.
#define HOIST_NAME_OF(name, value) name,
    HOIST_CELLS_SHORT_CUTS(HOIST_NAME_OF)
#undef HOIST_NAME_OF
  };

  Operation operation;
  Slot result = 0;
  std::array<Slot, cells::inline_children> in = {};
  std::uint32_t index = 0;
  Label otherwise = none;
  Value value = 0;
  /// Those of a call or a service.
  std::vector<Slot> operands = {};
};

/// Where each value leads.
struct Dispatch {
  std::vector<std::pair<Shape, Label>> cases;
  Label otherwise = 0;

  // Worked out from those, once all shapes are known.

  /// Both are sorted.
  std::vector<std::pair<Value, Label>> by_literal = {};
  std::vector<std::pair<std::uint32_t, Label>> by_shape = {};
  Label other_integers = 0;
  /// `by_shape` from its first shape to its last, unless that would be mostly empty.
  std::vector<Label> dense = {};
};

struct Procedure {
  std::uint32_t arity = 1;
  std::uint32_t slot_count = 0;
  std::vector<Instruction> code = {};
  std::vector<Dispatch> dispatches = {};
};

/// What a procedure leaves to the machine.
struct Service {
  enum class Kind : std::uint8_t {
    constant,
    /// A node of the shape `index` with many children.
    wide_node,
    /// These do what `step` does.
    node,
    attributed,
    operation,
    settled,
    /// A call of `function`; the second is a faster way to one standard function.
    function,
    precedes,
    /// The normal form under the choice `index`.
    normalise,
    /// These give their operand if it is the leaf `term`, and if it passes the kinds of `pattern`.
    leaf_test,
    kind_test,
    /// The value of the attribute that `term` names.
    attribute,
    /// The matcher applies `rule`.
    rule,
    /// Gives up, unless it is plain that `rule` does not match.
    leave,
  };

  Kind kind;
  std::uint32_t count = 1;
  std::uint32_t index = 0;
  Term term = {};
  const matching::Builder::Step* step = nullptr;
  const matching::Pattern* pattern = nullptr;
  const Function* function = nullptr;
  const matching::CompiledRule* rule = nullptr;
};

/// A choice of rules.
struct Choice {
  /// Applies the first rule that can, at the root.
  std::uint32_t procedure;
  /// Where a node's normal form is kept, if that is needed.
  std::uint32_t note = none;
  bool rewrites_integers = false;
};

struct Program {
  std::vector<Tactic> tactics;
  /// For each tactic, the number of its choice, of its note or of its shape.
  std::vector<std::uint32_t> tactic_numbers;
  std::deque<Choice> choices;
  std::deque<Procedure> procedures;
  std::vector<Service> services;
  Shapes shapes;
  std::uint32_t note_count = 0;
  std::uint32_t constant_count = 0;
  std::vector<Name> rule_names;

  std::size_t compiled_rules = 0;
  std::size_t other_rules = 0;

  /// What the services point into.
  std::vector<std::shared_ptr<const Rule>> variants;
  std::deque<matching::CompiledRule> rules;
  const cells::Module* module = nullptr;
};

/// Null if it needs more notes or shapes than a cell can hold. Throws `support::InputError`.
[[nodiscard]] std::unique_ptr<Program> translate(std::vector<Tactic> tactics);

/// Why the matcher has to apply the rule; empty if it need not.
[[nodiscard]] std::string_view reason_for_matcher(const matching::CompiledRule& rule);
/// Whether its left side or a condition's pattern has an operator with laws that pass the test.
[[nodiscard]] bool has_operator(const matching::CompiledRule& rule, bool (*test)(const Laws&));
/// Whether a call depends on its arguments alone and has no effects, so that the machine may make it.
[[nodiscard]] bool is_self_contained(const Function& function);

[[nodiscard]] std::string generate(const Program& program);

}  // namespace hoist::pack::general
