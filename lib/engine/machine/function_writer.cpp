#include "function_writer.hpp"

#include <algorithm>

#include "parts.hpp"

namespace hoist::pack::engine {
namespace {

constexpr std::size_t most_instructions_in_full = 5000;

/// A procedure as a C++ function. Slot `i` is the variable `vi`; those that a collection must see are put on
/// the machine's stack of roots around each call.
class FunctionWriter {
 public:
  /// If `is_brief`, helpers make the nodes and compare them, so that many rules build in good time.
  FunctionWriter(const Program& program, std::uint32_t function, bool is_brief, CodeText& out)
      : program_(program),
        tags_(program.tags),
        function_(function),
        procedure_(program.functions[function]),
        is_brief_(is_brief),
        out_(out) {}

  [[nodiscard]] std::string signature() const {
    std::string text = "static Value f" + std::to_string(function_) + "(Registers& m, Value* roots";
    for (std::uint32_t i = 0; i < std::min(procedure_.arity, native::register_arguments); ++i)
      text += ", Value " + slot(i);
    return text + ")";
  }

  /// The call, with its first arguments in the variables of their slots.
  [[nodiscard]] std::string entry() const {
    std::string text = "f" + std::to_string(function_) + "(m, roots";
    for (std::uint32_t i = 0; i < std::min(procedure_.arity, native::register_arguments); ++i)
      text += ", " + slot(i);
    return text + ")";
  }

  void write() {
    const std::vector<Part> parts = cut_into_parts(procedure_);
    is_in_parts_ = parts.size() > 1;
    // All jumps go forwards, so no part needs a declaration if the last comes first.
    for (std::size_t number = parts.size(); number-- > 0;) {
      number == 0 ? write_opening() : write_opening(parts[number], number);
      for (const Instruction& instruction : parts[number].code) write(instruction);
      if (number + 1 < parts.size()) out_.line("  goto l", parts[number + 1].code.front().label, ";");
      for (const Part::Exit& exit : parts[number].exits) write_exit(exit);
      out_.line("}\n");
    }
  }

 private:
  using Operation = Instruction::Operation;

  void write_opening() {
    out_.line(signature(), " {\n  Value* const heap = m.heap;\n  Value made;");
    for (std::uint32_t i = std::min(procedure_.arity, native::register_arguments); i < procedure_.slot_count;
         ++i) {
      out_.line("  Value ", slot(i),
                i < procedure_.arity ? " = m.arguments[" + std::to_string(i) + "];" : ";");
    }
    out_.line("start:");
  }

  /// The slots that are in use pass from part to part above the roots.
  void write_opening(const Part& part, std::size_t number) {
    out_.line("__attribute__((noinline)) static Value f", function_, "_", number,
              "(Registers& m, Value* roots, unsigned label) {\n  Value* const heap = m.heap;\n  Value made;");
    for (std::uint32_t i = 0; i < procedure_.slot_count; ++i)
      out_.line("  Value ", slot(i),
                part.slots_given.contains(i) ? " = roots[" + std::to_string(i) + "];" : ";");
    out_.line("  switch (label) {\n    default:");
    for (const std::uint32_t label : part.entrances) out_.line("    case ", label, ": goto l", label, ";");
    out_.line("  }");
  }

  void write_exit(const Part::Exit& exit) {
    out_.line("l", exit.label->label, ":");
    for (const std::uint32_t live : exit.label->live) out_.line("  roots[", live, "] = ", slot(live), ";");
    out_.line("  return f", function_, "_", exit.part, "(m, roots, ", exit.label->label, ");");
  }

  static std::string slot(std::uint32_t number) { return "v" + std::to_string(number); }
  // Inlining the functions of these names would take a good part of the compiler's time.
  static std::string tag_of(const std::string& value) { return "unsigned(" + value + " >> 32)"; }
  static std::string address_of(const std::string& value) { return "unsigned(" + value + ")"; }
  static std::string literal(Value value) { return std::to_string(value) + "UL"; }

  /// It keeps at least one root, so that the cycle watch can tell a frame by the height of their stack.
  static std::string roots_after(const Instruction& keeping) {
    return "roots + " + std::to_string(std::max<std::size_t>(keeping.live.size(), 1));
  }

  /// Tells the machine which instruction calls it.
  [[nodiscard]] std::string at(const Instruction& instruction) const {
    const bool keeps = instruction.operation == Operation::call || instruction.operation == Operation::add;
    return (is_brief_ ? "placed(m, " : "at(m, ") + (keeps ? roots_after(instruction) : "roots") + ", " +
           std::to_string(function_) + ", " + std::to_string(&instruction - procedure_.code.data()) + ")";
  }

  void write(const Instruction& instruction) {
    const std::string first = instruction.operands.empty() ? "" : slot(instruction.operands[0]);
    const char* const payment = instruction.spends_fuel ? "  --m.countdown;\n" : "";
    switch (instruction.operation) {
      case Operation::label:
        return out_.line("l", instruction.label, ":");
      case Operation::jump:
        return out_.line("  goto l", instruction.label, ";");
      case Operation::expect:
        return write_expect(instruction, first);
      case Operation::dispatch:
        return write_switch(tag_of(first), instruction);
      case Operation::dispatch_count:
        return write_switch(literal(instruction.value) + " - " + first, instruction);
      case Operation::expect_equal:
      case Operation::expect_different:
        return out_.line("  if (", instruction.operation == Operation::expect_equal ? "!" : "",
                         is_brief_ ? "compare(m, " : "are_equal(m, ", first, ", ",
                         slot(instruction.operands[1]), ")) goto l", instruction.label, ";");
      case Operation::constant:
        return out_.line("  ", slot(instruction.result), " = ", literal(instruction.value), ";");
      case Operation::make:
      case Operation::extend:
        return tags_.is_successor(instruction.tag) ? write_successor(instruction, first)
                                                   : write_make(instruction);
      case Operation::count_down:
        return write_count_down(instruction);
      case Operation::add:
        return write_add(instruction, first, slot(instruction.operands[1]));
      case Operation::open_hole:
        return write_hole(instruction, address_of(first));
      case Operation::call:
      case Operation::tail_call:
        return program_.functions[instruction.function].lookup ? write_lookup(instruction)
                                                               : write_call(instruction);
      case Operation::finish:
        return out_.line(payment, "  return ", first, ";");
      case Operation::finish_in_hole:
        return out_.line(payment, "  return heap[", address_of(slot(instruction.operands[1])), "] = ", first,
                         ";");
    }
  }

  void write_expect(const Instruction& expect, const std::string& subject) {
    out_.line("  if (", tag_of(subject), " != ", expect.tag, ") goto l", expect.label, ";");
    if (tags_.is_successor(expect.tag))
      return out_.line("  ", slot(expect.children[0]), " = predecessor(heap, ", subject, ");");
    if (expect.children.empty()) return;
    out_.line("  {\n  const Value* const node = heap + ", address_of(subject), ";");
    for (std::size_t i = 0; i < expect.children.size(); ++i)
      out_.line("  ", slot(expect.children[i]), " = node[", i, "];");
    out_.line("  }");
  }

  void write_switch(const std::string& subject, const Instruction& dispatch) {
    out_.line("  switch (", subject, ") {");
    for (const auto& [key, label] : dispatch.targets) out_.line("    case ", key, ": goto l", label, ";");
    out_.line("  }");
  }

  void write_keeping(const std::vector<std::uint32_t>& live, const std::string& statement) {
    if (live.empty()) out_.line("  roots[0] = 0;");
    for (std::size_t i = 0; i < live.size(); ++i) out_.line("  roots[", i, "] = ", slot(live[i]), ";");
    out_.line("  ", statement);
    for (std::size_t i = 0; i < live.size(); ++i) out_.line("  ", slot(live[i]), " = roots[", i, "];");
  }

  static std::string place_for_node(const Instruction& make) {
    return make.operation == Operation::extend ? "heap[" + address_of(slot(make.result)) + "]"
                                               : slot(make.result);
  }

  void write_brief_make(const Instruction& make) {
    const Instruction& next = (&make)[1];
    std::string operands;
    for (const std::uint32_t operand : make.operands) operands += ", " + slot(operand);
    const auto making = [&](const std::string& roots) {
      return "make(m, " + roots + ", " + std::to_string(make.tag) + operands + ");";
    };
    const bool extends = make.operation == Operation::extend;
    if (!extends && next.operation == Operation::finish && next.operands[0] == make.result)
      return out_.line("  ", slot(make.result), " = ", making("roots"));
    write_keeping(make.live, "made = " + making(roots_after(make)));
    out_.line("  ", place_for_node(make), " = made;");
    if (extends) write_hole(make, address_of("made"));
  }

  void write_make(const Instruction& make) {
    if (is_brief_ && make.operands.size() <= native::register_arguments) return write_brief_make(make);
    out_.line("  if (__builtin_expect(m.top + ", make.operands.size(), " > m.limit, 0)) {");
    write_keeping(make.live, "m.roots = " + roots_after(make) + ";\n  m.collect(m);");
    out_.line("  }");
    for (std::size_t i = 0; i < make.operands.size(); ++i)
      out_.line("  (heap + m.top)[", i, "] = ", slot(make.operands[i]), ";");
    out_.line("  ", place_for_node(make), " = make_value(", make.tag, ", m.top);");
    if (make.operation == Operation::extend) write_hole(make, "m.top");
    out_.line("  m.top += ", make.operands.size(), ";");
  }

  void write_hole(const Instruction& opening, const std::string& node) {
    out_.line("  ", slot(opening.result), " = ", literal(hole_reference(opening, tags_)), " + ", node, ";");
  }

  void write_successor(const Instruction& make, const std::string& child) {
    out_.line("  if (__builtin_expect(", literal(Tags::zero_of(make.tag)), " - ", child,
              " < greatest_count, 1)) {");
    out_.line("  ", slot(make.result), " = ", child, " - 1;\n  } else {");
    write_make(make);
    out_.line("  }");
  }

  void write_count_down(const Instruction& count) {
    out_.line("  {\n  Value laps = greatest_count, most = 0;");
    for (const std::uint32_t operand : count.operands)
      out_.line("  bound_counts(", literal(count.value), " - ", slot(operand), ", laps, most);");
    out_.line("  if (most > greatest_count) laps = 0;");
    for (const std::uint32_t operand : count.operands) out_.line("  ", slot(operand), " += laps;");
    out_.line("  ", slot(count.result), " = ", literal(count.value), " - laps;");
    out_.line(
        "  if (__builtin_expect((m.countdown -= static_cast<long long>(laps)) < 0, 0) && laps != 0) m.poll(",
        at(count), ");\n  }");
  }

  void write_add(const Instruction& add, const std::string& term, const std::string& numeral) {
    const std::string zero = literal(Tags::zero_of(add.tag));
    out_.line("  if (__builtin_expect(has_numeral_sum(", zero, ", ", term, ", ", numeral, "), 1)) {");
    out_.line("  ", slot(add.result), " = ", term, " + ", numeral, " - ", zero, ";\n  } else {");
    write_keeping(add.live, slot(add.result) + " = m.add(" + at(add) + ", " + term + ", " + numeral + ");");
    out_.line("  }");
  }

  void write_lookup(const Instruction& call) {
    const Lookup& lookup = program_.functions[call.function].lookup.value();
    const int fuel = call.spends_fuel ? 2 : 1;
    std::string is_inside = "m.countdown >= " + std::to_string(fuel);
    std::string entry = "0";
    for (const Lookup::Key& key : lookup.keys) {
      const std::string place = "place_in_table(" + slot(call.operands[key.argument]) + ", " +
                                literal(key.first) + ", " + std::to_string(key.shift) + ")";
      is_inside += " && " + place + " < " + std::to_string(key.size);
      entry = "(" + entry + ") * " + std::to_string(key.size) + " + " + place;
    }
    out_.line("  if (Value found; __builtin_expect(", is_inside, " && (found = table", call.function, "[",
              entry, "]) != 0, 1)) {");
    for (std::size_t i = 0; i < call.operands.size(); ++i) {
      if (std::ranges::count(lookup.entries, Lookup::for_argument(i)) != 0)
        out_.line("  found = found == ", Lookup::for_argument(i), " ? ", slot(call.operands[i]), " : found;");
    }
    out_.line("  m.countdown -= ", fuel, ";\n  ",
              call.operation == Operation::call ? slot(call.result) + " =" : "return", " found;\n  } else {");
    write_call(call);
    out_.line("  }");
  }

  void write_call(const Instruction& call) {
    const std::size_t in_registers = std::min<std::size_t>(call.operands.size(), native::register_arguments);
    for (std::size_t i = in_registers; i < call.operands.size(); ++i)
      out_.line("  m.arguments[", i, "] = ", slot(call.operands[i]), ";");
    std::string arguments;
    for (std::size_t i = 0; i < in_registers; ++i) arguments += ", " + slot(call.operands[i]);
    const std::string is_due =
        call.spends_fuel ? "__builtin_expect(--m.countdown < 0, 0)" : "__builtin_expect(m.countdown < 0, 0)";
    const std::string polling = "poll_and_call(" + at(call) + arguments + ")";
    const std::string calling = "f" + std::to_string(call.function) + "(m, " +
                                (call.operation == Operation::call ? roots_after(call) : "roots") +
                                arguments + ")";
    if (call.operation == Operation::call)
      return write_keeping(call.live,
                           slot(call.result) + " = " + is_due + " ? " + polling + " : " + calling + ";");
    if (call.function != function_ || is_in_parts_)
      return out_.line("  if (", is_due, ") return ", polling, ";\n  return ", calling, ";");
    // A loop must stay one, even in a build that makes no jumps of tail calls.
    out_.line("  if (", is_due, ") {\n  poll_on(", at(call), arguments, ");");
    for (std::uint32_t i = 0; i < call.operands.size(); ++i)
      out_.line("  ", slot(i), " = m.arguments[", i, "];");
    out_.line("  goto start;\n  }\n  {");
    for (std::uint32_t i = 0; i < call.operands.size(); ++i)
      out_.line("  const Value a", i, " = ", slot(call.operands[i]), ";");
    for (std::uint32_t i = 0; i < call.operands.size(); ++i) out_.line("  ", slot(i), " = a", i, ";");
    out_.line("  }\n  goto start;");
  }

  const Program& program_;
  const Tags& tags_;
  std::uint32_t function_;
  const Procedure& procedure_;
  bool is_brief_;
  bool is_in_parts_ = false;
  CodeText& out_;
};

/// A call that is due to poll goes through `poll_and_call`, so that the caller need not keep its arguments
/// meanwhile. The last three are for brief code.
constexpr const char* helpers = R"(static Value call(Registers& m, unsigned function);
template <class... Values>
__attribute__((noinline)) static unsigned poll_on(Registers& m, Values... values) {
  Value* next = m.arguments;
  ((*next++ = values), ...);
  return m.poll(m);
}
template <class... Values>
__attribute__((noinline)) static Value poll_and_call(Registers& m, Values... values) {
  return call(m, poll_on(m, values...));
}
template <class... Values>
__attribute__((noinline)) static Value make(Registers& m, Value* roots, unsigned tag, Values... values) {
  if (m.top + sizeof...(values) > m.limit) {
    m.roots = roots;
    ((*m.roots++ = values), ...);
    m.collect(m);
    ((values = *roots++), ...);
  }
  const Value node = make_value(tag, m.top);
  ((m.heap[m.top++] = values), ...);
  return node;
}
__attribute__((noinline, unused)) static Registers& placed(Registers& m, Value* roots, unsigned function,
                                                           unsigned instruction) {
  return at(m, roots, function, instruction);
}
__attribute__((noinline, unused)) static bool compare(Registers& m, Value left, Value right) {
  return are_equal(m, left, right);
}
)";

}  // namespace

void write_functions(const Program& program, CodeText& out) {
  std::size_t instructions = 0;
  for (const Procedure& procedure : program.functions) instructions += procedure.code.size();
  const bool is_brief = instructions > most_instructions_in_full;
  out.line(helpers);
  std::vector<FunctionWriter> writers;
  for (std::uint32_t function = 0; function < program.functions.size(); ++function) {
    out.line(is_brief ? "__attribute__((noinline)) " : "",
             writers.emplace_back(program, function, is_brief, out).signature(), ";");
    if (const std::optional<Lookup>& lookup = program.functions[function].lookup) {
      out.line("[[maybe_unused]] static const Value table", function, "[] = {");
      for (const Value entry : lookup->entries) out.line("  ", entry, "UL,");
      out.line("};");
    }
  }
  for (FunctionWriter& writer : writers) writer.write();
  out.line("static Value call(Registers& m, unsigned function) {\n  Value* const roots = m.roots;");
  for (unsigned i = 0; i < native::register_arguments; ++i)
    out.line("  [[maybe_unused]] const Value v", i, " = m.arguments[", i, "];");
  out.line("  switch (function) {");
  for (std::size_t function = 0; function < writers.size(); ++function) {
    out.line("    case ", function, ": return ", writers[function].entry(), ";");
  }
  out.line("  }\n  return 0;\n}\n");
}

}  // namespace hoist::pack::engine
