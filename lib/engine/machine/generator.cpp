#include "hoist/machine/detail/generator.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <type_traits>

#include "compiled_rules.hpp"

namespace hoist::pack::engine {

static_assert(sizeof(native::Node) == sizeof(term::detail::Node) && sizeof(Term) == sizeof(void*) &&
              offsetof(native::Node, head) == offsetof(term::detail::Node, head) &&
              offsetof(native::Node, arity) == offsetof(term::detail::Node, arity) && sizeof(Value) == 8);

namespace {

class CodeText {
 public:
  template <class... Parts>
  void line(const Parts&... parts) {
    (append(parts), ...);
    text_ += '\n';
  }
  std::string take() { return std::move(text_); }

 private:
  template <class Part>
  void append(const Part& part) {
    if constexpr (std::is_integral_v<Part>) {
      text_ += std::to_string(part);
    } else {
      text_ += part;
    }
  }

  std::string text_;
};

void write_matcher_test(const Decision& test, std::vector<unsigned>& head_numbers, unsigned& head_count,
                        CodeText& out) {
  out.line("  node = children[", test.place.parent, "][", test.place.index, "];");
  out.line("  children[", test.position, "] = children_of(node);");
  std::map<unsigned, std::vector<const Decision::Case*>> by_head;
  for (const Decision::Case& option : test.cases) {
    head_numbers.resize(std::max<std::size_t>(head_numbers.size(), option.shape.head + 1));
    unsigned& number = head_numbers[option.shape.head];
    if (number == 0) number = ++head_count;
    by_head[number].push_back(&option);
  }
  out.line("  switch (head_number(matching, node)) {");
  for (const auto& [number, options] : by_head) {
    const bool is_number =
        options.front()->pattern->is(term::Kind::integer) || options.front()->pattern->is(term::Kind::real);
    out.line("    case ", number, ": switch (", is_number ? "bits_of(node)" : "node->arity", ") {");
    std::uint32_t otherwise = test.next;
    for (const Decision::Case* option : options) {
      if (option->shape.any_arity) {
        otherwise = option->target;
      } else {
        out.line("      case ", option->shape.detail, "U: goto d", option->target, ";");
      }
    }
    out.line("      default: goto d", otherwise, ";\n    }");
  }
  out.line("    default: goto d", test.next, ";\n  }");
}

std::vector<unsigned> write_matcher(const DecisionTree& tree, CodeText& out) {
  std::vector<unsigned> head_numbers;
  unsigned head_count = 0;
  out.line("static bool match(const Matching& matching) {");
  out.line("  const Node* const** children = matching.children;\n  const Node* node;\n  goto d", tree.root(),
           ";");
  for (auto at = static_cast<std::uint32_t>(tree.size()); at-- > 0;) {
    const Decision& decision = tree[at];
    out.line("d", at, ":");
    if (decision.kind == Decision::Kind::test) {
      write_matcher_test(decision, head_numbers, head_count, out);
    } else if (decision.kind == Decision::Kind::attempt) {
      out.line("  if (matching.attempt(matching.state, ", decision.rule, ")) return true;\n  goto d",
               decision.next, ";");
    } else if (decision.kind == Decision::Kind::alternatives) {
      out.line("  goto d", decision.first, ";");
    } else {
      out.line("  return false;");
    }
  }
  out.line("}\n");
  return head_numbers;
}

/// A procedure as a C++ function. Slot `i` is the variable `vi`; those that a collection must see are put on
/// the machine's stack of roots around each call.
class FunctionWriter {
 public:
  FunctionWriter(const Program& program, std::uint32_t function, CodeText& out)
      : function_(function), procedure_(program.functions[function]), out_(out) {}

  [[nodiscard]] std::string signature() const {
    std::string text = "static Value f" + std::to_string(function_) + "(Registers& m";
    for (std::uint32_t i = 0; i < std::min(procedure_.arity, native::register_arguments); ++i)
      text += ", Value " + slot(i);
    return text + ")";
  }

  /// The call, with its arguments in `Registers::arguments`.
  [[nodiscard]] std::string entry() const {
    std::string text = "f" + std::to_string(function_) + "(m";
    for (std::uint32_t i = 0; i < std::min(procedure_.arity, native::register_arguments); ++i) {
      text += ", m.arguments[" + std::to_string(i) + "]";
    }
    return text + ")";
  }

  void write() {
    out_.line(signature(), " {\n  Value* const heap = m.heap;");
    for (std::uint32_t i = std::min(procedure_.arity, native::register_arguments); i < procedure_.slot_count;
         ++i) {
      out_.line("  Value ", slot(i),
                i < procedure_.arity ? " = m.arguments[" + std::to_string(i) + "];" : ";");
    }
    out_.line("start:");
    for (const Instruction& instruction : procedure_.code) write(instruction);
    out_.line("}\n");
  }

 private:
  using Operation = Instruction::Operation;

  static std::string slot(std::uint32_t number) { return "v" + std::to_string(number); }

  void write(const Instruction& instruction) {
    const std::string first = instruction.operands.empty() ? "" : slot(instruction.operands[0]);
    switch (instruction.operation) {
      case Operation::label:
        return out_.line("l", instruction.label, ":");
      case Operation::jump:
        return out_.line("  goto l", instruction.label, ";");
      case Operation::expect:
        out_.line("  if (tag_of(", first, ") != ", instruction.tag, ") goto l", instruction.label, ";");
        for (std::uint32_t i = 0; i < instruction.count; ++i) {
          out_.line("  ", slot(instruction.result + i), " = (heap + address_of(", first, "))[", i, "];");
        }
        return;
      case Operation::dispatch:
        out_.line("  switch (tag_of(", first, ")) {");
        for (const auto& [tag, label] : instruction.targets)
          out_.line("    case ", tag, ": goto l", label, ";");
        return out_.line("  }");
      case Operation::expect_equal:
      case Operation::expect_different:
        return out_.line("  if (", instruction.operation == Operation::expect_equal ? "!" : "",
                         "are_equal(m, ", first, ", ", slot(instruction.operands[1]), ")) goto l",
                         instruction.label, ";");
      case Operation::constant:
        return out_.line("  ", slot(instruction.result), " = make_value(", native::tag_of(instruction.value),
                         ", ", native::address_of(instruction.value), ");");
      case Operation::make:
        return write_make(instruction);
      case Operation::call:
      case Operation::tail_call:
        return write_call(instruction);
      case Operation::finish:
        return out_.line(instruction.spends_fuel ? "  --m.countdown;\n" : "", "  return ", first, ";");
    }
  }

  void write_keeping(const std::vector<std::uint32_t>& live, const std::string& statement) {
    for (std::size_t i = 0; i < live.size(); ++i) out_.line("  m.roots[", i, "] = ", slot(live[i]), ";");
    if (!live.empty()) out_.line("  m.roots += ", live.size(), ";");
    out_.line("  ", statement);
    if (!live.empty()) out_.line("  m.roots -= ", live.size(), ";");
    for (std::size_t i = 0; i < live.size(); ++i) out_.line("  ", slot(live[i]), " = m.roots[", i, "];");
  }

  void write_make(const Instruction& make) {
    out_.line("  if (__builtin_expect(m.top + ", make.operands.size(), " > m.limit, 0)) {");
    write_keeping(make.live, "m.collect(m);");
    out_.line("  }");
    for (std::size_t i = 0; i < make.operands.size(); ++i) {
      out_.line("  (heap + m.top)[", i, "] = ", slot(make.operands[i]), ";");
    }
    out_.line("  ", slot(make.result), " = make_value(", make.tag,
              ", m.top);\n  m.top += ", make.operands.size(), ";");
  }

  void write_call(const Instruction& call) {
    const std::size_t in_registers = std::min<std::size_t>(call.operands.size(), native::register_arguments);
    const auto pass_in_memory = [&](std::size_t from, std::size_t to) {
      for (std::size_t i = from; i < to; ++i)
        out_.line("  m.arguments[", i, "] = ", slot(call.operands[i]), ";");
    };
    pass_in_memory(in_registers, call.operands.size());
    if (call.spends_fuel) {
      out_.line("  if (__builtin_expect(--m.countdown < 0, 0)) {");
      pass_in_memory(0, in_registers);
      out_.line("  m.poll(m, ", call.rule, ", ", call.function, ");\n  }");
    }
    if (call.operation == Operation::tail_call && call.function == function_) return write_loop(call);
    std::string expression = "f" + std::to_string(call.function) + "(m";
    for (std::size_t i = 0; i < in_registers; ++i) expression += ", " + slot(call.operands[i]);
    if (call.operation == Operation::tail_call) return out_.line("  return ", expression, ");");
    write_keeping(call.live, slot(call.result) + " = " + expression + ");");
  }

  void write_loop(const Instruction& call) {
    out_.line("  {");
    for (std::uint32_t i = 0; i < call.operands.size(); ++i)
      out_.line("  const Value a", i, " = ", slot(call.operands[i]), ";");
    for (std::uint32_t i = 0; i < call.operands.size(); ++i) out_.line("  ", slot(i), " = a", i, ";");
    out_.line("  }\n  goto start;");
  }

  std::uint32_t function_;
  const Procedure& procedure_;
  CodeText& out_;
};

void write_functions(const Program& program, CodeText& out) {
  std::vector<FunctionWriter> writers;
  for (std::uint32_t function = 0; function < program.functions.size(); ++function) {
    out.line(writers.emplace_back(program, function, out).signature(), ";");
  }
  for (FunctionWriter& writer : writers) writer.write();
  out.line("static Value call(Registers& m, unsigned function) {\n  switch (function) {");
  for (std::size_t function = 0; function < writers.size(); ++function) {
    out.line("    case ", function, ": return ", writers[function].entry(), ";");
  }
  out.line("  }\n  return 0;\n}\n");
}

}  // namespace

GeneratedModule generate_module(const RuleSet::Compiled& rules) {
  CodeText out;
  out.line("using namespace hoist::pack::native;\n");
  std::vector<unsigned> head_numbers = write_matcher(rules.step_code().tree, out);
  const Program* program = rules.machine_code().program.get();
  if (program != nullptr) write_functions(*program, out);
  out.line("const Module module{match, ", program != nullptr ? "call" : "nullptr", "};");
  return {out.take(), std::move(head_numbers)};
}

std::string_view native_interface_text() {
  static constexpr std::pair<const char*, std::string_view> files[] = {
  // NOLINT(*-avoid-c-arrays)
#include "native_interface.inc"
  };
  static const std::string both = std::string(files[0].second).append(files[1].second);
  return both;
}

}  // namespace hoist::pack::engine
