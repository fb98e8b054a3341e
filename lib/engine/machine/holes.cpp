#include "holes.hpp"

#include <algorithm>
#include <optional>
#include <span>

namespace hoist::pack::engine {
namespace {

/// A rule's last call, whose result only goes into the nodes that the rule then makes and returns.
struct CallUnderNodes {
  struct Level {
    const Instruction* make;
    std::uint32_t hole;
  };

  /// From the result down to the call.
  std::vector<Level> spine;
  /// What is made after the call, and does not need it.
  std::vector<const Instruction*> others;
  /// The call, the rest, and the `finish`.
  std::size_t length = 0;
};

/// `code` starts at the call.
std::optional<CallUnderNodes> call_under_nodes(std::span<const Instruction> code) {
  using Operation = Instruction::Operation;
  if (code[0].operation != Operation::call) return std::nullopt;
  CallUnderNodes found;
  std::vector<std::uint32_t> waiting{code[0].result};
  const auto waits = [&](std::uint32_t slot) { return std::ranges::find(waiting, slot) != waiting.end(); };
  for (const Instruction& next : code.subspan(1)) {
    if (next.operation == Operation::finish && next.operands[0] == waiting.back() && !next.spends_fuel) {
      std::ranges::reverse(found.spine);
      found.length = found.spine.size() + found.others.size() + 2;
      return found.spine.empty() ? std::nullopt : std::optional(found);
    }
    if (next.operation != Operation::make && next.operation != Operation::constant) break;
    const auto uses = std::ranges::count_if(next.operands, waits);
    if (uses == 0) {
      found.others.push_back(&next);
      continue;
    }
    // A hole holds a sibling until it is filled, so a node with one child, such as a numeral, can have none.
    const auto hole = std::ranges::find(next.operands, waiting.back());
    if (uses > 1 || hole == next.operands.end() || next.operands.size() == 1 ||
        next.operands.size() > native::most_arguments)
      break;
    found.spine.push_back({&next, static_cast<std::uint32_t>(hole - next.operands.begin())});
    waiting.push_back(next.result);
  }
  return std::nullopt;
}

/// Numbers the strongly connected components of a graph, as Tarjan does.
class Components {
 public:
  explicit Components(const std::vector<std::vector<std::uint32_t>>& edges)
      : edges_(edges), lowest_(edges.size()), is_done_(edges.size()) {
    for (std::uint32_t node = 0; node < edges.size(); ++node) {
      if (lowest_[node] == 0) visit(node);
    }
  }

  [[nodiscard]] bool joins(std::uint32_t one, std::uint32_t other) const {
    return lowest_[one] == lowest_[other];
  }

 private:
  void visit(std::uint32_t node) {
    const std::uint32_t number = lowest_[node] = ++visited_;
    const std::size_t first = open_.size();
    open_.push_back(node);
    for (const std::uint32_t next : edges_[node]) {
      if (lowest_[next] == 0) visit(next);
      if (!is_done_[next]) lowest_[node] = std::min(lowest_[node], lowest_[next]);
    }
    for (; lowest_[node] == number && open_.size() > first; open_.pop_back()) {
      lowest_[open_.back()] = number;
      is_done_[open_.back()] = true;
    }
  }

  const std::vector<std::vector<std::uint32_t>>& edges_;
  std::vector<std::uint32_t> lowest_;
  std::vector<bool> is_done_;
  std::vector<std::uint32_t> open_;
  std::uint32_t visited_ = 0;
};

/// For each function, those that it calls last.
std::vector<std::vector<std::uint32_t>> last_callees(const std::vector<Procedure>& functions) {
  std::vector<std::vector<std::uint32_t>> callees;
  for (const Procedure& procedure : functions) {
    callees.emplace_back();
    for (std::span code = procedure.code; !code.empty(); code = code.subspan(1)) {
      if (code[0].operation == Instruction::Operation::tail_call || call_under_nodes(code))
        callees.back().push_back(code[0].function);
    }
  }
  return callees;
}

class HoleWriter {
 public:
  explicit HoleWriter(std::vector<Procedure> functions)
      : functions_(std::move(functions)),
        callees_(last_callees(functions_)),
        loops_(callees_),
        filling_form_(functions_.size()) {}

  std::vector<Procedure> write() {
    std::vector<Procedure> written;
    written.reserve(functions_.size());
    for (std::uint32_t function = 0; function < functions_.size(); ++function)
      written.push_back(rewrite(function, functions_[function]));
    while (written.size() < functions_.size() + wanted_.size()) {
      const std::uint32_t function = wanted_[written.size() - functions_.size()];
      written.push_back(rewrite(function, with_hole(functions_[function])));
    }
    return written;
  }

 private:
  using Operation = Instruction::Operation;

  /// Makes room for one more argument.
  static Procedure with_hole(Procedure procedure) {
    const auto renumber = [&](std::uint32_t& slot) { slot += slot >= procedure.arity ? 1 : 0; };
    for (Instruction& instruction : procedure.code) {
      std::ranges::for_each(instruction.operands, renumber);
      std::ranges::for_each(instruction.children, renumber);
      renumber(instruction.result);
    }
    ++procedure.arity;
    ++procedure.slot_count;
    procedure.fills_hole = true;
    return procedure;
  }

  /// Only a call that may come back gains by a hole. Any other nests no deeper than the program is long.
  [[nodiscard]] bool loops(std::uint32_t function, const Instruction& call) const {
    return loops_.joins(function, call.function) && call.operands.size() < native::most_arguments;
  }

  Instruction filling(Instruction call, Operation operation, std::uint32_t hole) {
    std::uint32_t& form = filling_form_[call.function];
    if (form == 0) {
      form = static_cast<std::uint32_t>(functions_.size() + wanted_.size());
      wanted_.push_back(call.function);
    }
    call.operation = operation;
    call.function = form;
    call.operands.push_back(hole);
    return call;
  }

  Procedure rewrite(std::uint32_t function, const Procedure& source) {
    // One more slot is for a hole or a result.
    Procedure out{source.tag, source.arity, source.slot_count + 1, {}, source.fills_hole, source.lookup};
    const std::uint32_t hole = source.arity - 1;
    for (std::span code = source.code; !code.empty(); code = code.subspan(1)) {
      const Instruction& here = code[0];
      if (const auto under = call_under_nodes(code); under && loops(function, here)) {
        write_nodes_first(here, *under, out);
        code = code.subspan(under->length - 1);
      } else if (source.fills_hole && here.operation == Operation::tail_call && loops(function, here)) {
        out.code.push_back(filling(here, Operation::tail_call, hole));
      } else if (source.fills_hole && here.operation == Operation::tail_call) {
        out.code.emplace_back(here).operation = Operation::call;
        out.code.push_back({.operation = Operation::finish_in_hole, .operands = {here.result, hole}});
      } else if (source.fills_hole && here.operation == Operation::finish) {
        out.code.emplace_back(here).operation = Operation::finish_in_hole;
        out.code.back().operands.push_back(hole);
      } else {
        out.code.push_back(here);
      }
    }
    return out;
  }

  void write_nodes_first(const Instruction& call, const CallUnderNodes& under, Procedure& out) {
    for (const Instruction* other : under.others) out.code.push_back(*other);
    const std::uint32_t hole = out.fills_hole ? out.arity - 1 : out.slot_count - 1;
    const Instruction* const root = under.spine.front().make;
    for (const auto& [make, index] : under.spine) {
      Instruction& node = out.code.emplace_back(*make);
      node.operands[index] = node.operands[index == 0 ? 1 : 0];
      if (make == root && !out.fills_hole) {
        out.code.push_back({.operation = Operation::open_hole,
                            .operands = {make->result},
                            .result = hole,
                            .hole = index,
                            .tag = make->tag});
      } else {
        node.operation = Operation::extend;
        node.result = hole;
        node.hole = index;
      }
    }
    out.code.push_back(filling(call, out.fills_hole ? Operation::tail_call : Operation::call, hole));
    if (!out.fills_hole) out.code.push_back({.operation = Operation::finish, .operands = {root->result}});
  }

  std::vector<Procedure> functions_;
  std::vector<std::vector<std::uint32_t>> callees_;
  Components loops_;
  /// For each function, the number of its form that fills a hole, or 0. `wanted_` has the inverse.
  std::vector<std::uint32_t> filling_form_;
  std::vector<std::uint32_t> wanted_;
};

}  // namespace

void loop_under_constructors(Program& program) {
  program.functions = HoleWriter(std::move(program.functions)).write();
}

}  // namespace hoist::pack::engine
