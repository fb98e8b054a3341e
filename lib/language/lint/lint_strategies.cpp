#include <algorithm>
#include <map>
#include <unordered_map>

#include "hoist/pack/detail/words.hpp"
#include "lint.hpp"
#include "overlap.hpp"

namespace hoist::pack::detail {
namespace {

constexpr std::size_t most_repeats_reported = 100;

/// Proves that strategies cannot fail. What it cannot prove, it takes to be fallible.
class Totality {
 public:
  struct Frame {
    const Pack* pack;
    std::span<const std::string> parameters = {};
    /// Whether each parameter cannot fail; empty if that is not known.
    std::vector<bool> total = {};
  };

  explicit Totality(Workspace& workspace) : workspace_(workspace) {}

  bool cannot_fail(const Expression& expression, const Frame& frame) {
    if (depth_ > 2 * max_expression_depth || expression.form == Expression::Form::term ||
        expression.form == Expression::Form::congruence)
      return false;
    const hoist::detail::Override<std::size_t> deeper(depth_, depth_ + 1);
    const auto total = [&](const Expression& operand) { return cannot_fail(operand, frame); };
    if (expression.form == Expression::Form::sequence) return std::ranges::all_of(expression.operands, total);
    if (expression.form == Expression::Form::choice) return std::ranges::any_of(expression.operands, total);
    if (const auto index = parameter_index(expression, frame.parameters)) {
      return !frame.total.empty() && frame.total[*index];
    }
    const Callee callee = workspace_.catalog().resolve(expression, frame.pack);
    std::vector<bool> operands;
    for (const Expression& operand : expression.operands) {
      operands.push_back(workspace_.checker().kind_of(callee, operands.size()) == ParameterKind::strategy &&
                         total(operand));
    }
    if (callee.combinator != nullptr) return cannot_fail(callee.combinator->operation, operands);
    if (callee.definition == nullptr || callee.definition->native) return false;
    const Definition& definition = *callee.definition;
    if (definition.is_rule()) {
      return definition.left.is(term::Kind::meta) && !definition.left.has_attributes() &&
             definition.conditions.empty() && !has_form(definition.right, term::Form::computed);
    }
    const auto [known, is_new] = known_.try_emplace({&definition, operands}, false);
    if (is_new)
      known->second = cannot_fail(definition.body, {definition.pack, definition.parameters, operands});
    return known->second;
  }

 private:
  static bool cannot_fail(Operation operation, const std::vector<bool>& operands) {
    switch (operation) {
      case Operation::id:
      case Operation::try_:
      case Operation::repeat:
      case Operation::try_all:
      case Operation::norm:
      case Operation::innermost:
      case Operation::stoptd:
      case Operation::saturate:
        return true;
      case Operation::all:
      case Operation::topdown:
      case Operation::bottomup:
      case Operation::alltd:
      case Operation::allbu:
      case Operation::sometd:
      case Operation::somebu:
      case Operation::probe:
      case Operation::repeat_n:
      case Operation::downup:
      case Operation::contains:
        return operands.back();
      case Operation::if_then_else:
        return operands[1] && (operands[0] || operands[2]);
      default:
        return false;
    }
  }

  Workspace& workspace_;
  std::map<std::pair<const Definition*, std::vector<bool>>, bool> known_;
  std::size_t depth_ = 0;
};

class StrategyLinter {
 public:
  explicit StrategyLinter(Inspection& inspection)
      : inspection_(inspection), totality_(inspection.workspace()) {}

  void visit(const Expression& expression, const Totality::Frame& frame) {
    if (parameter_index(expression, frame.parameters)) return;
    Callee callee;
    if (expression.form == Expression::Form::choice) lint_choice(expression, frame);
    if (expression.form == Expression::Form::call) {
      callee = inspection_.workspace().catalog().resolve(expression, frame.pack);
      if (callee.combinator != nullptr) lint_search(expression, callee.combinator->operation, frame);
    }
    for (std::size_t index = 0; index < expression.operands.size(); ++index) {
      if (!callee || inspection_.workspace().checker().kind_of(callee, index) == ParameterKind::strategy) {
        visit(expression.operands[index], frame);
      }
    }
  }

 private:
  void lint_choice(const Expression& choice, const Totality::Frame& frame) {
    std::unordered_map<std::string_view, const Expression*> seen;
    const Expression* total = nullptr;
    std::size_t repeats = 0;
    for (const Expression& operand : choice.operands) {
      if (total != nullptr) {
        return inspection_.warn("dead-choice", operand.place, "this side of the choice never runs",
                                "put what cannot fail last, or join the two with ';'",
                                {{total->place, "this cannot fail"}});
      }
      const auto [first, is_new] = seen.emplace(operand.place.text(), &operand);
      if (!is_new && ++repeats <= most_repeats_reported) {
        inspection_.warn("dead-choice", operand.place, "this side of the choice has been tried already",
                         "remove it", {{first->second->place, "it is tried here"}});
      }
      if (totality_.cannot_fail(operand, frame)) total = &operand;
    }
  }

  void lint_search(const Expression& call, Operation operation, const Totality::Frame& frame) {
    if (operation != Operation::norm && operation != Operation::topdown) return;
    const Expression& operand = call.operands.front();
    if (!totality_.cannot_fail(operand, frame)) return;
    std::string fix = "give it a strategy that fails where it does not apply";
    if (operand.name == "try") {
      fix = "remove the 'try'";
    } else if (operation == Operation::norm) {
      fix += ", or write 'repeat' for 'norm'";
    }
    inspection_.warn("cannot-fail", call.place,
                     "'" + call.name + "' of a strategy that cannot fail never looks below the root",
                     std::move(fix));
  }

  Inspection& inspection_;
  Totality totality_;
};

}  // namespace

void lint_strategies(Inspection& inspection) {
  const auto held = inspection.workspace().lock();
  StrategyLinter linter(inspection);
  for (const Definition& definition : inspection.pack.definitions) {
    if (!definition.is_rule() && !definition.native)
      linter.visit(definition.body, {&inspection.pack, definition.parameters});
  }
}

}  // namespace hoist::pack::detail
