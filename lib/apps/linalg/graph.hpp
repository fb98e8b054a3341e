#pragma once

// The graph behind a `Matrix`. It is evaluated in stages: a stage is the part between one stored value and
// the stored values below it, and is optimised as one term.

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "hoist/linalg/matrix.hpp"
#include "plan.hpp"

namespace hoist::linalg::detail {

using NodePointer = std::shared_ptr<Node>;

struct Stage {
  std::shared_ptr<const Plan> plan;
  std::vector<NodePointer> inputs;
  std::vector<std::string> names;
  /// The `version` of each input when the slots were last brought up to date.
  std::vector<std::uint64_t> versions;
  std::vector<Value> slots;
  /// What the nodes would cost if each were computed as it stands.
  double written_flops = 0;
};

struct Node {
  Node(Operation operation, Shape shape, NodePointer first = {}, NodePointer second = {});
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();

  /// It has a value that can never change.
  [[nodiscard]] bool is_settled() const { return value && !varies; }
  /// Lets go of the graph below it. Uses no recursion, however much that frees.
  void release_operands();

  Operation operation;
  Shape shape;
  std::array<NodePointer, 2> operands;
  /// Of `number` and `filled`; the index of `row` and `column`.
  double number = 0;
  std::string name;

  /// It depends on a placeholder.
  bool varies = false;
  /// Its value is stored, so it is an input to the stages above it.
  bool kept = false;
  /// Greater than that of each operand that is not settled.
  std::size_t height = 0;
  /// The `effort` of all below it, up to `worth_storing`.
  unsigned total_effort = 0;
  /// How many operands of other nodes it is. Not counted once it is settled, when threads may share it.
  std::size_t parents = 0;

  Value value;
  /// Counts the changes of `value`.
  std::uint64_t version = 0;
  /// How many binds the process had made when `value` was last known to be right.
  std::uint64_t checked_at = 0;
  std::unique_ptr<Stage> stage;
};

struct Access {
  /// Throws `Error` for a matrix that was moved from.
  static const NodePointer& node(const Matrix& matrix);
  static NodePointer take(Matrix&& matrix) {
    static_cast<void>(node(matrix));
    return std::move(matrix.node_);
  }
  static Matrix wrap(NodePointer node) { return Matrix(std::move(node)); }
};

/// Throws `ShapeError` unless both are at least 1, and few enough for BLAS.
[[nodiscard]] Shape checked_shape(std::size_t rows, std::size_t columns);
[[nodiscard]] Matrix stored_matrix(Value value);

/// The stage that ends in a node, before it is optimised.
struct StageTerm {
  Term term;
  std::vector<Input> inputs;
  Stage stage;
};
[[nodiscard]] StageTerm cut_stage(const Node& root);

/// By the thread's strategy.
[[nodiscard]] std::shared_ptr<const Plan> optimised_plan(const StageTerm& written, const Node& root);

/// Gives a node its stage, if it needs one and has none.
void prepare(Node& node);
const Value& evaluate(Node& root);
void bind_value(Node& placeholder, Value value);

[[nodiscard]] Work& thread_work();

}  // namespace hoist::linalg::detail
