// A small optimising compiler: parses, optimises with a trace, warns at source locations, and generates code
// for a stack machine. It checks that the code prints the same with and without optimisation.

#include <iostream>
#include <string>
#include <vector>

#include <hoist/trace/recorder.hpp>

#include "optimise.hpp"
#include "parser.hpp"

namespace tiny {
namespace {

constexpr std::string_view source = R"(let x = 2 + 3;
{
  let x = x * n;
  print x * 1;
  { let x = 7; print x + (n - n); }
}
if x - 5 { print 111; } else { print x * x; }
print n / (x - 5);
let step = 1;
let i = 3;
while i {
  i = i - step;
  if n { step = step * step; } else { step = x - 4; }
}
print i + step;
)";

/// `#` pushes its operand, `@` copies that stack slot, `=` stores into it, `?` jumps there on zero, and `>`
/// always.
/// `.` prints, `_` drops, and the signs compute.
struct Instruction {
  char operation;
  long operand = 0;
};
using Code = std::vector<Instruction>;

class Generator {
 public:
  Code code;

  void generate(const Ast& node) {
    node.visit([&](const auto& handle) { std::visit(*this, handle->form); });
  }
  void operator()(const Number& number) { code.push_back({'#', number.value}); }
  void operator()(const Use& use) { code.push_back({'@', slot_of(use.name)}); }
  void operator()(const Add& add) { emit('+', {add.left, add.right}); }
  void operator()(const Sub& sub) { emit('-', {sub.left, sub.right}); }
  void operator()(const Mul& mul) { emit('*', {mul.left, mul.right}); }
  void operator()(const Div& div) { emit('/', {div.left, div.right}); }
  void operator()(const Print& print) { emit('.', {print.value}); }
  void operator()(const Block& block) {
    for (const Stmt& each : block.statements) generate(each);
  }
  void operator()(const Let& let) {
    generate(let.value);
    slots_.push_back(let.name);
    emit('_', {let.body});
    slots_.pop_back();
  }
  void operator()(const Assign& assign) {
    generate(assign.value);
    code.push_back({'=', slot_of(assign.name)});
  }
  void operator()(const While& loop) {
    const long start = std::ssize(code);
    const std::size_t to_end = emit('?', {loop.condition});
    generate(loop.body);
    code.push_back({'>', start});
    code[to_end].operand = std::ssize(code);
  }
  void operator()(const If& branch) {
    const std::size_t to_else = emit('?', {branch.condition});
    const std::size_t to_end = emit('>', {branch.then});
    code[to_else].operand = std::ssize(code);
    if (branch.otherwise) generate(*branch.otherwise);
    code[to_end].operand = std::ssize(code);
  }

 private:
  [[nodiscard]] long slot_of(const std::string& name) const {
    return slots_.rend() - std::find(slots_.rbegin(), slots_.rend(), name) - 1;
  }
  std::size_t emit(char operation, std::initializer_list<Ast> first) {
    for (const Ast& node : first) generate(node);
    code.push_back({operation});
    return code.size() - 1;
  }

  std::vector<std::string> slots_{"n"};  // the program's input
};

Code compile(const Ast& program) {
  Generator generator;
  generator.generate(program);
  return generator.code;
}

std::vector<long> execute(const Code& code, long input) {
  std::vector<long> stack{input};
  std::vector<long> printed;
  for (std::size_t next = 0; next < code.size();) {
    const auto [operation, operand] = code[next++];
    const auto place = static_cast<std::size_t>(operand);
    if (operation == '#' || operation == '@') {
      stack.push_back(operation == '#' ? operand : stack.at(place));
      continue;
    }
    const long top = operation == '>' ? 0 : stack.back();
    if (operation != '>') stack.pop_back();
    if (operation == '=') stack.at(place) = top;
    if (operation == '.') printed.push_back(top);
    if ((operation == '?' || operation == '>') && top == 0) next = place;
    if (operation == '+') stack.back() += top;
    if (operation == '-') stack.back() -= top;
    if (operation == '*') stack.back() *= top;
    if (operation == '/') stack.back() = top == 0 ? 0 : stack.back() / top;
  }
  return printed;
}

std::optional<Location> zero_divisor(const Ast& node) {
  const auto* div = Tree::get_if<Div>(node);
  const auto* divisor = div != nullptr ? Tree::get_if<Number>(div->right) : nullptr;
  return divisor != nullptr && divisor->value == 0 ? std::optional(div->right->where) : std::nullopt;
}

}  // namespace
}  // namespace tiny

int main(int argc, char** argv) {
  using namespace tiny;
  const Ast program = Parser(source).statements();
  const auto result = hoist::trace::record(argc > 1 ? argv[1] : "compiler.jsonl", optimiser(), program);
  if (!result) {
    std::cerr << result.failure().message() << '\n';
    return 1;
  }
  std::cout << Tree::print(*result) << '\n';

  // The zero stands nowhere in the source: it has the location of the subtraction that it came from.
  std::vector<Location> warnings;
  for (const Location where : hoist::collect(*result, zero_divisor)) {
    std::cout << where.line << ':' << where.column << ": warning: the divisor is always 0\n";
    warnings.push_back(where);
  }

  const Code plain = compile(program);
  const Code optimised = compile(*result);
  std::cout << plain.size() << " instructions, " << optimised.size() << " after optimisation\n";
  // `step` is 1 on both branches of every round, and `i` is not the same in any two.
  const std::string text = Tree::print(*result);
  bool right = warnings == std::vector<Location>{{8, 14}} &&
               text.find("Use(\"step\")") == std::string::npos && optimised.size() == 36 &&
               execute(optimised, 3) == std::vector<long>{15, 7, 25, 0, 1};
  for (long input = -20; input <= 20; ++input)
    right = right && execute(plain, input) == execute(optimised, input);
  return right ? 0 : 1;
}
