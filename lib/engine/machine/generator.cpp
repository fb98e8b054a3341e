#include "hoist/machine/detail/generator.hpp"

#include <algorithm>
#include <map>

#include "compiled_rules.hpp"
#include "function_writer.hpp"

namespace hoist::pack::engine {

static_assert(sizeof(native::Node) == sizeof(term::detail::Node) && sizeof(Term) == sizeof(void*) &&
              offsetof(native::Node, head) == offsetof(term::detail::Node, head) &&
              offsetof(native::Node, arity) == offsetof(term::detail::Node, arity) && sizeof(Value) == 8);

namespace {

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

}  // namespace

GeneratedModule generate_module(const RuleSet::Compiled& rules) {
  CodeText out;
  out.line("using namespace hoist::pack::native;\n");
  // The matcher is one function, and a compiler's time grows faster than its size.
  constexpr std::size_t most_decisions = 500;
  const DecisionTree& tree = rules.step_code().tree;
  const bool has_matcher = tree.size() <= most_decisions;
  std::vector<unsigned> head_numbers = has_matcher ? write_matcher(tree, out) : std::vector<unsigned>();
  const Program* program = rules.machine_code().program.get();
  if (program != nullptr) write_functions(*program, out);
  out.line("const Module module{", has_matcher ? "match, " : "nullptr, ",
           program != nullptr ? "call" : "nullptr", "};");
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
