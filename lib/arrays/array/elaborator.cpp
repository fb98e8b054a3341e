// Programs, declared types and sizes. The primitives are in elaborator_primitives.cpp.

#include "elaborator.hpp"

#include <bit>
#include <exception>
#include <utility>

#include "hoist/term/printer.hpp"

namespace hoist::array {
namespace detail {
namespace {

constexpr std::uint64_t max_elaboration_steps = 20'000'000;
constexpr int max_level = 62;

}  // namespace

Elaborator::Elaborator(const Term& program, const term::SourceMap* places, Program& result)
    : Runner(program, places, max_elaboration_steps), program_(result) {}

void Elaborator::run_program(const Term& program) {
  const Trail::Step step(trail(), program);
  try {
    Typed value = run(program, empty_scope());
    std::vector<Parameter>& parameters = program_.signature.parameters;
    while (value.function && value.function->lambda) {
      const std::shared_ptr<const Function<Typed>> function = value.function;
      const Term& lambda = function->lambda;
      const Trail::Step inside(trail(), lambda);
      const std::string name(lambda.name());
      if (!lambda.parameter_type()) {
        fail("the program's parameter '" + name + "' needs a type",
             "write, for example, (" + name + " : [N]f32)");
      }
      if (parameters.size() == max_nesting) fail("the program has too many parameters");
      const auto scope = std::make_shared<Scope<Typed>>(Scope<Typed>{{}, function->scope});
      declare_sizes(lambda.parameter_type(), *scope);
      const Type type = declared_type(lambda.parameter_type(), scope);
      scope->value.expr =
          make({.primitive = Primitive::parameter, .type = type, .integer = std::ssize(parameters)});
      parameters.push_back({name, type});
      value = run(lambda[0], scope);
    }
    program_.body = data(value, "the program's result");
    program_.signature.result = program_.body->type;
  } catch (const std::overflow_error& error) {
    fail(error.what());
  }
}

void Elaborator::declare_sizes(const Term& type, Scope<Typed>& scope) {
  if (type.name() != "array" && type.name() != "tuple") return;
  const Trail::Step step(trail(), type);
  if (type.name() == "tuple") {
    declare_sizes(type[0], scope);
  } else {
    term::for_each_subterm(type[0], [&](const Term& part, std::uint32_t /*binders*/) {
      if (part.is_symbol() && find_size(&scope, part.symbol()) == nullptr) {
        program_.signature.sizes.emplace_back(part.name());
        scope.sizes.emplace_back(part.symbol(), Typed{size_value(Size::variable(std::string(part.name())))});
      }
      return true;
    });
  }
  declare_sizes(type[1], scope);
}

Type Elaborator::declared_type(const Term& type, const ScopePointer& scope) {
  const Trail::Step step(trail(), type);
  if (type.arity() == 2 && type.name() == "tuple") {
    return Type::pair(declared_type(type[0], scope), declared_type(type[1], scope));
  }
  if (type.arity() == 2 && type.name() == "array") {
    const Size length = size_argument({"an array's type", ""}, *data(run(type[0], scope), "a length"));
    return Type::array(length, declared_type(type[1], scope));
  }
  const std::optional<Scalar> scalar = type.is_symbol() ? scalar_named(type.name()) : std::nullopt;
  if (!scalar)
    fail("unknown type '" + term::print_type(type) + "'",
         "the scalar types are f32, f64, i8, u8, i16, u16, i32, u32, i64, u64, int and bool");
  return *scalar;
}

void Elaborator::bind_sizes(const Term& declared, const Type& given, Scope<Typed>& scope) {
  if (declared.arity() != 2) return;
  if (declared.name() == "tuple" && given.is_pair()) {
    bind_sizes(declared[0], given.first(), scope);
    bind_sizes(declared[1], given.second(), scope);
  } else if (declared.name() == "array" && given.is_array()) {
    if (declared[0].is_symbol() && find_size(&scope, declared[0].symbol()) == nullptr) {
      scope.sizes.emplace_back(declared[0].symbol(), Typed{size_value(given.length())});
    }
    bind_sizes(declared[1], given.element(), scope);
  }
}

void Elaborator::bind_declared(const Term& lambda, Scope<Typed>& scope) {
  const Term& declared = lambda.parameter_type();
  const Expr* given = data(scope.value, "an argument of a declared type");
  bind_sizes(declared, given->type, scope);
  const std::string mismatch = "the parameter '" + std::string(lambda.name()) + "' has type ";
  if (declared.arity() == 2 && given->type.is_scalar()) {
    fail(mismatch + term::print_type(declared) + ", but is given " + given->type.to_string());
  }
  const Type type = declared_type(declared, std::make_shared<const Scope<Typed>>(scope));
  if (common_type(type, given->type) != type) {
    fail(mismatch + type.to_string() + ", but is given " + given->type.to_string());
  }
  scope.value.expr = convert(given, type);
}

/// Code is placed where it is first needed, and never moves out of a branch. A `let` says that it may.
Typed Elaborator::let_result(const Typed& bound, Typed body) {
  if (bound.function || body.function || bound.expr->is_speculable || !body.expr->has_conditional)
    return body;
  return {make({Primitive::let, body.expr->type, {bound.expr, body.expr}})};
}

const Expr* Elaborator::convert(const Expr* expr, const Type& type) {
  return expr->type == type ? expr : make({Primitive::convert, type, {expr}});
}

const Expr* Elaborator::data(const Typed& value, const char* role) const {
  if (value.function) fail(std::string(role) + " must be data, but is " + describe(value));
  return value.expr;
}

bool Elaborator::is_array(const Typed& value) const {
  return value.expr != nullptr && value.expr->type.is_array();
}

std::string Elaborator::describe_data(const Typed& value) const {
  return "of type " + value.expr->type.to_string();
}

void Elaborator::out_of_steps() {
  fail("the program is too large: its functions expand to more than " +
       std::to_string(max_elaboration_steps) + " nodes");
}

const Expr* Elaborator::fresh_variable(std::uint64_t scope_mask, Type type) {
  const int level = static_cast<int>(std::bit_width(scope_mask));
  if (level > max_level) fail("loops nest too deep: more than " + std::to_string(max_level) + " variables");
  return make({.primitive = Primitive::variable, .type = std::move(type), .integer = level});
}

Typed Elaborator::number(const Term& literal) {
  if (literal.is(Term::Kind::integer)) return {make({.integer = literal.as_integer()})};
  if (literal.is(Term::Kind::big_integer))
    return {make({.type = Scalar::u64, .integer = static_cast<std::int64_t>(literal.limbs()[0])})};
  return {make({.type = Scalar::real, .real = literal.as_real()})};
}

const Expr* Elaborator::size_value(const Size& size) {
  if (const auto value = size.constant()) return make({.integer = *value});
  return make({.primitive = Primitive::size, .sizes = {size}});
}

std::optional<Size> Elaborator::known_size(const Expr& integer, Conditions conditions) {
  if (integer.type != Type(Scalar::integer) || integer.free != 0) return std::nullopt;
  if (integer.is(Primitive::constant)) return integer.integer;
  if (integer.is(Primitive::size)) return integer.sizes[0];
  if (integer.primitive >= Primitive::scalar) return std::nullopt;
  spend(100);
  const std::optional<Size> left = known_size(integer[0], conditions);
  const std::optional<Size> right = integer.operands.size() == 2 ? known_size(integer[1], conditions) : left;
  if (!left || !right) return std::nullopt;
  const std::int64_t divisor = right->constant().value_or(0);
  const bool is_constant = left->constant() && divisor > 0;
  switch (integer.primitive) {
    case Primitive::add:
      return *left + *right;
    case Primitive::sub:
      return *left - *right;
    case Primitive::mul:
      return *left * *right;
    case Primitive::neg:
      return Size() - *left;
    case Primitive::div:
      if (is_constant) return left->constant().value_or(0) / divisor;
      return known_quotient(*left, *right, conditions);
    case Primitive::mod:
      return is_constant ? std::optional<Size>(left->constant().value_or(0) % divisor) : std::nullopt;
    case Primitive::ceil_div:
      return divisor > 0 ? known_ceil_div(*left, divisor, conditions) : std::nullopt;
    case Primitive::min:
    case Primitive::max:
      if ((*right - *left).is_never_negative()) return integer.is(Primitive::min) ? left : right;
      if ((*left - *right).is_never_negative()) return integer.is(Primitive::min) ? right : left;
      return std::nullopt;
    default:
      return std::nullopt;
  }
}

std::optional<Size> Elaborator::known_quotient(const Size& dividend, const Size& divisor,
                                               Conditions conditions) {
  if (conditions == Conditions::required) return quotient("/", dividend, divisor);
  std::optional<Size> result = dividend.divided_by(divisor);
  if (!result || !is_established(Requirement::Kind::whole, *result) ||
      !is_established(Requirement::Kind::not_negative, divisor - 1)) {
    return std::nullopt;
  }
  return result;
}

std::optional<Size> Elaborator::known_ceil_div(const Size& dividend, std::int64_t divisor,
                                               Conditions conditions) {
  Size result = dividend.ceil_div(divisor);
  if (result.constant() || result * divisor == dividend) return result;
  // C computes the size as `raised / divisor`, which rounds the wrong way below 0.
  const Size raised = dividend + (divisor - 1);
  if (is_established(Requirement::Kind::not_negative, raised)) return result;
  if (conditions == Conditions::established) return std::nullopt;
  require(Requirement::Kind::not_negative, raised, "the size " + result.to_string() + " must be 0 or more");
  return result;
}

Size Elaborator::size_argument(const Builtin& builtin, const Expr& integer) {
  const std::string name(builtin.name);
  const std::optional<Size> size = known_size(integer, Conditions::required);
  if (!size) {
    fail(name + " needs a size, but is given " +
             (integer.type == Type(Scalar::integer) ? "an integer that is known only as the program runs"
                                                    : "a value of type " + integer.type.to_string()),
         "a size is made of whole numbers, size variables and lengths");
  }
  require(Requirement::Kind::not_negative, *size,
          name + " needs a size of 0 or more, not " + size->to_string());
  return *size;
}

bool Elaborator::is_established(Requirement::Kind kind, const Size& size) const {
  if (kind == Requirement::Kind::whole ? size.is_whole() : size.is_never_negative()) return true;
  return size.has_variables() &&
         std::ranges::any_of(program_.signature.requirements, [&](const Requirement& known) {
           if (known.kind != kind) return false;
           if (kind == Requirement::Kind::whole) return (size - known.size).is_whole();
           // A whole number is at least 0 as soon as it is above -1, and this form shows that for `ceilDiv`.
           return (size - known.size).is_never_negative() ||
                  (size.is_whole() && (size * 1024 + 1023 - known.size).is_never_negative());
         });
}

void Elaborator::require(Requirement::Kind kind, const Size& size, const std::string& message) {
  if (is_established(kind, size)) return;
  const bool never_holds = kind == Requirement::Kind::not_negative && (Size(-1) - size).is_never_negative();
  if (!size.has_variables() || never_holds) fail(message);
  program_.signature.requirements.push_back({kind, size, message});
}

Size Elaborator::quotient(std::string_view name, const Size& length, const Size& divisor) {
  const std::string message =
      std::string(name) + " needs " + divisor.to_string() + " to divide " + length.to_string();
  require(Requirement::Kind::not_negative, divisor - 1,
          std::string(name) + " needs a positive size, not " + divisor.to_string());
  const std::optional<Size> result = length.divided_by(divisor);
  if (!result)
    fail(message + ", which the types cannot express", "divide by a number or by a product of sizes");
  require(Requirement::Kind::whole, *result, message);
  return *result;
}

void elaborate(const Term& program, const term::SourceMap* places, Program& result) {
  const auto check = [&](Program& typed) {
    on_large_stack([&] { Elaborator(program, places, typed).run_program(program); });
  };
  try {
    check(result);
  } catch (const support::InputError&) {
    // Lengths may agree only if the windows leave nothing over, as in `zip(slide(2, 2, xs), split(2, ys))`.
    if (!result.has_spare_elements) throw;
    const std::exception_ptr first_error = std::current_exception();
    const bool wants_conversions = result.conversions.has_value();
    result = Program();
    if (wants_conversions) result.conversions.emplace();
    result.windows_cover = true;
    try {
      check(result);
    } catch (const support::InputError&) {
      std::rethrow_exception(first_error);
    }
  }
}

}  // namespace detail

bool Requirement::holds(const Size::Values& sizes) const {
  const std::optional<std::int64_t> value = size.evaluate(sizes);
  return value && (kind == Kind::whole || *value >= 0);
}

Signature infer(const Term& program, const term::SourceMap* places) {
  detail::Program typed;
  detail::elaborate(program, places, typed);
  return std::move(typed.signature);
}

}  // namespace hoist::array
