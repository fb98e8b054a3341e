#include "evaluator.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "hoist/match/detail/exact.hpp"
#include "hoist/term/binders.hpp"

namespace hoist::pack::soundness {

std::optional<Term> with_fuel(const Term& subject,
                              const std::function<std::optional<Term>(const Term&)>& compute) {
  constexpr std::uint64_t fuel = 100'000;
  const auto result = run(hoist::rule<Term>("instance", compute), subject, {.fuel = fuel});
  if (result.stopped()) out_of_range("a limit stopped the rule");
  if (result && !is_small_enough(*result)) out_of_range("the result is too large");
  return result ? std::optional(*result) : std::nullopt;
}

std::optional<Term> apply_with_fuel(const Matcher& matcher, const Term& subject) {
  return with_fuel(subject, [&](const Term& term) { return matcher.apply(term); });
}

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
    case term::Kind::big_integer:
      return Value::of_term(term);
    case term::Kind::form:
      return evaluate_computed(term, scope);
    case term::Kind::string:
      return {Value::Kind::string, {.code = term.with_attributes({})}};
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
      if (term.has_attributes()) return evaluate_attributed(term, scope);
      if (term.is(conditional, 3)) {
        return evaluate(term[evaluate(term[0], scope, standard).truth() ? 1 : 2], scope, standard);
      }
      if (in_meaning_ && term.arity() == 2 && (term.name() == "and" || term.name() == "or") &&
          meanings_.own(term.symbol()).empty()) {
        const std::array first{evaluate(term[0], scope, standard)};
        if (first[0].kind() == Value::Kind::scalar && first[0].truth() == (term.name() == "or"))
          return first[0];
        return call(term.symbol(), std::array{first[0], evaluate(term[1], scope, standard)}, standard);
      }
      return call(term.symbol(), evaluate_all(term.children(), scope, standard), standard);
    default:
      break;
  }
  undefined("a variable is not bound");
}

Value Evaluator::evaluate_body(const Term& body, std::span<const Value> parameters) {
  const hoist::detail::Override<bool> exactly(in_meaning_, true);
  Scope scope;
  for (const Value& parameter : parameters) scope = extended(std::move(scope), parameter);
  return evaluate(body, scope, false);
}

Value Evaluator::evaluate_computed(const Term& computed, const Scope& scope) {
  constexpr std::uint64_t cost = 20;
  const Computation* computation = meanings_.computation(computed);
  if (computation == nullptr) undefined("`$( )` stands in a program");
  spend(cost);
  std::vector<Term> arguments;
  for (const std::uint32_t index : computation->variables)
    arguments.push_back(evaluate(Term::variable(index), scope, false).to_term());
  const std::optional<Term> value = apply_with_fuel(computation->matcher, Term::list(arguments));
  if (!value) undefined("a `$( )` in a meaning has no value");
  return Value::of_term(*value);
}

Value Evaluator::evaluate_attributed(const Term& call, const Scope& scope) {
  Term label = call;
  for (const Term& attribute : call.attributes()) {
    label = label.with_attribute(attribute.symbol(),
                                 term::replace_parts(attribute[0], [&](const Term& part, std::uint32_t) {
                                   return part.is(term::Kind::variable) || part.is(term::Kind::form)
                                              ? evaluate(part, scope, false).to_term()
                                              : Term();
                                 }));
  }
  const Sense* sense = meanings_.find(label);
  if (sense == nullptr) throw NoValue{NoValue::Why::unknown, std::string(call.name())};
  if (sense->is_syntax()) out_of_range("`" + std::string(call.name()) + "` is syntax");
  is_program_ = false;
  std::vector<Value> parameters = evaluate_all(call.children(), scope, false);
  for (const Term& attribute : sense->attributes) {
    if (attribute[0].is(term::Kind::meta))
      parameters.push_back(Value::of_term(label.attribute(attribute.symbol())));
  }
  return evaluate_body(sense->body, parameters);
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
  if (!sense->standard) return apply(evaluate_body(sense->body, own), rest);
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
  if (first.is_scalar_or_exact() && last.is_scalar_or_exact()) return compute_exactly(operation, operands);
  if (operation.sort == matching::ScalarOperation::Sort::equality) {
    return Value(same_value(first, last, false) == (operation.name == "eq"));
  }
  const std::size_t size = (first.is_scalar_or_exact() ? last : first).elements().size();
  const auto element = [&](const Value& operand, std::size_t index) -> const Value& {
    if (operand.is_scalar_or_exact()) return operand;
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

Value Evaluator::compute_exactly(const matching::ScalarOperation& operation,
                                 std::span<const Value> operands) try {
  const auto exactly = [](std::string_view name, const Term& a, const Term& b) {
    Term result = matching::compute(*matching::find_exact_operation(term::Symbol(name)), a, b);
    if (!result) undefined("`" + std::string(name) + "` has no value on these operands");
    return result;
  };
  const auto is_whole = [](const Term& term) {
    return term.is(term::Kind::integer) || term.is(term::Kind::big_integer);
  };
  const Term a = operands.front().to_term();
  const Term b = operands.back().to_term();
  const bool on_integers = is_whole(a) && is_whole(b);
  is_program_ = false;
  if (operation.name == "ceilDiv")
    return Value::of_term(exactly("sub", Term::integer(0), exactly("floorDiv", exactly("neg", a, a), b)));
  // Outside `$( )`, a quotient of integers is an integer.
  if (operation.name == "div" && on_integers)
    return Value::of_term(exactly("div", exactly("sub", a, exactly("mod", a, b)), b));
  if (operation.name == "pow" && on_integers) {
    constexpr std::int64_t largest_exponent = 4096;
    if (operands.back().integer() < 0) undefined("`pow` does not take these operands");
    if (operands.back().integer() > largest_exponent) out_of_range("a power is too large");
  }
  constexpr std::size_t most_limbs = 1024;
  const Term result = exactly(operation.name, a, b);
  if (result.is(term::Kind::big_integer) && result.limbs().size() > most_limbs)
    out_of_range("a number is too large");
  return Value::of_term(result);
} catch (const matching::NumberTooLarge&) {
  out_of_range("a number is too large");
}

Value Evaluator::compute_scalar(const matching::ScalarOperation& operation, std::span<const Value> operands) {
  using matching::Dialect;
  using matching::Fault;
  const auto compute_by = [&](const matching::ScalarOperation::Meaning& meaning) {
    return operation(meaning ? meaning : operation.meaning, operands.front().scalar(),
                     operands.back().scalar());
  };
  is_program_ = is_program_ && operation.in(Dialect::programs);
  const auto is_integer = [](const Value& value) {
    return std::holds_alternative<std::int64_t>(value.scalar());
  };
  const matching::SizedType* sized = common_sized_type(operands.front().sized(), operands.back().sized());
  if (sized != nullptr && operation.meaning.on_integers != nullptr &&
      std::ranges::all_of(operands, is_integer)) {
    const auto [value, fault] =
        sized->compute(operation, operands.front().integer(), operands.back().integer());
    if (fault != Fault::none) undefined("`" + std::string(operation.name) + "` does not take these operands");
    const auto* integer = std::get_if<std::int64_t>(&value);
    return integer != nullptr ? Value(*integer, *sized) : Value(value);
  }
  auto result = compute_by(operation.in(Dialect::conditions));
  if (!operation.difference.empty()) {
    const auto in_programs = compute_by(operation.meaning);
    if (in_programs.fault != result.fault || in_programs.value != result.value)
      difference_ = operation.difference;
    if (dialect_ == Dialect::programs) result = in_programs;
  }
  if (result.fault == Fault::overflow && in_meaning_) return compute_exactly(operation, operands);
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
