// Records a run over a user's own tree, verifies the trace, and bisects it to find a rule that is wrong.
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <hoist/core.hpp>
#include <hoist/support/files.hpp>
#include <hoist/trace.hpp>

namespace {

struct Node;
using Expr = std::shared_ptr<const Node>;

/// `-` with two operands, or a number.
struct Node {
  std::string text;
  std::vector<Expr> operands;
};

Expr make(std::string text, std::vector<Expr> operands = {}) {
  return std::make_shared<const Node>(Node{std::move(text), std::move(operands)});
}

int value_of(const Expr& e) {
  return e->operands.empty() ? std::stoi(e->text) : value_of(e->operands[0]) - value_of(e->operands[1]);
}

}  // namespace

template <>
struct hoist::Traversal<Expr> {
  static std::size_t arity(const Expr& e) { return e->operands.size(); }
  static const Expr& child(const Expr& e, std::size_t i) { return e->operands[i]; }
  static Expr rebuild(const Expr& e, std::span<Expr> children) {
    return make(e->text, {children.begin(), children.end()});
  }
  static const void* identity(const Expr& e) { return e.get(); }
};

template <>
struct hoist::trace::Codec<Expr> {
  static constexpr std::string_view name = "differences";
  static Form describe(const Expr& e) {
    return e->operands.empty() ? Form{.label = e->text} : Form::infix("-", "-", 1);
  }
  static Expr build(const Form& form, std::span<Expr> children) {
    return make(form.label, {children.begin(), children.end()});
  }
};

namespace {

namespace trace = hoist::trace;

/// Drops a zero from one side of a difference, which is right only on the right.
hoist::Strategy<Expr> drop_zero(const std::string& name) {
  const std::size_t side = name == "zeroMinus" ? 0 : 1;
  return hoist::rule<Expr>(name, [side](const Expr& e) -> std::optional<Expr> {
    if (e->operands.empty() || e->operands[side]->text != "0") return std::nullopt;
    return e->operands[1 - side];
  });
}

}  // namespace

int main() {
  const hoist::support::TemporaryDirectory folder;
  const std::string file = folder.file("run.jsonl");
  const Expr input = make("-", {make("-", {make("7"), make("0")}), make("-", {make("0"), make("2")})});
  if (!trace::record(file, hoist::norm(drop_zero("minusZero") | drop_zero("zeroMinus")), input)) return 1;

  trace::Trace run = trace::read(file);
  trace::show(std::cout, run);
  if (!trace::verify<Expr>(run, drop_zero)) return 1;

  trace::Decoder<Expr> decoder(run.nodes);
  const trace::Bisection found = trace::bisect(run, [&](trace::NodeId program, std::size_t /*step*/) {
    return value_of(decoder.decode(program)) == value_of(input);
  });
  if (found.step != 2) return 1;
  std::cout << "the value changes at " << run.describe(run.event_before(run.steps[*found.step - 1])) << '\n';
}
