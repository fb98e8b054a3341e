#pragma once

#include <memory>

#include "hoist/graph/graph.hpp"

namespace mlir {
class Operation;
class Pass;
}  // namespace mlir

namespace hoist {

/// All that lies in the regions of an operation, in any dialect. An `Op` is an `mlir::Operation*`, and a
/// `Value` is the opaque pointer of an `mlir::Value`.
template <>
struct Graph<mlir::Operation> final : graph::Ir {
  /// An `mlir::Operation*`.
  using Op = graph::Op;
  /// The opaque pointer of an `mlir::Value`.
  using Value = graph::Value;

  /// The adapter of all that lies in the regions of `root`.
  explicit Graph(mlir::Operation& root);
  ~Graph() override;

  std::vector<Op> operations() override;
  Op definition(Value value) override;
  term::Symbol name(Op op) override;
  std::size_t operand_count(Op op) override;
  Value operand(Op op, std::size_t index) override;
  void uses(Value value, std::vector<graph::Use>& out, std::size_t most) override;
  graph::Effects effects(Op op) override;
  Value create(const graph::Draft& draft, Op place) override;
  void set_operand(graph::Use use, Value value) override;
  void erase(Op op) override;
  std::size_t result_count(Op op) override;
  Value result(Op op, std::size_t index) override;
  Term literal(Value value) override;
  Term type(Value value) override;
  std::vector<Term> attributes(Op op) override;
  Term attribute(Value value, term::Symbol name) override;
  Term operand_type(const graph::Draft& user, std::size_t index) override;
  bool knows(term::Symbol operation, term::Symbol attribute) override;
  bool is_phi(Op op) override;
  bool dominates(Value value, Op place) override;
  void nested(Op op, std::vector<Op>& out) override;
  void replace(Value from, Value to) override;
  graph::Folded fold(Value value) override;
  std::string print(Op op) override;
  std::string print(Value value) override;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

namespace graph {

class Pass;

/// A pass for a pipeline, on any operation. A strategy that fails leaves the operation as it is. Bad input,
/// or more than `fuel` steps, is an error at the operation, and fails the pass.
[[nodiscard]] std::unique_ptr<mlir::Pass> create_mlir_pass(const Pass& pass,
                                                           std::uint64_t fuel = 100'000'000);

}  // namespace graph
}  // namespace hoist
