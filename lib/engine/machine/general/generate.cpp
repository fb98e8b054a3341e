// A program's procedures as C++. It holds numbers only: none of the user's text.

#include <set>
#include <string>

#include "program.hpp"

namespace hoist::pack::general {
namespace {

class ProcedurePrinter {
 public:
  ProcedurePrinter(const Procedure& procedure, std::size_t number, bool is_large, std::string& text)
      : procedure_(procedure), number_(number), is_large_(is_large), text_(text) {}

  void write_signature() {
    put("static Value p", number_, "(Registers& m");
    for (Slot slot = 1; slot <= procedure_.arity; ++slot) put(", Value v", slot);
    put(")");
  }

  void write_definition() {
    write_signature();
    put(" {\n  const Value v0 = 0;\n");
    for (Slot slot = procedure_.arity + 1; slot < procedure_.slot_count; ++slot)
      put("  Value v", slot, " = 0;\n");
    for (; at_ < procedure_.code.size(); ++at_) {
      const Instruction& instruction = procedure_.code[at_];
      if (targets_.contains(at_)) {
        put("l", at_, ":\n");
      } else if (!falls_through_) {
        continue;
      }
      falls_through_ = instruction.operation != Operation::jump &&
                       instruction.operation != Operation::finish &&
                       instruction.operation != Operation::dispatch;
      write(instruction);
    }
    put("}\n\n");
  }

 private:
  using Operation = Instruction::Operation;

  struct Jump {
    Label label;
  };

  template <class... Parts>
  void put(const Parts&... parts) {
    (put_one(parts), ...);
  }
  void put_one(std::string_view part) { text_ += part; }
  void put_one(std::integral auto number) { text_ += std::to_string(number); }
  void put_one(Jump jump) {
    targets_.insert(jump.label);
    put("goto l", jump.label, ";\n");
  }
  void put_one(const std::vector<Slot>& slots) {
    for (const Slot& slot : slots) put(&slot == slots.data() ? "v" : ", v", slot);
  }

  void write(const Instruction& now) {
    const auto [a, b, c] = now.in;
    const Jump otherwise{now.otherwise};
    switch (now.operation) {
      case Operation::jump:
        return put("  ", otherwise);
      case Operation::dispatch:
        return write_dispatch(a, procedure_.dispatches[now.index]);
      case Operation::expect_equal:
        return put("  if (!are_equal(m, v", a, ", v", b, ")) ", otherwise);
      case Operation::expect_identical:
        return put("  if (v", a, " != v", b, ") ", otherwise);
      case Operation::expect_unlike:
        return put("  if (are_alike(v", a, ", v", b, ", ", now.index, ")) ", otherwise);
      case Operation::expect_truth:
        return put("  if (v", a, " != truth(m, ", now.index, ")) ", otherwise);
      case Operation::enter:
        return put(now.index != 0 ? "  ++m.spent;\n" : "", "  if (!may_go_on(m)) ", otherwise);
      case Operation::child:
        return put("  v", now.result, " = cell_of(v", a, ").children[", now.index, "];\n");
      case Operation::far_child:
        return put("  v", now.result, " = far_children_of(v", a, ")[", now.index, "];\n");
      case Operation::integer:
        return put("  v", now.result, " = ", now.value, "UL;\n");
      case Operation::truth:
        return put("  v", now.result, " = truth(m, ", now.index, ");\n");
      case Operation::move:
        return put("  v", now.result, " = v", a, ";\n");
      case Operation::make:
        return put("  v", now.result, " = m.make(m, ", now.index, ", v", a, ", v", b, ", v", c, ");\n");
      case Operation::call:
        return put("  if (!(v", now.result, " = p", now.index, now.operands.empty() ? "(m" : "(m, ",
                   now.operands, "))) ", otherwise);
      case Operation::fact:
        return put("  if (!(v", now.result, " = fact_of(m, ", now.operands, ", ", now.value, ", p", now.index,
                   "))) ", otherwise);
      case Operation::serve:
        return write_service(now);
      case Operation::finish:
        if (now.index != none) put("  m.rule = ", now.index, ";\n");
        return put("  return v", a, ";\n");
#define HOIST_WRITE(name, value) \
  case Operation::name:          \
    return write_short_cut(#name, now);
        HOIST_CELLS_SHORT_CUTS(HOIST_WRITE)
#undef HOIST_WRITE
    }
  }

  void write_short_cut(std::string_view name, const Instruction& now) {
    if (is_large_) {
      return put("  if (!(v", now.result, " = short_cut_or_service<short_cut::", name, ">(m, ", now.index,
                 ", v", now.in[0], ", v", now.in[1], "))) ", Jump{now.otherwise});
    }
    put("  if (__builtin_expect(!(v", now.result, " = short_cut::", name, "(m, v", now.in[0], ", v",
        now.in[1], ")), 0) && !(v", now.result, " = m.serve_pair(m, ", now.index, ", v", now.in[0], ", v",
        now.in[1], "))) ", Jump{now.otherwise});
  }

  void write_service(const Instruction& now) {
    if (now.operands.size() > 2) {
      put("  { const Value all[] = {", now.operands, "}; v", now.result, " = m.serve(m, ", now.index,
          ", all); }\n");
    } else {
      const bool has_none = now.operands.empty();
      put("  v", now.result, " = m.serve_pair(m, ", now.index, ", v", has_none ? 0 : now.operands.front(),
          ", v", has_none ? 0 : now.operands.back(), ");\n");
    }
    put("  if (!v", now.result, ") ", Jump{now.otherwise});
  }

  void write_dispatch(Slot value, const Dispatch& table) {
    if (table.by_literal.empty() && table.by_shape.size() == 1) {
      const auto [shape, label] = table.by_shape.front();
      const bool takes_small = table.other_integers == label;
      put("  if (", takes_small ? "!" : "", "is_small(v", value, takes_small ? ") && " : ") || ", "cell_of(v",
          value, ").shape != ", shape, ") ", Jump{table.otherwise});
      falls_through_ = label == at_ + 1;
      return falls_through_ ? void() : put("  ", Jump{label});
    }
    put("  if (is_small(v", value, ")) switch (v", value, ") {\n");
    for (const auto& [literal, label] : table.by_literal) put("    case ", literal, "UL: ", Jump{label});
    put("    default: ", Jump{table.other_integers}, "  }\n  switch (cell_of(v", value, ").shape) {\n");
    for (const auto& [shape, label] : table.by_shape) put("    case ", shape, ": ", Jump{label});
    put("    default: ", Jump{table.otherwise}, "  }\n");
  }

  const Procedure& procedure_;
  std::size_t number_;
  bool is_large_;
  std::string& text_;
  Label at_ = 0;
  bool falls_through_ = true;
  std::set<Label> targets_;
};

}  // namespace

std::string generate(const Program& program) {
  // The compiler would put all the rules of a large choice back into one function, and take minutes over it.
  constexpr std::size_t most_procedures_to_inline = 400;
  const bool is_large = program.procedures.size() > most_procedures_to_inline;
  std::string text = "using namespace hoist::pack::cells;\n\n";
  for (std::size_t number = 0; number < program.procedures.size(); ++number) {
    text += is_large ? "[[maybe_unused, gnu::noinline]] " : "[[maybe_unused]] ";
    ProcedurePrinter(program.procedures[number], number, is_large, text).write_signature();
    text += ";\n";
  }
  for (std::size_t number = 0; number < program.procedures.size(); ++number)
    ProcedurePrinter(program.procedures[number], number, is_large, text).write_definition();
  text += "const Entry entries[] = {";
  for (const Choice& choice : program.choices) text += "p" + std::to_string(choice.procedure) + ", ";
  return text + "nullptr};\nconst Module module{entries};\n";
}

}  // namespace hoist::pack::general
