#pragma once

#include <csetjmp>
#include <cstdint>
#include <exception>
#include <optional>
#include <set>
#include <vector>

#include "compiled_rules.hpp"
#include "cycle_watch.hpp"
#include "heap.hpp"
#include "hoist/machine/detail/normal_form.hpp"

namespace hoist::pack::engine {

/// One run of `innermost` for first-order rules. The term is copied into a heap of its own as it is
/// normalised, by the interpreter or by native code, and the normal form is copied out.
///
/// The running code keeps no record of its steps. To name the rules when a limit is reached, and to find
/// short cycles, the machine now and then *probes*: it runs the current call for a few steps, and discards
/// it. A `CycleWatch` finds the long ones.
class Machine : public native::Registers {
 public:
  Machine(const RuleSet::Compiled& rules, Context& context);

  /// Null if the run has stopped. With native code, it must be called on the large stack.
  [[nodiscard]] Term normalise(const Term& term);
  /// The same, left in the heap.
  [[nodiscard]] std::optional<NormalForm> normal_form(const Term& term);

 private:
  /// What a probe has seen.
  struct Probe {
    std::uint32_t function;
    std::vector<Value> arguments;
    std::set<std::uint32_t> rules = {};
    bool found_cycle = false;
  };

  // machine.cpp: limits and memory. What the interpreter calls is cold, or GCC spills its registers.
  /// With `countdown` below zero, the frame at `caller` makes a call on `arguments`.
  [[nodiscard, gnu::cold]] bool try_interrupt(const Instruction& instruction, const Value* caller,
                                              const Value* stack_top);
  /// With `countdown` below zero, `rule` has taken laps of a counting loop.
  [[gnu::cold]] void note_laps(std::uint32_t rule);
  /// `rule` is about to call `function` on `arguments`.
  [[nodiscard]] bool try_poll(std::optional<std::uint32_t> rule, std::uint32_t function,
                              const Value* stack_top);
  [[nodiscard]] std::uint64_t unsettled_steps() const {
    return static_cast<std::uint64_t>(countdown_start_ - countdown);
  }
  [[nodiscard]] bool settle_fuel();
  [[nodiscard]] bool allow_more_steps(const Value* stack_top);
  [[nodiscard]] bool probe_finds_cycle(std::uint32_t function);
  void stop(StopReason reason, std::string detail = {});
  /// `frame` is the interpreter's innermost, with the slots that `making` needs; or both are null.
  [[nodiscard, gnu::cold]] bool try_collect(Value* frame, const Instruction* making);
  /// `Operation::add`, for a sum that is no numeral. `frame` and `adding` are as for `try_collect`.
  [[nodiscard, gnu::cold]] std::optional<Value> try_add(std::uint32_t successor, Value term, Value numeral,
                                                        Value* frame, const Instruction* adding);
  [[nodiscard]] const Instruction& native_instruction() const {
    return code_.program->functions[Registers::function].code[Registers::instruction];
  }
  template <class Action>
  static void serve_native_code(Registers& registers, const Action& action);

  /// Normalises a function's node over `arguments`.
  [[nodiscard]] std::optional<Value> call(std::uint32_t function);
  [[nodiscard]] bool call_native_code(std::uint32_t function, Value& result);

  // interpreter.cpp. With a probe, it also gives up at the first collection, or after a few steps.
  template <bool Probing>
  [[nodiscard]] std::optional<Value> interpret(std::uint32_t function, Value* stack, Probe* probe);
  [[nodiscard]] bool probe_goes_on(Probe& probe, const Code& code, bool is_outermost);

  // transfer.cpp
  [[nodiscard]] std::optional<Value> copy_in(const Term& root);
  [[nodiscard]] bool reduce_top(const Term& term);
  [[nodiscard]] Term copy_out(Value root);

  const RuleSet::Compiled& rules_;
  const MachineCode& code_;
  const native::Module* module_;
  Context& context_;
  Tags tags_;
  Heap heap_;
  /// The normal forms of the input's shared subterms.
  std::vector<Value> remembered_;
  std::size_t nodes_copied_in_ = 0;

  /// The steps until the next poll, and what `countdown` was last set to: the same, but while the watch must
  /// see every call, which a negative count brings about.
  std::uint64_t allowance_ = 0;
  std::int64_t countdown_start_ = 0;
  CycleWatch watch_;
  std::uint64_t spent_ = 0;
  std::uint64_t next_probe_ = 0;
  std::set<std::uint32_t> firing_;

  std::jmp_buf abandon_{};
  std::exception_ptr exception_;
};

}  // namespace hoist::pack::engine
