#pragma once

#include <map>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "hoist/core/context.hpp"
#include "program.hpp"
#include "store.hpp"

namespace hoist::pack::general {

/// One run of a program. Once it is over, every procedure fails and every value is meaningless, but valid.
class Machine : private cells::Registers {
 public:
  enum class State : std::uint8_t {
    running,
    /// The context has stopped the run.
    stopped,
    needs_more_stack,
    gave_up,
  };

  /// No value is a failure.
  struct Result {
    Value value = 0;
    bool changed = false;
  };

  /// It keeps the stack above `lowest_address`.
  Machine(const Program& program, Context& context, std::uintptr_t lowest_address);
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine();

  /// Each copies the input in, applies the strategy, and copies the result out. They mean something only if
  /// the machine is still `running`.
  Outcome<Term> run(const Term& term);
  Outcome<Subject::Node> run(Subject& subject, Subject::Node node);
  [[nodiscard]] State state() const { return state_; }

 private:
  /// Keeps values through collections while it lives. It sees later changes to them.
  class Roots {
   public:
// GCC cannot always see that the destructor takes the address back.
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 12
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdangling-pointer"
#endif
    Roots(Machine& machine, std::span<const Value> values)
        : machine_(machine), values_(values), outer_(machine.roots_) {
      machine.roots_ = this;
    }
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 12
#pragma GCC diagnostic pop
#endif
    Roots(const Roots&) = delete;
    Roots& operator=(const Roots&) = delete;
    ~Roots() { machine_.roots_ = outer_; }

   private:
    friend class Machine;
    Machine& machine_;
    std::span<const Value> values_;
    const Roots* outer_;
  };

  /// Finds a value that comes round again, by Brent's method. The anchor must be a root.
  struct CycleFinder {
    Value& anchor;
    std::uint64_t steps = 0;

    bool closes_cycle(Value value) {
      if (value == anchor) return true;
      if (++steps; (steps & (steps - 1)) == 0) anchor = value;
      return false;
    }
  };

  /// The note of a node whose normal form is being sought.
  static constexpr Value in_progress = 4;
  /// The note of a node that steps have led back to.
  static constexpr Value changed_to_itself = 6;

  // machine.cpp: limits, collections and normal forms.
  bool may_go_on() { return cells::may_go_on(*this); }
  bool heed_limits();
  bool pay();
  void end(State state);
  void collect();
  Value step(const Choice& choice, std::uint32_t number, Value node);
  Value normal_form(std::uint32_t choice, Value node);
  Value find_normal_form(const Choice& choice, std::uint32_t number, Value node);
  Value rebuild(Value node, std::span<const Value> children);

  // interpreter.cpp
  Value interpret(const Procedure& procedure, const Value* frame, const Slot* arguments);
  Value interpret(const Procedure& procedure, Value argument);
  Value perform(const Service& service, const Value* frame, std::span<const Slot> operands);

  // tactics.cpp
  Result apply_strategy(Value node);
  Result apply(std::uint32_t number, Value node);
  Result in_sequence(const Tactic& tactic, Value node);
  Result repeatedly(const Tactic& tactic, Value node);
  Result on_children(const Tactic& tactic, Value node);
  Result recursively(std::uint32_t body, Value node);
  Result remembered(const Tactic& tactic, std::uint32_t note, Value node);

  // services.cpp
  Value perform(const Service& service, const Value* operands);
  Value operate(const Service& service, Value a, Value b);
  Value precedes(Value a, Value b);
  [[nodiscard]] term::Kind kind_of(Value value) const;
  Value on_terms(const Service& service, std::span<const Value> operands);

  // transfer.cpp
  Value copy_in(const Term& term);
  Value copy_in_anew(const Term& term);
  Value add_node(const Term& root, std::span<const Value> children);
  Term term_of(Value value);
  Term unfolded(Value value);
  Term node_over(const Cell& cell, std::span<Term> children);
  Term copy_out(Value value);
  Value copy_in(Subject& subject, Subject::Node node);
  std::optional<Subject::Node> copy_out(Subject& subject, Value value);

  const Program& program_;
  Context& context_;
  std::unique_ptr<Store> store_;
  State state_ = State::running;
  std::uint64_t paid_ = 0;
  /// The nodes that have been copied in, and the steps.
  std::uint64_t work_ = 0;
  const Roots* roots_ = nullptr;
  /// The slots of procedures are no roots, so nothing is collected while one is running.
  bool is_in_procedure_ = false;
  std::vector<Value> constants_;
  /// Large nodes that have been copied in and may come again, by identity.
  std::unordered_map<std::uint64_t, std::pair<Term, Value>> copied_;
  /// The results of recursive tactics.
  std::map<std::pair<std::uint32_t, Value>, Result> calls_;
};

}  // namespace hoist::pack::general
