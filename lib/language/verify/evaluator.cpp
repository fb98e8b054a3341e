#include "evaluator.hpp"

#include <algorithm>
#include <cmath>
#include <string>

namespace hoist::pack::soundness {

class Evaluator::Nesting {
 public:
  explicit Nesting(Evaluator& evaluator) : depth_(evaluator.depth_) {
    constexpr std::size_t deepest = 600;
    evaluator.spend(1);
    if (depth_ == deepest) {
      // Charged heavily, so that a meaning that never ends is soon given up.
      evaluator.steps_ += evaluator.max_steps_ / 8;
      out_of_range("the evaluation recurses too deeply");
    }
    ++depth_;
  }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { --depth_; }

 private:
  std::size_t& depth_;
};

void Evaluator::spend(std::uint64_t steps) {
  steps_ += steps;
  if (steps_ > max_steps_) out_of_range("the evaluation takes too many steps");
}

Value Evaluator::evaluate(const Term& term, const Scope& scope, bool standard) {
  static const term::Symbol conditional("if");
  const Nesting nesting(*this);
  switch (term.kind()) {
    case term::Kind::integer:
      return Value(term.as_integer());
    case term::Kind::real:
      return Value(term.as_real());
    case term::Kind::string:
      return {Value::Kind::string, {.code = term}};
    case term::Kind::list:
      return evaluate_list(term, scope, standard);
    case term::Kind::lambda:
      return {Value::Kind::closure, {.code = term, .environment = scope, .standard = standard}};
    case term::Kind::let:
      return evaluate(term[1], extended(scope, evaluate(term[0], scope, standard)), standard);
    case term::Kind::variable: {
      const Environment* frame = scope.get();
      for (std::uint32_t i = 0; frame != nullptr && i < term.index(); ++i) frame = frame->outer.get();
      if (frame != nullptr) return frame->value;
      break;
    }
    case term::Kind::apply: {
      const Value function = evaluate(term[0], scope, standard);
      return apply(function, evaluate_all(term.children().subspan(1), scope, standard));
    }
    case term::Kind::call:
      if (term.is(conditional, 3)) {
        return evaluate(term[evaluate(term[0], scope, standard).truth() ? 1 : 2], scope, standard);
      }
      return call(term.symbol(), evaluate_all(term.children(), scope, standard), standard);
    default:
      break;
  }
  undefined("a variable is not bound");
}

Value Evaluator::evaluate_list(const Term& list, const Scope& scope, bool standard) {
  const bool closed = list.loose() == 0 && !standard;
  if (const auto found = closed ? closed_lists_.find(list) : closed_lists_.end();
      found != closed_lists_.end()) {
    return found->second;
  }
  Value array = Value::array(evaluate_all(list.children(), scope, standard));
  if (closed) closed_lists_.emplace(list, array);
  return array;
}

std::vector<Value> Evaluator::evaluate_all(std::span<const Term> terms, const Scope& scope, bool standard) {
  std::vector<Value> values;
  values.reserve(terms.size());
  for (const Term& term : terms) values.push_back(evaluate(term, scope, standard));
  return values;
}

Value Evaluator::apply(const Value& function, std::span<const Value> arguments) {
  if (arguments.empty()) return function;
  const Nesting nesting(*this);
  if (function.kind() == Value::Kind::partial_call) {
    std::vector<Value> all = function.parts().items;
    all.insert(all.end(), arguments.begin(), arguments.end());
    return call(function.parts().code.symbol(), all, function.parts().standard);
  }
  if (function.kind() != Value::Kind::closure) undefined("a function is needed");
  const Term* body = &function.parts().code;
  Scope scope = function.parts().environment;
  for (; !arguments.empty() && body->is(term::Kind::lambda); arguments = arguments.subspan(1)) {
    scope = extended(std::move(scope), arguments.front());
    body = &(*body)[0];
  }
  return apply(evaluate(*body, scope, function.parts().standard), arguments);
}

Value Evaluator::call(term::Symbol symbol, std::span<const Value> arguments, bool standard) {
  const Sense* sense = meanings_.find(symbol, arguments.size(), standard);
  if (sense == nullptr) throw NoValue{NoValue::Why::unknown, std::string(symbol.name())};
  if (!sense->standard && sense->is_syntax()) out_of_range("`" + std::string(symbol.name()) + "` is syntax");
  is_program_ = is_program_ && sense->standard;
  if (sense->arity > arguments.size()) {
    return {
        Value::Kind::partial_call,
        {.items = {arguments.begin(), arguments.end()}, .code = Term::call(symbol), .standard = standard}};
  }
  const std::span<const Value> own = arguments.first(sense->arity);
  const std::span<const Value> rest = arguments.subspan(sense->arity);
  if (sense->operation != nullptr) return apply(compute(*sense->operation, own), rest);
  if (sense->primitive != nullptr) return apply(sense->primitive(*this, own), rest);
  Scope scope;
  for (const Value& argument : own) scope = extended(std::move(scope), argument);
  return apply(evaluate(sense->body, scope, sense->standard), rest);
}

Value Evaluator::compute(const matching::ScalarOperation& operation, std::span<const Value> operands) {
  const Value& first = operands.front();
  const Value& last = operands.back();
  if (first.kind() == Value::Kind::scalar && last.kind() == Value::Kind::scalar) {
    return compute_scalar(operation, operands);
  }
  if (operation.sort == matching::ScalarOperation::Sort::equality) {
    return Value(same_value(first, last, false) == (operation.name == "eq"));
  }
  const std::size_t size = (first.kind() == Value::Kind::scalar ? last : first).elements().size();
  const auto element = [&](const Value& operand, std::size_t index) -> const Value& {
    if (operand.kind() == Value::Kind::scalar) return operand;
    if (operand.elements().size() != size) undefined("two lengths differ");
    return operand.elements()[index];
  };
  const Nesting nesting(*this);
  spend(size);
  std::vector<Value> items;
  for (std::size_t i = 0; i < size; ++i) {
    const std::array both{element(first, i), element(last, i)};
    items.push_back(compute(operation, std::span(both).first(operands.size())));
  }
  return Value::array(std::move(items));
}

Value Evaluator::compute_scalar(const matching::ScalarOperation& operation, std::span<const Value> operands) {
  using matching::Dialect;
  using matching::Fault;
  const auto compute_by = [&](const matching::ScalarOperation::Meaning& meaning) {
    return operation(meaning ? meaning : operation.meaning, operands.front().scalar(),
                     operands.back().scalar());
  };
  is_program_ = is_program_ && operation.in(Dialect::programs);
  auto result = compute_by(operation.in(Dialect::conditions));
  if (!operation.difference.empty()) {
    const auto in_programs = compute_by(operation.meaning);
    if (in_programs.fault != result.fault || in_programs.value != result.value)
      difference_ = operation.difference;
    if (dialect_ == Dialect::programs) result = in_programs;
  }
  if (result.fault == Fault::overflow) out_of_range("an integer overflows");
  if (result.fault == Fault::zero_divisor) undefined("an integer is divided by zero");
  if (result.fault == Fault::bad_operands)
    undefined("`" + std::string(operation.name) + "` does not take these operands");
  if (const double* number = std::get_if<double>(&result.value); reals_ && number != nullptr) {
    // Past this, rounding could pass for a wrong rule.
    constexpr double largest = 1e6;
    const bool at_pole =
        std::isinf(*number) && (operands.front().number() == 0 || operands.back().number() == 0);
    if (std::isnan(*number) || at_pole)
      undefined("`" + std::string(operation.name) + "` gives no real number");
    if (std::fabs(*number) > largest) out_of_range("a number is too large");
  }
  return Value(result.value);
}

}  // namespace hoist::pack::soundness
