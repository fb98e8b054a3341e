#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>

#include "compiled_rules.hpp"
#include "hoist/term/binders.hpp"
#include "holes.hpp"
#include "lookups.hpp"
#include "numerals.hpp"
#include "program.hpp"

namespace hoist::pack::engine {
namespace {

using Operation = Instruction::Operation;

/// Whether a call in a condition normalises its argument under these very rules.
bool normalises_with(const RuleSet::Compiled& rules, const Function& function) {
  if (rules.whole != nullptr) return normalises_with(*rules.whole, function);
  const RuleSet* called = function.innermost_of ? function.innermost_of() : nullptr;
  const auto same_rule = [](const RuleSet::Entry& one, const RuleSet::Entry& other) {
    return one.rule == other.rule;
  };
  return called != nullptr &&
         (&called->compiled() == &rules || std::ranges::equal(called->entries(), rules.written, same_rule));
}

const Function* strategy_called(const Rule& rule, const Term& term) {
  const Function* function = rule.function_of(term);
  return function != nullptr && function->innermost_of ? function : nullptr;
}

/// Whether the machine can evaluate one side of a comparison.
bool suits_machine(const RuleSet::Compiled& rules, const Rule& rule, const Term& side) {
  bool suits = is_first_order(side);
  term::for_each_subterm(side, [&](const Term& part, std::uint32_t) {
    const Function* function = rule.function_of(part);
    if (function == nullptr) return suits;
    suits = suits && part.arity() == 1 && normalises_with(rules, *function);
    // Inside a strategy's argument, only strategies are called.
    term::for_each_subterm(part, [&](const Term& inner, std::uint32_t) {
      const Function* strategy = strategy_called(rule, inner);
      suits = suits && (strategy == nullptr || (inner.arity() == 1 && normalises_with(rules, *strategy)));
      return suits;
    });
    return false;
  });
  return suits;
}

bool is_comparison(const Rule& rule, const Term& test) {
  const std::string_view name = rule.standard_name(test);
  return name == "eq" || name == "ne";
}

bool suits_machine(const RuleSet::Compiled& rules, const Rule& rule, const Condition& condition) {
  const Term& value = condition.value;
  if (condition.negated ||
      (condition.pattern && (condition.pattern.has_attributes() || condition.pattern.symbol().empty())))
    return false;
  if (!condition.pattern && is_comparison(rule, value)) {
    return suits_machine(rules, rule, value[0]) && suits_machine(rules, rule, value[1]);
  }
  // A variable must be bound to a normal form; with laws, one bound before is compared by them.
  const bool binds_variable =
      condition.pattern && condition.pattern.is(term::Kind::meta) && condition.pattern.arity() == 0;
  return (!condition.pattern || (binds_variable && rule.laws.empty())) &&
         strategy_called(rule, value) != nullptr && suits_machine(rules, rule, value);
}

/// Turns the part of the decision tree under one root symbol into a procedure.
class ProcedureWriter {
 public:
  using Constants = std::map<std::vector<Value>, Value>;

  ProcedureWriter(const RuleSet::Compiled& rules, Program& program, Constants& constants,
                  const CountingLoops& loops, Procedure& procedure)
      : rules_(rules),
        tree_(rules.step_code().tree),
        program_(program),
        constants_(constants),
        loops_(loops),
        procedure_(procedure),
        slot_of_position_(rules.positions.size()) {}

  void write(std::uint32_t decision) {
    const std::vector<Operand> arguments = bind_children(Positions::root, procedure_.arity);
    for (const auto& [rule, loop] : loops_) {
      rule_index_ = rule;
      if (loop.suits_entry) count_down(loop, arguments);
    }
    const Exit stuck{DecisionTree::failure, new_label()};
    write_decision(decision, stuck);
    emit({.operation = Operation::label, .label = stuck.label});
    emit({.operation = Operation::finish, .operands = {in_slot(make(procedure_.tag, arguments))}});
    procedure_.lookup = tabulate(procedure_, program_.tags);
    dispatch_on_counts(procedure_, program_.tags);
  }

 private:
  /// A slot, or a value known now. No value is a small number, since no node has tag 0.
  using Operand = Value;
  static bool is_constant(Operand operand) { return native::tag_of(operand) != 0; }

  /// The decision that failures lead to, and where its code will be.
  struct Exit {
    std::uint32_t decision;
    std::uint32_t label;
  };

  /// What has been computed on the way to a point in the code.
  struct Mark {
    std::uint32_t next_slot;
    std::size_t known_count;
  };

  [[nodiscard]] Mark mark() const { return {next_slot_, known_order_.size()}; }

  void return_to(Mark earlier) {
    next_slot_ = earlier.next_slot;
    for (; known_order_.size() > earlier.known_count; known_order_.pop_back())
      known_.erase(known_order_.back());
  }

  static std::vector<Value> key_of(Operation operation, std::uint32_t tag, std::vector<Operand> operands) {
    operands.push_back(native::make_value(tag, static_cast<std::uint32_t>(operation)));
    return operands;
  }

  void remember(std::vector<Value> key, Operand operand) {
    if (const auto [entry, is_new] = known_.try_emplace(std::move(key), operand); is_new)
      known_order_.push_back(entry);
  }

  std::uint32_t new_label() { return label_count_++; }

  std::uint32_t new_slot() {
    procedure_.slot_count = std::max(procedure_.slot_count, next_slot_ + 1);
    return next_slot_++;
  }

  void emit(Instruction instruction) {
    instruction.rule = rule_index_;
    const Operation operation = instruction.operation;
    if (operation == Operation::call || operation == Operation::tail_call || operation == Operation::finish) {
      instruction.spends_fuel = std::exchange(owes_fuel_, false) || in_condition_;
    }
    procedure_.code.push_back(std::move(instruction));
  }

  std::uint32_t in_slot(Operand operand) {
    if (!is_constant(operand)) return static_cast<std::uint32_t>(operand);
    const std::uint32_t slot = new_slot();
    emit({.operation = Operation::constant, .result = slot, .value = operand});
    return slot;
  }

  std::vector<std::uint32_t> in_slots(const std::vector<Operand>& operands) {
    std::vector<std::uint32_t> slots;
    slots.reserve(operands.size());
    for (const Operand operand : operands) slots.push_back(in_slot(operand));
    return slots;
  }

  std::vector<Operand> bind_children(std::uint32_t position, std::uint32_t arity) {
    std::vector<Operand> children;
    for (std::uint32_t i = 0; i < arity; ++i) {
      const std::uint32_t slot = new_slot();
      children.push_back(slot);
      if (const auto child = rules_.positions.find_child(position, i)) slot_of_position_[*child] = slot;
    }
    return children;
  }

  /// Code that ends in a return or a jump on every path, and leaves the mark as it was.
  void write_decision(std::uint32_t at, Exit exit) {
    const Mark before = mark();
    while (at != exit.decision) {
      const Decision& decision = tree_[at];
      if (decision.kind == Decision::Kind::test) {
        write_test(decision, exit);
      } else {
        const Exit next{decision.next, decision.next == exit.decision ? exit.label : new_label()};
        if (decision.kind == Decision::Kind::attempt) {
          write_rule(decision.rule, next.label);
        } else {
          write_decision(decision.first, next);
        }
        if (next.label == exit.label) return return_to(before);
        emit({.operation = Operation::label, .label = next.label});
      }
      at = decision.next;
    }
    emit({.operation = Operation::jump, .label = exit.label});
    return_to(before);
  }

  /// Falls through for a shape that has no case.
  void write_test(const Decision& decision, Exit exit) {
    const std::uint32_t subject = slot_of_position_[decision.position];
    std::vector<Decision::Case> cases = decision.cases;
    // Data mostly goes on, and ends once: a leaf is the less likely case.
    std::stable_partition(cases.begin(), cases.end(),
                          [](const Decision::Case& option) { return option.pattern->arity() != 0; });
    const std::uint32_t otherwise = new_label();
    std::vector<std::pair<std::uint32_t, std::uint32_t>> targets;
    targets.reserve(cases.size());
    for (const Decision::Case& option : cases)
      targets.emplace_back(program_.tags.add(*option.pattern), new_label());
    // A dispatch leaves it to the test of a successor to take it apart, so it would gain little there.
    const bool dispatches = cases.size() > (program_.tags.is_successor(targets.front().first) ? 2 : 1);
    if (dispatches) {
      emit({.operation = Operation::dispatch,
            .operands = {subject},
            .result = next_slot_,
            .targets = targets});
      emit({.operation = Operation::jump, .label = otherwise});
    }
    for (std::size_t i = 0; i < cases.size(); ++i) {
      const Mark before = mark();
      const auto [tag, label] = targets[i];
      const auto arity = static_cast<std::uint32_t>(cases[i].pattern->arity());
      const bool goes_on = !dispatches && i + 1 < cases.size();
      emit({.operation = Operation::label, .label = label});
      const std::vector<Operand> children = bind_children(decision.position, arity);
      emit({.operation = Operation::expect,
            .operands = {subject},
            .children = in_slots(children),
            .tag = tag,
            .label = goes_on ? targets[i + 1].second : otherwise});
      // The subject is normal: building it again, with its rules or without, gives it back.
      remember(key_of(Operation::make, tag, children), subject);
      remember(key_of(Operation::call, tag, children), subject);
      write_decision(cases[i].target, exit);
      return_to(before);
    }
    emit({.operation = Operation::label, .label = otherwise});
  }

  /// Leaves the mark as it is at the first jump to `on_failure`, so that the next rule shares that much work.
  void write_rule(std::uint32_t index, std::uint32_t on_failure) {
    rule_index_ = index;
    rule_ = rules_.entries[index].rule.get();
    std::optional<Mark> first_failure;
    const auto expect = [&](bool equal, Operand left, Operand right) {
      if (!first_failure) first_failure = mark();
      write_comparison(equal, left, right, on_failure);
    };
    variables_.clear();
    for (const auto& [name, position] : rules_.skeletons[index].variables)
      variables_[name] = slot_of_position_[position];
    for (const auto& [one, other] : rules_.skeletons[index].repeats) {
      expect(true, slot_of_position_[one], slot_of_position_[other]);
    }
    in_condition_ = true;
    for (const Condition& condition : rule_->conditions) {
      if (!condition.pattern && is_comparison(*rule_, condition.value)) {
        const Operand left = evaluate(condition.value[0], false);
        expect(condition.value.name() == "eq", left, evaluate(condition.value[1], false));
        continue;
      }
      const Operand value = evaluate(condition.value, false);
      if (!condition.pattern) {
        expect(true, value, evaluate(Term::call("true").share(), false));
      } else if (const auto [bound, is_new] = variables_.try_emplace(condition.pattern.symbol(), value);
                 !is_new) {
        expect(true, bound->second, value);
      }
    }
    in_condition_ = false;
    const Mark shared = first_failure.value_or(mark());
    owes_fuel_ = true;
    const auto loop = loops_.find(index);
    const bool counts_here = loop != loops_.end() && !loop->second.suits_entry;
    write_result(counts_here ? evaluate_loop(loop->second) : evaluate(rule_->right, true));
    return_to(shared);
  }

  Operand count_down(const CountingLoop& loop, const std::vector<Operand>& arguments) {
    std::vector<std::uint32_t> falling;
    for (const std::size_t argument : loop.falling) falling.push_back(in_slot(arguments[argument]));
    const std::uint32_t laps = new_slot();
    emit({.operation = Operation::count_down,
          .operands = std::move(falling),
          .result = laps,
          .value = Tags::zero_of(loop.successor)});
    return laps;
  }

  /// The right side, after all the further laps of its rule.
  Operand evaluate_loop(const CountingLoop& loop) {
    const Term& call = loop.wraps ? rule_->right[0] : rule_->right;
    std::vector<Operand> arguments;
    for (const Term& argument : call.children()) arguments.push_back(evaluate(argument, true));
    const Operand laps = count_down(loop, arguments);
    for (const std::size_t argument : loop.rising)
      arguments[argument] = compute(Operation::add, loop.successor, {arguments[argument], laps});
    const Operand result = compute(Operation::call, procedure_.tag, arguments);
    if (!loop.wraps) return result;
    return make(loop.successor, {compute(Operation::add, loop.successor, {result, laps})});
  }

  void write_comparison(bool equal, Operand left, Operand right, std::uint32_t on_failure) {
    if (is_constant(left)) std::swap(left, right);
    if (equal && is_constant(right) && native::address_of(right) == 0) {
      emit({.operation = Operation::expect,
            .operands = {in_slot(left)},
            .tag = native::tag_of(right),
            .label = on_failure});
    } else {
      const Operation operation = equal ? Operation::expect_equal : Operation::expect_different;
      emit({.operation = operation, .operands = in_slots({left, right}), .label = on_failure});
    }
  }

  void write_result(Operand result) {
    Instruction* last = procedure_.code.empty() ? nullptr : &procedure_.code.back();
    if (!owes_fuel_ && last != nullptr && last->operation == Operation::call && last->result == result) {
      last->operation = Operation::tail_call;
    } else {
      emit({.operation = Operation::finish, .operands = {in_slot(result)}});
    }
  }

  Operand evaluate(const Term& term, bool normalise) {
    if (term.is(term::Kind::meta)) return variables_.at(term.symbol());
    if (in_condition_ && strategy_called(*rule_, term) != nullptr) return evaluate(term[0], true);
    std::vector<Operand> operands;
    for (const Term& child : term.children()) operands.push_back(evaluate(child, normalise));
    const std::uint32_t tag = program_.tags.add(term);
    const std::uint32_t function = normalise ? program_.function_of(tag) : Program::no_function;
    return function == Program::no_function ? make(tag, operands) : compute(Operation::call, tag, operands);
  }

  Operand make(std::uint32_t tag, const std::vector<Operand>& operands) {
    if (operands.empty()) return native::make_value(tag, 0);
    if (!std::ranges::all_of(operands, is_constant)) return compute(Operation::make, tag, operands);
    if (const auto numeral = program_.tags.numeral(tag, operands[0])) return *numeral;
    const Value next = native::make_value(tag, static_cast<std::uint32_t>(program_.constants.size()));
    const auto [entry, is_new] = constants_.try_emplace(key_of(Operation::make, tag, operands), next);
    if (is_new) program_.constants.insert(program_.constants.end(), operands.begin(), operands.end());
    return entry->second;
  }

  Operand compute(Operation operation, std::uint32_t tag, const std::vector<Operand>& operands) {
    std::vector<Value> key = key_of(operation, tag, operands);
    if (const auto found = known_.find(key); found != known_.end()) return found->second;
    std::vector<std::uint32_t> slots = in_slots(operands);
    const std::uint32_t result = new_slot();
    emit({.operation = operation,
          .operands = std::move(slots),
          .result = result,
          .tag = tag,
          .function = program_.function_of(tag)});
    remember(std::move(key), result);
    return result;
  }

  const RuleSet::Compiled& rules_;
  const DecisionTree& tree_;
  Program& program_;
  Constants& constants_;
  const CountingLoops& loops_;
  Procedure& procedure_;
  std::vector<std::uint32_t> slot_of_position_;
  std::uint32_t next_slot_ = 0;
  std::uint32_t label_count_ = 0;
  std::map<std::vector<Value>, Operand> known_;
  std::vector<decltype(known_)::iterator> known_order_;

  const Rule* rule_ = nullptr;
  std::uint32_t rule_index_ = 0;
  std::unordered_map<term::Symbol, Operand> variables_;
  bool in_condition_ = false;
  bool owes_fuel_ = false;
};

}  // namespace

bool suits_machine(const RuleSet::Compiled& rules, std::size_t index) {
  const Rule& rule = *rules.entries[index].rule;
  const Skeleton& skeleton = rules.skeletons[index];
  const auto suits = [&](const Condition& condition) { return suits_machine(rules, rule, condition); };
  return skeleton.is_exact && !skeleton.has_forms && !skeleton.tests.empty() &&
         rule.left.arity() <= native::most_arguments && is_first_order(rule.right) &&
         std::ranges::all_of(rule.conditions, suits);
}

std::unique_ptr<const Program> translate(const RuleSet::Compiled& rules) {
  if (rules.entries.empty()) return nullptr;
  for (std::size_t index = 0; index < rules.entries.size(); ++index) {
    if (!suits_machine(rules, index)) return nullptr;
  }
  const DecisionTree& tree = rules.step_code().tree;
  const std::vector<Decision::Case>& roots = tree[tree.root()].cases;
  auto program = std::make_unique<Program>();
  for (const Decision::Case& root : roots) {
    const std::uint32_t tag = program->tags.add(*root.pattern);
    program->function_of_tag.resize(tag + 1, Program::no_function);
    program->function_of_tag[tag] = static_cast<std::uint32_t>(program->functions.size());
    program->functions.push_back({tag, static_cast<std::uint32_t>(root.pattern->arity())});
  }
  choose_numerals(rules, program->tags);
  const std::vector<CountingLoops> loops = find_counting_loops(rules, *program);
  ProcedureWriter::Constants constants;
  for (std::size_t i = 0; i < roots.size(); ++i)
    ProcedureWriter(rules, *program, constants, loops[i], program->functions[i]).write(roots[i].target);
  loop_under_constructors(*program);
  for (Procedure& procedure : program->functions) {
    bind_arguments_in_place(procedure);
    find_live_slots(procedure);
    program->greatest_slot_count = std::max(program->greatest_slot_count, procedure.slot_count);
    program->greatest_length = std::max(program->greatest_length, procedure.code.size());
  }
  return program;
}

}  // namespace hoist::pack::engine
