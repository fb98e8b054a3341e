#pragma once

#include <functional>
#include <span>
#include <vector>

#include "assembler.hpp"

namespace hoist::pack::general {

/// What the code of a rule may refer to. Each is translated in its turn.
class Linker {
 public:
  struct Callee {
    std::uint32_t procedure;
    /// For an analysis.
    std::uint32_t note;
  };

  virtual Callee callee(const Function& function, std::size_t arity) = 0;
  /// The number of a choice whose normal forms are kept.
  virtual std::uint32_t normaliser(const RuleSet& rules) = 0;

 protected:
  ~Linker() = default;
};

/// A rule or a clause, at a place that a decision tree has reached.
struct Candidate {
  const matching::CompiledRule* rule;
  /// What the tree has tested by then.
  engine::Skeleton skeleton;
  /// A rule's number among the program's names, or else the function that has this clause.
  std::uint32_t number = none;
  const Function* function = nullptr;
  bool is_compiled = false;
};

/// Writes code that returns the candidate's result, or jumps to `otherwise`.
void write_attempt(const Candidate& candidate, Assembler& out, Linker& linker, Label otherwise);

/// Writes the code of conditions and right sides.
class ValueWriter {
 public:
  /// `bindings` has a slot for each variable that is bound.
  ValueWriter(Assembler& out, Linker& linker, const std::vector<Slot>& bindings)
      : out_(out), linker_(linker), bindings_(bindings) {}

  /// Each jumps to `otherwise` if there is no value.
  Slot value(const matching::Builder& builder, Label otherwise);
  Slot call(const Function& function, std::vector<Slot> operands, Label otherwise);
  /// Jumps unless the value is this truth value.
  void expect(Slot value, bool truth, Label otherwise);

  /// What it knows of slots, which must be forgotten with them.
  using Known = std::vector<Slot>;
  Known& known() { return bare_; }

 private:
  using Step = matching::Builder::Step;
  using Operation = Instruction::Operation;

  Slot combine(const Step& step, std::vector<Slot> operands, Label otherwise);
  Slot constant(const Term& term, Label otherwise);
  Slot node(const Step& step, std::vector<Slot> operands, Label otherwise);
  Slot make(const Shape& shape, std::vector<Slot> operands, Label otherwise);
  Slot standard(std::string_view name, Service service, std::vector<Slot> operands, Label otherwise);
  Slot conditional(const Step& step, Label otherwise);
  Slot connective(const Step& step, Label otherwise);
  void move(Slot to, Slot from) { out_.emit({.operation = Operation::move, .result = to, .in = {from}}); }

  Assembler& out_;
  Linker& linker_;
  const std::vector<Slot>& bindings_;
  /// The results that can have no attributes, if they are truth values.
  Known bare_;
};

}  // namespace hoist::pack::general
