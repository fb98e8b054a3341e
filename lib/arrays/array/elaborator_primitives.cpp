#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "elaborator.hpp"

namespace hoist::array::detail {
namespace {

constexpr auto not_negative = Requirement::Kind::not_negative;

/// The levels that can be free in whatever a value gives.
std::uint64_t free_levels(const Typed& value, std::unordered_set<const void*>& seen) {
  if (!value.function) return value.expr->free;
  std::uint64_t levels = 0;
  if (!seen.insert(value.function.get()).second) return levels;
  for (const Typed& argument : value.function->arguments) levels |= free_levels(argument, seen);
  if (!value.function->lambda) return levels;
  term::for_each_subterm(value.function->lambda, [&](const Term& part, std::uint32_t binders) {
    if (part.loose() <= binders) return false;
    if (!part.is(Term::Kind::variable)) return true;
    if (const Typed* outer = find_variable(value.function->scope.get(), part.index() - binders)) {
      levels |= free_levels(*outer, seen);
    }
    return false;
  });
  return levels;
}

std::uint64_t free_levels(const Typed& value) {
  std::unordered_set<const void*> seen;
  return free_levels(value, seen);
}

std::string parameter_name(const Typed& function, std::size_t position) {
  const Term* lambda = &function.function->lambda;
  if (*lambda && position == 1) lambda = &(*lambda)[0];
  return *lambda && lambda->is(Term::Kind::lambda) ? std::string(lambda->name()) : "";
}

bool is_integer_type(const Type& type) {
  return type.is_scalar() && (type.scalar() == Scalar::integer || is_sized_integer(type.scalar()));
}

bool has_sized_integers(const Type& type) {
  if (type.is_scalar()) return is_sized_integer(type.scalar());
  return has_sized_integers(type.first()) || (type.is_pair() && has_sized_integers(type.second()));
}

/// As `common_type`, but a scalar also stands for an array of itself.
std::optional<Type> filled_type(const Type& type, const Type& fill) {
  if (!type.is_array() || !fill.is_scalar()) return common_type(type, fill);
  const std::optional<Type> element = filled_type(type.element(), fill);
  if (!element) return std::nullopt;
  return type.is_vector() ? Type::vector(type.length(), element->scalar())
                          : Type::array(type.length(), *element);
}

}  // namespace

void Elaborator::note_conversion(std::string_view primitive, const Type& type, bool converts) {
  if (!program_.conversions) return;
  // A fold's step is checked again as its accumulator widens. The last check counts.
  program_.conversions->by_trail[trail().trail_key(primitive)] =
      converts ? std::optional(type) : std::nullopt;
  if (converts) program_.conversions->by_term[trail().term_key(primitive)] = type;
}

void Elaborator::note_meeting(std::string_view primitive, const Type& type,
                              std::span<const Expr* const> parts) {
  if (!program_.conversions) return;
  const auto differs = [&](const Expr* part) {
    return part->type != type && (has_sized_integers(type) || has_sized_integers(part->type));
  };
  note_conversion(primitive, type, std::ranges::any_of(parts, differs));
}

Typed Elaborator::list(std::vector<Typed> elements) {
  std::vector<const Expr*> operands;
  operands.reserve(elements.size());
  for (const Typed& element : elements) operands.push_back(data(element, "an element of a list"));
  Type type = operands.empty() ? Type() : operands[0]->type;
  for (const Expr* operand : operands) {
    const std::optional<Type> both = common_type(type, operand->type);
    if (!both)
      fail("the elements of a list differ in type: " + type.to_string() + " and " +
           operand->type.to_string());
    type = *both;
  }
  note_meeting("list", type, operands);
  return {make({Primitive::list, Type::array(std::ssize(elements), type), std::move(operands)})};
}

Typed Elaborator::conditional(const Term& term, const ScopePointer& scope) {
  const Expr* condition = data(run(term[0], scope), "a condition");
  const Expr* then = data(run(term[1], scope), "a branch");
  return {choice(condition, then, data(run(term[2], scope), "a branch"), true)};
}

const Expr* Elaborator::choice(const Expr* condition, const Expr* then, const Expr* otherwise, bool is_lazy) {
  if (condition->type != Type(Scalar::boolean)) {
    fail("the condition of 'if' must be of type bool, but is of type " + condition->type.to_string());
  }
  const std::optional<Type> type = common_type(then->type, otherwise->type);
  if (!type) {
    fail("the branches of 'if' differ in type: " + then->type.to_string() + " and " +
         otherwise->type.to_string());
  }
  note_meeting("if", *type, std::array{then, otherwise});
  return make({.primitive = Primitive::if_,
               .type = *type,
               .operands = {condition, then, otherwise},
               .integer = is_lazy ? 1 : 0});
}

const Expr* Elaborator::cast(const Builtin& builtin, const Expr* operand) {
  const Type& type = operand->type;
  if (!type.is_scalar() && !type.is_vector()) {
    fail("'" + std::string(builtin.name) + "' needs a scalar, but is given " + type.to_string(),
         type.is_array() ? "use map to work on the elements of an array" : "");
  }
  note_conversion(builtin.name, Scalar::real, is_floating(type.innermost().scalar()));
  const Scalar wanted = scalar_named(builtin.name).value_or(Scalar::integer);
  return convert(operand, type.is_scalar() ? wanted : Type::vector(type.length(), wanted));
}

const Expr* Elaborator::scalar_operation(const Builtin& builtin, std::vector<const Expr*> operands) {
  using Sort = ScalarOperation::Sort;
  const Primitive operation = builtin.primitive;
  const Sort sort = builtin.operation->sort;
  const Type& left = operands.front()->type;
  const Type& right = operands.back()->type;
  const auto refuse = [&](const char* wanted) {
    fail("'" + std::string(builtin.name) + "' needs " + wanted + ", but is given " + left.to_string() +
             (operands.size() == 2 ? " and " + right.to_string() : ""),
         left.is_array() || right.is_array() ? "use map, and zip, to work on the elements of arrays" : "");
  };
  if (left.is_vector() || right.is_vector()) {
    const std::optional<Type> both = left.is_vector() ? filled_type(left, right) : filled_type(right, left);
    if (!both || sort != Sort::arithmetic) refuse("scalars, or vectors of one width");
    return lanewise_operation(builtin, std::move(operands), (left.is_vector() ? left : right).length());
  }
  const bool wants_truth = sort == Sort::logic;
  Type type = common_type(left, right).value_or(Type::pair(left, right));
  if (!type.is_scalar() || (sort != Sort::equality && wants_truth != (type.scalar() == Scalar::boolean))) {
    refuse(wants_truth ? "truth values" : "numbers");
  }
  if (builtin.operation->meaning.on_floats == nullptr && is_floating(type.scalar())) refuse("integers");
  if (builtin.operation->meaning.on_integers == nullptr) type = std::max(type.scalar(), Scalar::real);
  note_conversion(builtin.name, Scalar::real,
                  is_floating(type.scalar()) &&
                      (operation == Primitive::div || has_sized_integers(left) || has_sized_integers(right)));
  if (sort != Sort::arithmetic) type = Scalar::boolean;
  const Expr* result = make({.primitive = operation,
                             .type = type,
                             .operands = std::move(operands),
                             .operation = builtin.operation});
  if (operation != Primitive::ceil_div) return result;
  try {
    const std::optional<Size> size = known_size(*result, Conditions::established);
    return size && size->is_never_negative() ? size_value(*size) : result;
  } catch (const std::overflow_error&) {
    return result;  // too large for a size, but still an integer
  }
}

const Expr* Elaborator::lanewise_operation(const Builtin& builtin, std::vector<const Expr*> operands,
                                           const Size& lanes) {
  const Expr* lane = fresh_variable(operands.front()->free | operands.back()->free, Scalar::integer);
  for (const Expr*& operand : operands) {
    if (operand->type.is_array()) operand = element_of(lane, operand);
  }
  const Expr* body = scalar_operation(builtin, std::move(operands));
  return make({.primitive = Primitive::map,
               .type = Type::vector(lanes, body->type.scalar()),
               .operands = {range(lanes), lane, body},
               .name = "lane"});
}

const Expr* Elaborator::element_of(const Expr* index, const Expr* array) {
  if (!is_integer_type(index->type))
    fail("an index must be an integer, but is of type " + index->type.to_string());
  const std::optional<std::int64_t> length = array->type.length().constant();
  if (index->is(Primitive::constant) && (index->integer < 0 || (length && index->integer >= *length))) {
    fail("index " + std::to_string(index->integer) + " is outside an array of type " +
         array->type.to_string());
  }
  return make({Primitive::get, array->type.element(), {index, array}});
}

const Expr* Elaborator::range(const Size& length) {
  return make({Primitive::indices, Type::array(length, Scalar::integer), {size_value(length)}});
}

const Expr* Elaborator::map(const Builtin& builtin, const Typed& function, const Expr* array) {
  const Typed element{fresh_variable(free_levels(function), array->type.element())};
  const Expr* body = data(apply(function, {&element, 1}), "the result of a map's function");
  const bool is_vector = array->type.is_vector() && body->type.is_scalar();
  return make({.primitive = Primitive::map,
               .type = is_vector ? Type::vector(array->type.length(), body->type.scalar())
                                 : Type::array(array->type.length(), body->type),
               .operands = {array, element.expr, body},
               .schedule = builtin.schedule,
               .name = parameter_name(function, 0)});
}

const Expr* Elaborator::fold(const Builtin& builtin, const Typed& function, const Expr* initial,
                             const Expr* array, const Typed* key) {
  const std::string name(builtin.name);
  const std::uint64_t levels = free_levels(function) | (key != nullptr ? free_levels(*key) : 0);
  // The accumulator starts with the initial value's type, and widens until the step keeps it.
  Type type = key != nullptr ? initial->type.element() : initial->type;
  const Expr* total = nullptr;
  const Expr* element = nullptr;
  const Expr* body = nullptr;
  while (total == nullptr || total->type != type) {
    total = fresh_variable(levels, type);
    element = fresh_variable(levels | total->free, array->type.element());
    body =
        data(apply(function, std::array{Typed{total}, Typed{element}}), "the result of a reduction's step");
    const std::optional<Type> both =
        body->type.is_vector() ? filled_type(body->type, type) : common_type(type, body->type);
    if (!both) {
      fail("the accumulator of '" + name + "' is of type " + type.to_string() + ", but its function gives " +
           body->type.to_string());
    }
    type = *both;
  }
  note_meeting(name, type, std::array{initial, body});
  const Type start = key != nullptr ? Type::array(initial->type.length(), type) : type;
  if (key != nullptr) {
    const Expr* position = data(apply(*key, std::array{Typed{element}}), "a position");
    if (!is_integer_type(position->type))
      fail("a position must be an integer, but is of type " + position->type.to_string(),
           "cast it, as in i32(x)");
    body = make({Primitive::pair, Type::pair(position->type, body->type), {position, body}});
  }
  return make({.primitive = builtin.primitive == Primitive::ifold ? Primitive::reduce : builtin.primitive,
               .type = builtin.primitive == Primitive::scan ? Type::array(array->type.length(), type) : start,
               .operands = {array, element, body, convert(initial, start), total},
               .schedule = builtin.schedule,
               .name = parameter_name(function, 1),
               .accumulator_name = parameter_name(function, 0)});
}

Typed Elaborator::primitive(const Builtin& builtin, std::span<const Typed> arguments) {
  Expr call{builtin.primitive};
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const Expr* argument = arguments[index].expr;
    if (builtin.parameters[index] == 'n') {
      call.sizes.push_back(size_argument(builtin, *argument));
    } else if (argument != nullptr) {
      call.operands.push_back(argument);
    }
  }
  if (builtin.schedule == Schedule::unrolled && !call.operands.back()->type.length().constant()) {
    fail("'" + std::string(builtin.name) + "' needs a constant length, but is given " +
         call.operands.back()->type.to_string());
  }
  if (is_scalar_operation(builtin.primitive)) return {scalar_operation(builtin, std::move(call.operands))};
  switch (builtin.primitive) {
    case Primitive::truth:
      return {make({.type = Scalar::boolean, .integer = builtin.name == "true" ? 1 : 0})};
    case Primitive::mul_add: {
      const Expr* product = scalar_operation(operation_named("mul"), {&call[0], &call[1]});
      const Expr* sum = scalar_operation(operation_named("add"), {&call[2], product});
      // Only a product that is computed in the type of the sum has a rounding to save.
      if (!sum->type.is_scalar() || !is_floating(sum->type.scalar()) || product->type != sum->type)
        return {sum};
      call.type = sum->type;
      break;
    }
    case Primitive::cast:
      return {cast(builtin, &call[0])};
    case Primitive::if_:
      return {choice(&call[0], &call[1], &call[2], false)};
    case Primitive::pair:
      call.type = Type::pair(call[0].type, call[1].type);
      break;
    case Primitive::fst:
    case Primitive::snd:
      if (!call[0].type.is_pair()) {
        fail("'" + std::string(builtin.name) + "' needs a pair, but is given " + call[0].type.to_string());
      }
      if (call[0].is(Primitive::pair)) return {call[0].operands[call.is(Primitive::fst) ? 0 : 1]};
      call.type = call.is(Primitive::fst) ? call[0].type.first() : call[0].type.second();
      break;
    case Primitive::map:
      return {map(builtin, arguments[0], &call[0])};
    case Primitive::reduce:
    case Primitive::scan:
      return {fold(builtin, arguments[0], &call[0], &call[1])};
    case Primitive::scatter:
      return {fold(builtin, arguments[1], &call[0], &call[1], arguments.data())};
    case Primitive::ifold: {
      if (!is_integer_type(call[1].type))
        fail("'ifold' needs an integer count, not " + call[1].type.to_string());
      const Expr* steps = make({Primitive::indices, Type::array(0, Scalar::integer), {&call[1]}});
      return {fold(builtin, arguments[0], &call[0], steps)};
    }
    case Primitive::get:
      return {element_of(&call[0], &call[1])};
    case Primitive::length:
      return {size_value(call[0].type.length())};
    case Primitive::indices:
      return {range(call.sizes[0])};
    case Primitive::broadcast:
      if (!call[0].type.is_scalar())
        fail("'broadcast' needs a scalar, but is given " + call[0].type.to_string());
      return {&call[0]};
    case Primitive::to_mem:
      call.type = call[0].type;
      break;
    default:
      call.type = rearranged_type(builtin, call);
  }
  return {make(std::move(call))};
}

Type Elaborator::window_type(std::string_view name, const Size& window, const Size& step, const Type& array) {
  const std::string windows = std::string(name) + " with windows of " + window.to_string();
  require(not_negative, window - 1, windows + " is empty");
  require(not_negative, array.length() - window,
          windows + " needs an array as long, not of " + array.length().to_string());
  const std::int64_t stride = step.constant().value_or(0);
  if (stride > 1 && !program_.windows_cover) {
    const Size spare = array.length() - window;
    if (!is_established(Requirement::Kind::whole, spare.divided_by(step).value_or(0))) {
      program_.has_spare_elements = true;
      return Type::array((spare + 1).ceil_div(stride), Type::array(window, array.element()));
    }
  }
  const Size steps = quotient(windows + " over " + array.length().to_string(), array.length() - window, step);
  return Type::array(steps + 1, Type::array(window, array.element()));
}

Type Elaborator::rearranged_type(const Builtin& builtin, const Expr& call) {
  const std::string name(builtin.name);
  const Type& array = call.operands.back()->type;
  const Size& length = array.length();
  const Type& element = array.element();
  const std::vector<Size>& sizes = call.sizes;
  const auto refuse = [&](const char* wanted) {
    fail("'" + name + "' needs " + wanted + ", but is given " + array.to_string());
  };
  switch (builtin.primitive) {
    case Primitive::zip:
      if (call[0].type.length() != length) {
        fail("'zip' needs arrays of one length, but is given " + call[0].type.to_string() + " and " +
             array.to_string());
      }
      return Type::array(length, Type::pair(call[0].type.element(), element));
    case Primitive::split:
      return Type::array(quotient(name, length, sizes[0]), Type::array(sizes[0], element));
    case Primitive::as_vector:
      if (!element.is_scalar()) refuse("an array of scalars");
      return Type::array(quotient(name, length, sizes[0]), Type::vector(sizes[0], element.scalar()));
    case Primitive::join:
    case Primitive::transpose:
      if (!element.is_array()) refuse("an array of arrays");
      if (call.is(Primitive::join)) return Type::array(length * element.length(), element.element());
      return Type::array(element.length(), Type::array(length, element.element()));
    case Primitive::slide:
      return window_type(name, sizes[0], sizes[1], array);
    case Primitive::circular_buffer:
    case Primitive::rotate_values:
      if (!sizes[0].constant()) fail("'" + name + "' needs a constant window, not " + sizes[0].to_string());
      return window_type(name, sizes[0], 1, array);
    case Primitive::pad:
      require(not_negative, length - 1, "pad needs an array that is not empty, not of " + length.to_string());
      return Type::array(sizes[0] + length + sizes[1], element);
    case Primitive::pad_const: {
      const std::optional<Type> both = filled_type(element, call[0].type);
      if (!both) fail("'padConst' cannot pad " + array.to_string() + " with " + call[0].type.to_string());
      note_meeting(builtin.name, *both, call.operands);
      return Type::array(sizes[0] + length + sizes[1], *both);
    }
    case Primitive::extend:
      require(not_negative, sizes[0] - length,
              "extend cannot shorten " + length.to_string() + " to " + sizes[0].to_string());
      require(not_negative, length - 1,
              "extend needs an array that is not empty, not of " + length.to_string());
      return Type::array(sizes[0], element);
    default:
      require(
          not_negative, length - sizes[0],
          name + " needs an array of at least " + sizes[0].to_string() + ", not of " + length.to_string());
      return Type::array(call.is(Primitive::take) ? sizes[0] : length - sizes[0], element);
  }
}

}  // namespace hoist::array::detail
