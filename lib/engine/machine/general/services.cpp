#include "hoist/match/detail/attempt.hpp"
#include "hoist/match/detail/exact.hpp"
#include "hoist/match/functions.hpp"
#include "machine.hpp"

namespace hoist::pack::general {
namespace {

bool has_flag(Value value, unsigned flag) { return !is_small(value) && (cell_of(value).flags & flag) != 0; }

bool is_equality(const matching::ExactOperation& operation) {
  return operation.standard != nullptr &&
         operation.standard->sort == matching::ScalarOperation::Sort::equality;
}

Term with_computed_attributes(const Term& source, std::span<Term> operands) {
  const std::size_t first_value = operands.size() - source.attributes().size();
  const bool is_value = source.is(term::Kind::meta) || source.is(term::Kind::form);
  Term node = is_value ? operands[0] : source;
  for (std::size_t i = 0; i < source.attributes().size(); ++i)
    node = node.with_attribute(source.attributes()[i].symbol(), operands[first_value + i]);
  return is_value ? node : node.rebuild(operands.first(first_value));
}

Term computed(const matching::ExactOperation& operation, const Term& a, const Term& b) {
  if (Term value = compute(operation, a, b)) return value;
  return is_equality(operation) ? truth((a == b) == (operation.name == "eq")) : Term();
}

Term result_on_terms(const Service& service, std::span<Term> terms) {
  using Kind = Service::Kind;
  switch (service.kind) {
    case Kind::node:
      return service.step->source.rebuild(terms);
    case Kind::attributed:
      return with_computed_attributes(service.step->source, terms);
    case Kind::operation:
      return computed(*service.step->operation, terms.front(), terms.back());
    case Kind::settled: {
      const Term number = terms[0].arity() != 0 ? matching::exact_value(terms[0]) : Term();
      return number ? number : terms[0];
    }
    case Kind::rule:
      return matching::apply(*service.rule, terms[0]);
    default:
      return service.function->call ? service.function->call(terms).value_or(Term()) : Term();
  }
}

}  // namespace

Value Machine::perform(const Service& service, const Value* operands) {
  using Kind = Service::Kind;
  switch (service.kind) {
    case Kind::constant: {
      Value& constant = constants_[service.index];
      return constant != 0 ? constant : constant = copy_in(service.term);
    }
    case Kind::wide_node:
      return store_->node({service.index, program_.shapes[service.index].head}, {operands, service.count});
    case Kind::operation:
      return operate(service, operands[0], operands[service.count - 1]);
    case Kind::precedes:
      if (has_flag(operands[0], cells::holds_label) || has_flag(operands[1], cells::holds_label)) break;
      return precedes(operands[0], operands[1]);
    case Kind::normalise: {
      const hoist::detail::Override<bool> inside(is_in_procedure_, true);
      ++spent;
      const Value normal = normal_form(service.index, operands[0]);
      return state_ == State::running ? normal : 0;
    }
    case Kind::leaf_test:
      return has_flag(operands[0], cells::labelled) &&
                     store_->label(cell_of(operands[0])).with_attributes({}) == service.term
                 ? operands[0]
                 : 0;
    case Kind::kind_test:
      return (matching::bit_of(kind_of(operands[0])) & service.pattern->kinds) != 0 &&
                     (!service.pattern->only_leaves || children_of(operands[0]).empty())
                 ? operands[0]
                 : 0;
    case Kind::attribute: {
      if (!has_flag(operands[0], cells::labelled)) return 0;
      const Term value = store_->label(cell_of(operands[0])).attribute(service.term.symbol());
      return value ? copy_in(value) : 0;
    }
    case Kind::leave:
      if (service.rule == nullptr || matching::may_match(*service.rule, term_of(operands[0])))
        end(State::gave_up);
      return 0;
    default:
      break;
  }
  return on_terms(service, {operands, service.count});
}

term::Kind Machine::kind_of(Value value) const {
  if (is_small(value)) return term::Kind::integer;
  const Cell& cell = cell_of(value);
  if ((cell.flags & cells::labelled) != 0) return store_->label(cell).kind();
  return cell.head >= term::Symbol::first_id ? term::Kind::call : term::Kind::list;
}

Value Machine::operate(const Service& service, Value a, Value b) {
  const matching::ExactOperation& operation = *service.step->operation;
  if (cells::are_small(a, b) && operation.on_small != nullptr) {
    const auto [number, fault] = operation.on_small(cells::number_of(a), cells::number_of(b));
    if (const Value value = cells::small_if_it_fits(number); value != 0 && fault == matching::Fault::none)
      return value;
  }
  if (has_flag(a, cells::symbolic) || has_flag(b, cells::symbolic)) {
    return is_equality(operation)
               ? cells::truth(*this, cells::are_equal(*this, a, b) == (operation.name == "eq"))
               : 0;
  }
  const std::array operands{a, b};
  return on_terms(service, operands);
}

/// As `term::compare`, for calls, lists and small integers. Equal children are one cell, so one path decides.
Value Machine::precedes(Value a, Value b) {
  const auto answer = [&](bool holds) { return cells::truth(*this, holds); };
  while (a != b) {
    if (cells::are_small(a, b)) return answer(cells::number_of(a) < cells::number_of(b));
    if (is_small(a | b) || cell_of(a).head != cell_of(b).head) {
      if (kind_of(a) != kind_of(b)) return answer(kind_of(a) < kind_of(b));
      return answer(term::Symbol::from_id(cell_of(a).head).name() <
                    term::Symbol::from_id(cell_of(b).head).name());
    }
    if (cell_of(a).arity != cell_of(b).arity) return answer(cell_of(a).arity < cell_of(b).arity);
    const auto [left, right] = std::ranges::mismatch(children_of(a), children_of(b));
    a = *left;
    b = *right;
  }
  return answer(false);
}

Value Machine::on_terms(const Service& service, std::span<const Value> operands) {
  const auto call = [&](std::span<Term> terms) -> Value {
    for (std::size_t i = 0; i < terms.size(); ++i) terms[i] = term_of(operands[i]);
    // It may take long, and so must not put off the next look at the limits.
    countdown -= 16;
    if (!may_go_on()) return 0;
    const Term result = result_on_terms(service, terms);
    if (context_.stopped()) end(State::stopped);
    return result ? copy_in(result) : 0;
  };
  try {
    if (std::array<Term, 2> few; operands.size() <= few.size())
      return call(std::span(few).first(operands.size()));
    std::vector<Term> many(operands.size());
    return call(many);
  } catch (const matching::NumberTooLarge&) {
    end(State::gave_up);
    return 0;
  }
}

}  // namespace hoist::pack::general
