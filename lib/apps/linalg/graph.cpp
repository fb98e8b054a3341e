#include "graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "hoist/linalg/errors.hpp"

namespace hoist::linalg::detail {
namespace {

std::atomic<std::uint64_t> binds_so_far = 1;

void hand_over_operands(Node& node, std::vector<NodePointer>& orphans) {
  const auto hand_over = [&](NodePointer& below) {
    // What has nothing below it can go at once, so most graphs need no list.
    if (below->operands[0] || below->stage) orphans.push_back(std::move(below));
    below.reset();
  };
  for (NodePointer& operand : node.operands) {
    if (!operand) continue;
    if (!operand->is_settled()) --operand->parents;
    hand_over(operand);
  }
  if (!node.stage) return;
  for (NodePointer& input : node.stage->inputs) hand_over(input);
  node.stage.reset();
}

bool is_current(const Node& node, std::uint64_t now) {
  if (node.operation == Operation::placeholder && !node.value) {
    throw UnboundPlaceholder(
        fmt::format("the placeholder '{}' ({}) has no value; bind it first", node.name, node.shape.text()));
  }
  return node.value && (!node.varies || node.operation == Operation::placeholder || node.checked_at == now);
}

/// Takes in the inputs, and empties the slots that depend on one that has changed.
void drop_stale_slots(Stage& stage) {
  const Plan& plan = *stage.plan;
  std::vector<bool> stale(stage.slots.size());
  for (std::size_t i = 0; i < plan.inputs; ++i) {
    stale[i] = std::exchange(stage.versions[i], stage.inputs[i]->version) != stage.inputs[i]->version;
    stage.slots[i] = stage.inputs[i]->value;
  }
  for (std::size_t slot = plan.inputs; slot < stale.size(); ++slot) {
    stale[slot] = std::ranges::any_of(plan.steps[slot - plan.inputs].operands,
                                      [&](const Operand& read) { return read.slot && stale[*read.slot]; });
    if (stale[slot]) stage.slots[slot].reset();
  }
}

/// Runs the steps that the result needs and whose slots are empty. If one throws, a later run goes on from
/// it.
void fill_slots(Stage& stage) {
  const Plan& plan = *stage.plan;
  std::vector<bool> needed(stage.slots.size());
  needed[plan.result] = true;
  for (std::size_t slot = needed.size(); slot-- > plan.inputs;) {
    if (!needed[slot] || stage.slots[slot]) continue;
    for (const Operand& read : plan.steps[slot - plan.inputs].operands) {
      if (read.slot) needed[*read.slot] = true;
    }
  }
  for (std::size_t slot = plan.inputs; slot < needed.size(); ++slot) {
    const Step& step = plan.steps[slot - plan.inputs];
    if (needed[slot] && !stage.slots[slot]) {
      stage.slots[slot] = run_step(step, stage.slots, stage.names);
      ++thread_work().steps;
      thread_work().flops += step.flops;
    }
    for (const std::size_t read : step.last_reads) {
      if (!plan.steps[read - plan.inputs].retained) stage.slots[read].reset();
    }
  }
}

void run_stage(Node& node, std::uint64_t now) {
  Stage& stage = *node.stage;
  drop_stale_slots(stage);
  const Value& result = stage.slots[stage.plan->result];
  if (node.value != result) node.value.reset();
  fill_slots(stage);
  if (!node.value) ++node.version;
  node.value = result;
  node.checked_at = now;
  std::fill_n(stage.slots.begin(), stage.inputs.size(), nullptr);
  if (!node.varies) node.release_operands();
}

}  // namespace

Node::Node(Operation operation, Shape shape, NodePointer first, NodePointer second)
    : operation(operation),
      shape(shape),
      operands{std::move(first), std::move(second)},
      varies(operation == Operation::placeholder),
      total_effort(effort(operation)) {
  for (const NodePointer& operand : operands) {
    if (!operand || operand->is_settled()) continue;
    ++operand->parents;
    varies = varies || operand->varies;
    height = std::max(height, operand->height + 1);
    if (!operand->kept) total_effort = std::min(total_effort + operand->total_effort, worth_storing);
  }
}

Node::~Node() { release_operands(); }

void Node::release_operands() {
  std::vector<NodePointer> orphans;
  hand_over_operands(*this, orphans);
  while (!orphans.empty()) {
    const NodePointer orphan = std::move(orphans.back());
    orphans.pop_back();
    if (orphan.use_count() == 1) hand_over_operands(*orphan, orphans);
  }
}

void prepare(Node& node) {
  if (node.stage || node.is_settled() || node.operation == Operation::placeholder) return;
  StageTerm written = cut_stage(node);
  Stage& stage = written.stage;
  stage.plan = optimised_plan(written, node);
  stage.versions.resize(stage.inputs.size());
  stage.slots.resize(stage.inputs.size() + stage.plan->steps.size());
  for (const NodePointer& input : stage.inputs) {
    if (!input->is_settled()) input->kept = true;
  }
  node.kept = true;
  node.stage = std::make_unique<Stage>(std::move(stage));
}

const Value& evaluate(Node& root) {
  const std::uint64_t now = binds_so_far.load(std::memory_order_relaxed);
  if (is_current(root, now)) return root.value;
  // Each node on the stack is held by the stage below it there.
  std::vector<std::pair<Node*, std::size_t>> waiting{{&root, 0}};
  while (!waiting.empty()) {
    Node& node = *waiting.back().first;
    prepare(node);
    const std::size_t next = waiting.back().second++;
    if (next == node.stage->inputs.size()) {
      run_stage(node, now);
      waiting.pop_back();
    } else if (Node& input = *node.stage->inputs[next]; !is_current(input, now)) {
      waiting.emplace_back(&input, 0);
    }
  }
  return root.value;
}

void bind_value(Node& placeholder, Value value) {
  if (placeholder.value == value) return;
  placeholder.value = std::move(value);
  ++placeholder.version;
  binds_so_far.fetch_add(1, std::memory_order_relaxed);
}

Work& thread_work() {
  thread_local Work work;
  return work;
}

}  // namespace hoist::linalg::detail
