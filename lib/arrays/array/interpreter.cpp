#include "hoist/array/interpreter.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "hoist/array/detail/expr.hpp"
#include "hoist/array/detail/large_stack.hpp"
#include "hoist/term/printer.hpp"
#include "value.hpp"

namespace hoist::array {
namespace detail {
namespace {

/// The most scalars in one value. Each takes some tens of bytes.
constexpr std::int64_t max_elements = std::int64_t{1} << 25;

class Interpreter final : public Runner<Value> {
 public:
  Interpreter(const Term& program, const EvaluateOptions& options, Conversions conversions)
      : Runner(program, options.places, options.max_steps), conversions_(std::move(conversions)) {}

  Term result(const Term& program) {
    const Trail::Step step(trail(), program);  // as the type checker's trail starts
    const Value value = run(program, empty_scope());
    if (value.function) {
      fail("the program is " + describe(value) + ", and so has no value",
           "apply it to its arguments, or give it data files with 'hoist run'");
    }
    return to_term(value);
  }

 private:
  using Values = std::vector<Value>;

  Value number(const Term& literal) override {
    if (literal.is(Term::Kind::big_integer))
      return {.scalar = Scalar::u64, .integer = static_cast<std::int64_t>(literal.limbs()[0])};
    return literal.is(Term::Kind::integer) ? integer_value(literal.as_integer())
                                           : real_value(literal.as_real(), Scalar::real);
  }

  Value list(Values elements) override {
    const Type* type = conversion("list");
    for (Value& element : elements) element = conformed(element, type);
    return compound(Value::Form::array, std::move(elements));
  }

  Value conditional(const Term& term, const ScopePointer& scope) override {
    return conformed(run(term[truth(run(term[0], scope)) ? 1 : 2], scope), conversion("if"));
  }

  [[nodiscard]] bool is_array(const Value& value) const override { return value.form == Value::Form::array; }

  [[nodiscard]] std::string describe_data(const Value& value) const override {
    if (is_array(value)) return "an array of " + std::to_string(length(value));
    return value.is_scalar() ? term::print(to_term(value)) : "a pair";
  }

  [[noreturn]] void out_of_steps() override { throw OutOfSteps("the program did not end within its steps"); }

  void bind_declared(const Term& lambda, Scope<Value>& scope) override {
    scope.value = converted(scope.value, lambda.parameter_type(), scope);
  }

  Value converted(const Value& value, const Term& type, Scope<Value>& scope) {
    if (type.name() == "array" && is_array(value)) {
      if (type[0].is_symbol() && find_size(&scope, type[0].symbol()) == nullptr) {
        scope.sizes.emplace_back(type[0].symbol(), integer_value(length(value)));
      }
      return tabulate(length(value), [&](std::int64_t i) { return converted(at(value, i), type[1], scope); });
    }
    if (type.name() == "tuple" && value.form == Value::Form::pair) {
      return pair(converted(part(value, 0), type[0], scope), converted(part(value, 1), type[1], scope));
    }
    const std::optional<Scalar> scalar = scalar_named(type.name());
    if (!scalar || !value.is_scalar())
      fail("expected " + term::print_type(type) + ", but got " + describe(value));
    return *scalar >= Scalar::i8 ? cast(value, *scalar) : value;
  }

  /// The type to which this primitive of the innermost term converts numbers, if it does.
  [[nodiscard]] const Type* conversion(std::string_view primitive) {
    if (conversions_.by_term.empty()) return nullptr;
    const auto somewhere = conversions_.by_term.find(trail().term_key(primitive));
    if (somewhere == conversions_.by_term.end()) return nullptr;
    // The type checker has not come this way if it knew a shared term from a branch that was not taken here.
    const auto here = conversions_.by_trail.find(trail().trail_key(primitive));
    if (here == conversions_.by_trail.end()) return &somewhere->second;
    const std::optional<Type>& type = here->second;
    return type ? &*type : nullptr;
  }

  /// `value`, with the scalar types of `type`, if there is one. A scalar may stand for an array of itself.
  Value conformed(const Value& value, const Type* type) {
    if (type == nullptr || value.function) return value;
    if (value.is_scalar())
      return value.scalar == Scalar::boolean ? value : cast(value, type->innermost().scalar());
    if (!is_array(value))
      return pair(conformed(part(value, 0), &type->first()), conformed(part(value, 1), &type->second()));
    return tabulate(length(value), [&](std::int64_t i) { return conformed(at(value, i), &type->element()); });
  }

  /// `integer` of a pair or an array is the number of scalars in it.
  Value compound(Value::Form form, Values parts) {
    std::int64_t scalars = 0;
    for (const Value& one : parts) scalars += weight(one);
    require_room(scalars);
    return {.form = form, .integer = scalars, .parts = std::make_shared<const Values>(std::move(parts))};
  }

  [[nodiscard]] std::int64_t weight(const Value& value) const {
    if (value.function) fail("an array or a pair cannot hold " + describe(value));
    return value.parts ? std::max<std::int64_t>(value.integer, 1) : 1;
  }

  void require_room(std::int64_t scalars) const {
    if (scalars <= max_elements) return;
    fail("this value has more than " + std::to_string(max_elements) + " elements, the interpreter's limit",
         "compile the program with 'hoist run'");
  }

  Value pair(Value first, Value second) {
    return compound(Value::Form::pair, {std::move(first), std::move(second)});
  }

  template <class Element>
  Value tabulate(std::int64_t count, const Element& element) {
    require(count >= 0, "this array would have a negative length");
    spend(static_cast<std::uint64_t>(count));
    require_room(count);
    Values elements;
    elements.reserve(static_cast<std::size_t>(count));
    for (std::int64_t i = 0; i < count; ++i) {
      elements.push_back(element(i));
      if (i == 0) require_room(count * weight(elements[0]));
    }
    Value array = compound(Value::Form::array, std::move(elements));
    if (count == 0) array.model = model_of([&] { return element(0); });
    return array;
  }

  /// Runs `make` for its result's shape alone: subscripts are clamped, and folds take one step.
  template <class Make>
  std::shared_ptr<const Value> model_of(const Make& make) {
    const bool was_modelling = std::exchange(is_modelling_, true);
    std::shared_ptr<const Value> model;
    try {
      model = std::make_shared<const Value>(make());
    } catch (const support::InputError&) {
      // What goes wrong in an element that does not exist is no error.
    }
    is_modelling_ = was_modelling;
    return model;
  }

  void require(bool holds, const char* message) const {
    if (!holds) fail(message);
  }

  [[nodiscard]] std::int64_t length(const Value& value) const {
    if (!is_array(value)) fail("expected an array, but got " + describe(value));
    return static_cast<std::int64_t>(value.parts->size());
  }

  [[nodiscard]] const Value& at(const Value& array, std::int64_t index) const {
    if (index < 0 || index >= length(array)) {
      if (is_modelling_ && length(array) > 0) return array.parts->front();
      if (is_modelling_) return array.model ? *array.model : element_of_empty_list_;
      fail("index " + std::to_string(index) + " is outside " + describe(array));
    }
    return (*array.parts)[static_cast<std::size_t>(index)];
  }

  [[nodiscard]] const Value& part(const Value& value, std::size_t index) const {
    if (value.form != Value::Form::pair) fail("expected a pair, but got " + describe(value));
    return (*value.parts)[index];
  }

  [[nodiscard]] std::int64_t whole(const Value& value) const {
    if (!value.is_integer()) fail("expected an integer, but got " + describe(value));
    return value.integer;
  }

  [[nodiscard]] std::int64_t size(const Value& value) const {
    require(whole(value) >= 0, "a size cannot be negative");
    require_room(value.integer);
    return value.integer;
  }

  [[nodiscard]] bool truth(const Value& value) const {
    if (!value.is_scalar() || value.scalar != Scalar::boolean) {
      fail("expected true or false, but got " + describe(value));
    }
    return value.integer != 0;
  }

  /// The length of every row.
  [[nodiscard]] std::int64_t width(const Value& rows) const {
    const Value* sample = length(rows) > 0 ? &at(rows, 0) : rows.model.get();
    const std::int64_t first = sample == nullptr ? 0 : length(*sample);
    for (const Value& row : *rows.parts) require(length(row) == first, "the rows differ in length");
    return first;
  }

  Value operate(const Builtin& operation, const Value& left, const Value& right) {
    if (is_array(left) || is_array(right)) {
      const std::int64_t count = length(is_array(left) ? left : right);
      require(!is_array(left) || !is_array(right) || length(right) == count, "the operands differ in length");
      return tabulate(count, [&](std::int64_t i) {
        return operate(operation, is_array(left) ? at(left, i) : left,
                       is_array(right) ? at(right, i) : right);
      });
    }
    require(left.is_scalar() && right.is_scalar(), "there is no arithmetic on pairs");
    try {
      const Value first =
          left.is_integer() && right.is_integer() ? conformed(left, conversion(operation.name)) : left;
      if (operation.primitive == Primitive::cast)
        return cast(first, scalar_named(operation.name).value_or(first.scalar));
      return compute(*operation.operation, first, operation.parameters.size() == 1 ? first : right);
    } catch (const std::domain_error& error) {
      if (is_modelling_) return left;
      fail(error.what());
    }
  }

  Value slide(std::int64_t window, std::int64_t step, const Value& xs) {
    require(window > 0 && step > 0, "a window and a step must be positive");
    require(length(xs) >= window || (length(xs) == 0 && window == step),
            "the window is longer than the array");
    return tabulate((length(xs) - window) / step + 1, [&](std::int64_t i) {
      return tabulate(window, [&](std::int64_t j) { return at(xs, i * step + j); });
    });
  }

  /// `xs` from index `first` on, with its first and last elements repeated beyond its ends.
  Value clamped(const Value& xs, std::int64_t first, std::int64_t count) {
    return tabulate(count, [&](std::int64_t i) {
      return at(xs, std::max<std::int64_t>(std::min(first + i, length(xs) - 1), 0));
    });
  }

  /// A scalar stands for a whole row of itself.
  Value filled_like(const Value& model, const Value& fill) {
    if (!is_array(model) || is_array(fill)) return fill;
    return tabulate(length(model), [&](std::int64_t i) { return filled_like(at(model, i), fill); });
  }

  Value pad_const(std::int64_t left, std::int64_t right, const Value& fill, const Value& xs) {
    const Value border = filled_like(length(xs) > 0 ? at(xs, 0) : xs.model ? *xs.model : fill, fill);
    const Type* type = conversion("padConst");
    return tabulate(left + length(xs) + right, [&](std::int64_t i) {
      return conformed(i >= left && i - left < length(xs) ? at(xs, i - left) : border, type);
    });
  }

  /// A `reduce`, an `ifold` or a `scan`.
  Value fold(const Builtin& builtin, const Value& function, const Value& initial, const Value& over) {
    const Type* type = conversion(builtin.name);
    Value total = conformed(initial, type);
    const auto step = [&](const Value& element) -> const Value& {
      return total = conformed(apply(function, std::array{total, element}), type);
    };
    if (builtin.primitive == Primitive::scan)
      return tabulate(length(over), [&](std::int64_t i) { return step(at(over, i)); });
    if (builtin.primitive == Primitive::reduce) {
      for (const Value& element : *over.parts) step(element);
      return total;
    }
    for (std::int64_t i = 0; i < whole(over) && (i == 0 || !is_modelling_); ++i) {
      spend(1);
      step(integer_value(i));
    }
    return total;
  }

  Value scatter(const Value& key, const Value& function, const Value& into, const Value& updates) {
    const Type* type = conversion("scatterBy");
    Values totals = *into.parts;
    for (Value& total : totals) total = conformed(total, type);
    for (const Value& update : *updates.parts) {
      const std::int64_t position = whole(apply(key, {&update, 1}));
      if (position < 0 || position >= length(into)) continue;
      Value& total = totals[static_cast<std::size_t>(position)];
      total = conformed(apply(function, std::array{total, update}), type);
    }
    if (totals.empty()) return into;
    return tabulate(length(into), [&](std::int64_t i) { return totals[static_cast<std::size_t>(i)]; });
  }

  Value primitive(const Builtin& builtin, std::span<const Value> x) override {
    if (is_scalar_operation(builtin.primitive) || builtin.primitive == Primitive::cast)
      return operate(builtin, x.front(), x.back());
    switch (builtin.primitive) {
      case Primitive::truth:
        return truth_value(builtin.name == "true");
      case Primitive::mul_add:
        return operate(operation_named("add"), x[2], operate(operation_named("mul"), x[0], x[1]));
      case Primitive::if_:
        return conformed(x[truth(x[0]) ? 1 : 2], conversion("if"));
      case Primitive::pair:
        return pair(x[0], x[1]);
      case Primitive::fst:
        return part(x[0], 0);
      case Primitive::snd:
        return part(x[0], 1);
      case Primitive::map:
        return tabulate(length(x[1]), [&](std::int64_t i) { return apply(x[0], {&at(x[1], i), 1}); });
      case Primitive::reduce:
      case Primitive::ifold:
      case Primitive::scan:
        return fold(builtin, x[0], x[1], x[2]);
      case Primitive::scatter:
        return scatter(x[0], x[1], x[2], x[3]);
      case Primitive::get:
        return at(x[1], whole(x[0]));
      case Primitive::length:
        return integer_value(length(x[0]));
      case Primitive::indices:
        return tabulate(size(x[0]), integer_value);
      case Primitive::to_mem:
      case Primitive::broadcast:
        return x[0];
      default:
        return rearrange(builtin.primitive, x);
    }
  }

  Value rearrange(Primitive primitive, std::span<const Value> x) {
    const Value& xs = x.back();
    const std::int64_t count = length(xs);
    switch (primitive) {
      case Primitive::zip:
        require(length(x[0]) == count, "the arrays differ in length");
        return tabulate(count, [&](std::int64_t i) { return pair(at(x[0], i), at(xs, i)); });
      case Primitive::split:
      case Primitive::as_vector:
        require(size(x[0]) == 0 || count % size(x[0]) == 0, "the windows do not cover the array exactly");
        return slide(size(x[0]), size(x[0]), xs);
      case Primitive::slide:
        return slide(size(x[0]), size(x[1]), xs);
      case Primitive::circular_buffer:
      case Primitive::rotate_values:
        return slide(size(x[0]), 1, xs);
      case Primitive::join: {
        const std::int64_t row = width(xs);
        const std::int64_t divisor = std::max<std::int64_t>(row, 1);
        return tabulate(count * row, [&](std::int64_t i) { return at(at(xs, i / divisor), i % divisor); });
      }
      case Primitive::transpose:
        return tabulate(width(xs), [&](std::int64_t i) {
          return tabulate(count, [&](std::int64_t j) { return at(at(xs, j), i); });
        });
      case Primitive::pad:
        return clamped(xs, -size(x[0]), size(x[0]) + count + size(x[1]));
      case Primitive::pad_const:
        return pad_const(size(x[0]), size(x[1]), x[2], xs);
      case Primitive::extend:
        require(size(x[0]) >= count, "the array is already longer than that");
        return clamped(xs, 0, size(x[0]));
      default:
        require(size(x[0]) <= count, "the array is shorter than that");
        return primitive == Primitive::take ? clamped(xs, 0, size(x[0]))
                                            : clamped(xs, size(x[0]), count - size(x[0]));
    }
  }

  Conversions conversions_;
  /// The type of `[]` is `[0]int`.
  Value element_of_empty_list_ = integer_value(0);
};

}  // namespace
}  // namespace detail

Term evaluate(const Term& program, const EvaluateOptions& options) {
  detail::Program typed;
  typed.conversions.emplace();
  if (options.check_types) detail::elaborate(program, options.places, typed);
  Term value;
  detail::on_large_stack(
      [&] { value = detail::Interpreter(program, options, std::move(*typed.conversions)).result(program); });
  return value;
}

}  // namespace hoist::array
