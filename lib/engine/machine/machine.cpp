#include "machine.hpp"

#include <algorithm>
#include <bit>

#include "hoist/match/detail/large_stack.hpp"
#include "parts.hpp"

namespace hoist::pack::engine {
namespace {

/// Between two looks at the limits: well under a millisecond.
constexpr std::uint64_t longest_stretch = 1U << 15;
constexpr std::uint64_t first_probe = 1000;
constexpr std::uint64_t most_steps_between_probes = 1U << 22;

}  // namespace

/// Native code has nothing to unwind, and may be millions of frames deep: it is left by one jump.
template <class Action>
void Machine::serve_native_code(Registers& registers, const Action& action) {
  auto& machine = static_cast<Machine&>(registers);
  bool may_go_on = false;
  try {
    may_go_on = action(machine);
  } catch (...) {
    machine.exception_ = std::current_exception();
  }
  if (!may_go_on) std::longjmp(machine.abandon_, 1);  // NOLINT(cert-err52-cpp)
}

Machine::Machine(const RuleSet::Compiled& rules, Context& context)
    : Registers{},
      rules_(rules),
      code_(rules.machine_code()),
      module_(rules.options.native ? rules.native_module().module : nullptr),
      context_(context),
      tags_(&code_.program->tags),
      heap_(*this, *code_.program, tags_),
      next_probe_(first_probe) {
  collect = [](Registers& self) {
    serve_native_code(self, [](Machine& machine) { return machine.try_collect(nullptr, nullptr); });
  };
  poll = [](Registers& self) {
    const Instruction& polling = static_cast<Machine&>(self).native_instruction();
    // A call that is no tail call has put its roots on the stack.
    const bool nests = polling.operation == Instruction::Operation::call;
    const Value* caller = self.roots - (nests ? std::max<std::size_t>(polling.live.size(), 1) : 0);
    serve_native_code(self, [&](Machine& machine) {
      if (polling.operation != Instruction::Operation::count_down)
        return machine.try_interrupt(polling, caller, self.roots);
      machine.note_laps(polling.rule);
      return true;
    });
    return polling.function;
  };
  add = [](Registers& self, Value term, Value numeral) {
    std::optional<Value> sum;
    serve_native_code(self, [&](Machine& machine) {
      sum = machine.try_add(machine.native_instruction().tag, term, numeral, nullptr, nullptr);
      return sum.has_value();
    });
    return *sum;
  };
  equal = [](Registers& self, Value left, Value right) {
    bool are_equal = false;
    serve_native_code(self, [&](Machine& machine) {
      are_equal = machine.heap_.equal(left, right);
      return true;
    });
    return are_equal;
  };
}

std::optional<NormalForm> Machine::normal_form(const Term& term) {
  const std::optional<Value> normal = allow_more_steps(roots) ? copy_in(term) : std::nullopt;
  if (!normal || !settle_fuel()) return std::nullopt;
  return NormalForm(heap, tags_, *normal);
}

Term Machine::normalise(const Term& term) {
  const std::optional<NormalForm> normal = normal_form(term);
  if (!normal) return {};
  return spent_ == 0 ? term : copy_out(normal->root());
}

std::optional<Value> Machine::call(std::uint32_t function) {
  watch_.drop_anchor();
  if (module_ == nullptr) return interpret<false>(function, roots, nullptr);
  if (Value result = 0; call_native_code(function, result)) return result;
  if (exception_) std::rethrow_exception(exception_);
  return std::nullopt;
}

bool Machine::call_native_code(std::uint32_t function, Value& result) {
  if (setjmp(abandon_) != 0) return false;  // NOLINT(cert-err52-cpp)
  Value* const outside = roots;
  result = module_->call(*this, function);
  roots = outside;
  return true;
}

void Machine::stop(StopReason reason, std::string detail) {
  std::set<std::string> names;
  for (const std::uint32_t rule : firing_) names.insert(rules_.entries[rule].rule->name);
  context_.stop(Stop{reason, {names.begin(), names.end()}, std::move(detail)});
}

bool Machine::settle_fuel() {
  const std::uint64_t used = unsettled_steps();
  countdown_start_ = countdown = 0;
  spent_ += used;
  // So that a stop of the run's own making names them.
  for (const std::uint32_t rule : firing_) context_.note(rules_.names[rule]);
  return context_.spend(used) && context_.poll_now();
}

/// The stack deepens by one frame a step at most, so allowing fewer steps than there is room for frames
/// spares the running code any test of its own.
bool Machine::allow_more_steps(const Value* stack_top) {
  constexpr std::size_t spare_frames = 4;
  const std::size_t frame_values = code_.program->greatest_slot_count + Code::frame_header;
  std::size_t frames = heap_.stack_room(stack_top) / frame_values;
  if (module_ != nullptr) {
    // Generous: the compiler may inline several functions into one frame, or give each part a frame.
    const std::size_t parts = 1 + code_.program->greatest_length / Part::least_instructions;
    frames = std::min(frames, large_stack_left() / parts / (1024 + 8 * sizeof(Value) * frame_values));
  }
  if (frames <= 16 * spare_frames) {
    stop(StopReason::depth, "the rules nest calls too deeply");
    return false;
  }
  allowance_ = std::min({longest_stretch, frames - spare_frames, context_.fuel_left(), next_probe_ - spent_});
  const std::uint64_t watched = watch_.window_left(spent_);
  if (watched != 0) allowance_ = std::min(allowance_, watched);
  countdown_start_ = countdown = watched != 0 ? -1 : static_cast<std::int64_t>(allowance_);
  return true;
}

void Machine::note_laps(std::uint32_t rule) {
  // The next call polls. There may be none, and a stop must name the rule all the same.
  if (unsettled_steps() > allowance_) firing_.insert(rule);
  watch_.note(rule);
}

bool Machine::try_interrupt(const Instruction& instruction, const Value* caller, const Value* stack_top) {
  if (countdown_start_ < 0 &&
      watch_.closes_cycle(instruction, caller, {&arguments[0], instruction.operands.size()}, heap_)) {
    firing_ = watch_.rules_of_cycle();
    stop(StopReason::cycle);
    return false;
  }
  return !instruction.spends_fuel || unsettled_steps() <= allowance_ ||
         try_poll(instruction.rule, instruction.function, stack_top);
}

bool Machine::try_poll(std::optional<std::uint32_t> rule, std::uint32_t function, const Value* stack_top) {
  const std::uint64_t used = unsettled_steps();
  if (spent_ + used >= next_probe_ || used >= context_.fuel_left()) {
    // An odd stride, so that probes do not keep falling on the same part of a loop.
    next_probe_ = spent_ + used + std::min((spent_ + used) / 2, most_steps_between_probes + spent_ % 61) + 1;
    if (probe_finds_cycle(function)) {
      stop(StopReason::cycle);
      return false;
    }
  }
  if (rule) firing_.insert(*rule);
  return settle_fuel() && allow_more_steps(stack_top);
}

bool Machine::probe_finds_cycle(std::uint32_t function) {
  constexpr std::size_t probe_steps = 256;
  const Registers before = *this;
  Probe probe{function, {&arguments[0], &arguments[code_.program->functions[function].arity]}};
  std::vector<Value> stack((probe_steps + 4) * (code_.program->greatest_slot_count + Code::frame_header));
  // What the probe puts in a hole will be gone.
  Value* const hole = code_.program->functions[function].fills_hole
                          ? heap + native::address_of(probe.arguments.back())
                          : nullptr;
  const Value filling = hole != nullptr ? *hole : 0;
  countdown = probe_steps;
  limit = top + 4096;
  static_cast<void>(interpret<true>(function, stack.data(), &probe));
  static_cast<Registers&>(*this) = before;
  if (hole != nullptr) *hole = filling;
  if (!probe.rules.empty()) firing_ = std::move(probe.rules);
  return probe.found_cycle;
}

bool Machine::probe_goes_on(Probe& probe, const Code& code, bool is_outermost) {
  probe.rules.insert(code.source->rule);
  const auto is_same = [&](const Value& argument) {
    std::size_t budget = 64;
    return heap_.equal_within(argument, arguments[&argument - probe.arguments.data()], budget);
  };
  probe.found_cycle = is_outermost && code.source->function == probe.function &&
                      std::ranges::all_of(probe.arguments, is_same);
  return !probe.found_cycle;
}

std::optional<Value> Machine::try_add(std::uint32_t successor, Value term, Value numeral, Value* frame,
                                      const Instruction* adding) {
  remembered_.push_back(term);
  Value& sum = remembered_.back();
  for (; numeral != Tags::zero_of(successor); ++numeral) {
    if (const auto next = tags_.numeral(successor, sum)) {
      sum = *next;
      continue;
    }
    if (top >= limit && !try_collect(frame, adding)) return std::nullopt;
    heap[top] = sum;
    sum = native::make_value(successor, top++);
  }
  term = sum;
  remembered_.pop_back();
  return term;
}

bool Machine::try_collect(Value* frame, const Instruction* making) {
  const bool fits = heap_.collect([&](const Heap::Visit& visit) {
    visit(heap_.stack_bottom(), roots);
    visit(remembered_.data(), remembered_.data() + remembered_.size());
    visit(watch_.roots().data(), watch_.roots().data() + watch_.roots().size());
    const Instruction* waiting = making;
    for (Value* slots = frame; slots > roots;) {
      for (const std::uint32_t slot : waiting->live) visit(slots + slot, slots + slot + 1);
      const Code* caller = std::bit_cast<const Code*>(slots[-1]);
      waiting = caller->source;
      slots -= caller->extent;
    }
  });
  if (!fits) {
    stop(StopReason::size,
         "the term needs more than " + std::to_string(heap_.most_live_bytes() >> 20U) + " MiB");
  }
  return fits;
}

}  // namespace hoist::pack::engine
