// Applies a pack to a small SSA IR, in place.

#include <iostream>
#include <list>
#include <utility>

#include <hoist/graph/pass.hpp>
#include <hoist/graph/rule.hpp>
#include <hoist/pack/library.hpp>
#include <hoist/support/diagnostic.hpp>

struct Instruction {
  std::string opcode;
  std::vector<Instruction*> operands = {};
  std::int64_t number = 0;  // of a "const"
  std::vector<std::pair<Instruction*, std::size_t>> uses = {};
  std::list<Instruction>::iterator position = {};
};

struct Block {
  std::list<Instruction> code;

  Instruction* insert(Instruction made, Instruction* before = nullptr) {
    const auto position = code.insert(before != nullptr ? before->position : code.end(), std::move(made));
    position->position = position;
    for (std::size_t i = 0; i < position->operands.size(); ++i)
      position->operands[i]->uses.emplace_back(&*position, i);
    return &*position;
  }
};

template <>
struct hoist::Graph<Block> : graph::Ir {
  using Op = graph::Op;
  using Value = graph::Value;
  Block& block;

  explicit Graph(Block& given) : block(given) {}
  static Instruction& at(auto handle) { return *handle.template as<Instruction>(); }

  std::vector<Op> operations() override {
    std::vector<Op> all;
    for (Instruction& each : block.code) all.emplace_back(&each);
    return all;
  }
  Op definition(Value value) override { return &at(value); }
  term::Symbol name(Op op) override { return term::Symbol(at(op).opcode); }
  std::size_t operand_count(Op op) override { return at(op).operands.size(); }
  Value operand(Op op, std::size_t index) override { return at(op).operands[index]; }
  Term literal(Value value) override {
    return at(value).opcode == "const" ? Term::integer(at(value).number) : Term();
  }
  graph::Effects effects(Op op) override {
    return at(op).opcode == "read" || at(op).opcode == "print" ? graph::Effects::writes
                                                               : graph::Effects::none;
  }
  void uses(Value value, std::vector<graph::Use>& out, std::size_t /*most*/) override {
    for (const auto& [user, index] : at(value).uses) out.push_back({user, index});
  }

  Value create(const graph::Draft& draft, Op place) override {
    if (draft.label.is(term::Kind::integer))
      return block.insert({"const", {}, draft.label.as_integer()}, &at(place));
    if (draft.operands.size() != 2) throw support::InputError("an instruction takes two operands");
    return block.insert({std::string(draft.label.name()), {&at(draft.operands[0]), &at(draft.operands[1])}},
                        &at(place));
  }
  void set_operand(graph::Use use, Value value) override {
    const std::pair entry(&at(use.user), use.index);
    std::erase(std::exchange(at(use.user).operands[use.index], &at(value))->uses, entry);
    at(value).uses.push_back(entry);
  }
  void erase(Op op) override {
    for (std::size_t i = 0; i < operand_count(op); ++i)
      std::erase(at(operand(op, i)).uses, std::pair(&at(op), i));
    block.code.erase(at(op).position);
  }
};

int main() {
  Block block;
  Instruction* x = block.insert({"read"});
  Instruction* sum = block.insert({"add", {x, block.insert({"const", {}, 0})}});
  block.insert({"print", {block.insert({"mul", {sum, block.insert({"const", {}, 8})}})}});

  hoist::pack::Library library(hoist::graph::registry());
  library.load_text("peepholes", R"(
    rule addZero: add(?x, 0) => ?x
    rule mulToShift: mul(?x, ?c:int) => shl(?x, $(log2(?c)))
  )");
  const hoist::graph::Pass pass(library, "greedy(rules)");
  const auto result = pass.run(block, {.fuel = 1000});

  hoist::Graph<Block> graph(block);
  std::string listing;
  for (const hoist::graph::Op op : graph.operations()) listing += graph.print(op) + '\n';
  std::cout << listing;
  return result.changed() && block.code.size() == 4 && listing.find(" = shl %0, %1") != std::string::npos ? 0
                                                                                                          : 1;
}
