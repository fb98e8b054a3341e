#pragma once

#include <memory>

#include "hoist/graph/graph.hpp"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace hoist {
namespace graph {

/// LLVM IR. An `Op` is an `llvm::Instruction*`, and a `Value` an `llvm::Value*`. The control flow must not
/// change while it lives.
class LlvmIr : public Ir {
 public:
  /// All of the module's functions, if `only` is null.
  LlvmIr(llvm::Module& module, llvm::Function* only);
  ~LlvmIr() override;

  std::vector<Op> operations() override;
  Op definition(Value value) override;
  term::Symbol name(Op op) override;
  std::size_t operand_count(Op op) override;
  Value operand(Op op, std::size_t index) override;
  void uses(Value value, std::vector<Use>& out, std::size_t most) override;
  Effects effects(Op op) override;
  Value create(const Draft& draft, Op place) override;
  void set_operand(Use use, Value value) override;
  void erase(Op op) override;
  std::size_t result_count(Op op) override;
  Term literal(Value value) override;
  Term type(Value value) override;
  std::vector<Term> attributes(Op op) override;
  Term attribute(Value value, term::Symbol name) override;
  Term operand_type(const Draft& user, std::size_t index) override;
  bool knows(term::Symbol operation, term::Symbol attribute) override;
  bool is_phi(Op op) override;
  bool dominates(Value value, Op place) override;
  void replace(Value from, Value to) override;
  Folded fold(Value value) override;
  std::string print(Op op) override;
  std::string print(Value value) override;
  std::string heading(Op op) override;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace graph

/// Lets a `graph::Pass` run on all the functions of an LLVM module.
template <>
struct Graph<llvm::Module> : graph::LlvmIr {
  /// The adapter of `module`.
  explicit Graph(llvm::Module& module) : LlvmIr(module, nullptr) {}
};

/// Lets a `graph::Pass` run on one LLVM function.
template <>
struct Graph<llvm::Function> : graph::LlvmIr {
  /// The adapter of `function`.
  explicit Graph(llvm::Function& function);
};

}  // namespace hoist
