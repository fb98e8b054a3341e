// A small IR with one loop: all that follows `loop`, which starts with phis, runs a few times.
#pragma once

#include <algorithm>
#include <iterator>
#include <list>
#include <map>
#include <sstream>

#include <hoist/graph/graph.hpp>
#include <hoist/support/diagnostic.hpp>

namespace hoist::test {

class LoopIr final : public graph::Ir {
 public:
  using Op = graph::Op;
  using Value = graph::Value;

  /// Lines such as `y = add x 1`, `q r = divmod x y` or `print y`. A number is a constant, and no operation.
  explicit LoopIr(const std::string& text) {
    std::map<std::string, Cell*> named;
    std::vector<std::pair<Node*, std::vector<std::string>>> waiting;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line, ';');) {
      std::istringstream stream(line);
      std::vector<std::string> words{std::istream_iterator<std::string>(stream), {}};
      const auto equals = std::ranges::find(words, "=");
      const auto name = equals == words.end() ? words.begin() : equals + 1;
      Node& node = add(*name, nodes_.end());
      for (std::size_t i = 0; i < node.results.size(); ++i) named[words[i]] = &node.results[i];
      waiting.emplace_back(&node, std::vector(name + 1, words.end()));
    }
    for (const auto& [node, words] : waiting) {
      for (const std::string& word : words)
        node->operands.push_back(named.contains(word) ? named[word] : constant(std::stoll(word)));
    }
  }

  /// The same syntax, with values numbered in order.
  std::string text() {
    std::map<const Cell*, std::string> names;
    for (const Node& node : nodes_) {
      for (const Cell& result : node.results) names.emplace(&result, "v" + std::to_string(names.size()));
    }
    std::string all;
    for (const Node& node : nodes_) {
      all += all.empty() ? "" : "; ";
      for (const Cell& result : node.results) all += names.at(&result) + ' ';
      all += (node.results.empty() ? "" : "= ") + node.name;
      for (const Cell* operand : node.operands)
        all += ' ' + (operand->node != nullptr ? names.at(operand) : std::to_string(operand->number));
    }
    return all;
  }

  /// What it prints. Throws if a value is used before it is defined.
  std::vector<std::uint64_t> execute() {
    std::vector<std::uint64_t> printed;
    std::map<const Cell*, std::uint64_t> values;
    std::uint64_t input = 7;
    auto first = nodes_.begin();
    for (std::size_t round = 0; round < 4; ++round, first = std::ranges::find(nodes_, "loop", &Node::name)) {
      const std::map<const Cell*, std::uint64_t> before = values;
      for (auto node = first; node != nodes_.end(); ++node) values.erase(node->results.data());
      for (auto node = first; node != nodes_.end(); ++node) {
        const std::string& name = node->name;
        const auto get = [&](std::size_t index) {
          const Cell* cell = node->operands.at(index);
          return cell->node == nullptr ? static_cast<std::uint64_t>(cell->number)
                                       : (name == "phi" && round > 0 ? before : values).at(cell);
        };
        if (name == "print") printed.push_back(get(0));
        if (node->results.empty()) continue;
        values[node->results.data()] = name == "read"  ? input = input * 31 + 5
                                       : name == "phi" ? get(round == 0 ? 0 : 1)
                                       : name == "add" ? get(0) + get(1)
                                       : name == "sub" ? get(0) - get(1)
                                                       : get(0) * get(1);
      }
    }
    return printed;
  }

  std::vector<Op> operations() override {
    std::vector<Op> all;
    for (Node& node : nodes_) all.emplace_back(&node);
    return all;
  }
  Op definition(Value value) override { return value.as<Cell>()->node; }
  term::Symbol name(Op op) override { return term::Symbol(op.as<Node>()->name); }
  std::size_t operand_count(Op op) override { return op.as<Node>()->operands.size(); }
  Value operand(Op op, std::size_t index) override { return op.as<Node>()->operands.at(index); }
  std::size_t result_count(Op op) override { return op.as<Node>()->results.size(); }
  Value result(Op op, std::size_t index) override { return &op.as<Node>()->results.at(index); }
  bool is_phi(Op op) override { return op.as<Node>()->name == "phi"; }
  Term literal(Value value) override {
    return definition(value) ? Term() : Term::integer(value.as<Cell>()->number);
  }
  void set_operand(graph::Use use, Value value) override {
    use.user.as<Node>()->operands.at(use.index) = value.as<Cell>();
  }
  void erase(Op op) override { nodes_.erase(find(op)); }

  bool dominates(Value value, Op place) override {
    const Op source = definition(value);
    return !(source && is_phi(source) && is_phi(place)) && Ir::dominates(value, place);
  }
  graph::Effects effects(Op op) override {
    const std::string& name = op.as<Node>()->name;
    return name == "read" || result_count(op) == 0 ? graph::Effects::writes : graph::Effects::none;
  }
  void uses(Value value, std::vector<graph::Use>& out, std::size_t /*most*/) override {
    for (Node& node : nodes_) {
      for (std::size_t i = 0; i < node.operands.size(); ++i) {
        if (node.operands[i] == value.as<Cell>()) out.push_back({&node, i});
      }
    }
  }
  Value create(const graph::Draft& draft, Op place) override {
    if (draft.label.is(term::Kind::integer)) return constant(draft.label.as_integer());
    if (draft.label.name() != "read" && draft.operands.size() != 2)
      throw support::InputError("it takes two operands");
    Node& node =
        add(std::string(draft.label.name()),
            std::find_if(find(place), nodes_.end(), [](const Node& each) { return each.name != "phi"; }));
    for (const Value operand : draft.operands) node.operands.push_back(operand.as<Cell>());
    return node.results.data();
  }

 private:
  struct Node;
  struct Cell {
    Node* node = nullptr;
    std::int64_t number = 0;
  };
  struct Node {
    std::string name;
    std::vector<Cell*> operands = {};
    std::vector<Cell> results = {};
  };

  std::list<Node>::iterator find(Op op) {
    return std::ranges::find_if(nodes_, [&](Node& node) { return Op(&node) == op; });
  }
  Node& add(const std::string& name, std::list<Node>::iterator before) {
    Node& node = *nodes_.insert(before, Node{name});
    node.results.assign(name == "print" || name == "loop" ? 0 : name == "divmod" ? 2 : 1, Cell{&node});
    return node;
  }
  Cell* constant(std::int64_t number) {
    return &constants_.try_emplace(number, Cell{nullptr, number}).first->second;
  }

  std::list<Node> nodes_;
  std::map<std::int64_t, Cell> constants_;
};

}  // namespace hoist::test
