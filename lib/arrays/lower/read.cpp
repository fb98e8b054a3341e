#include <algorithm>
#include <utility>

#include "translator.hpp"

namespace hoist::lower::detail {
namespace {

/// A longer expression gets a name, which keeps lines readable and nesting shallow.
constexpr std::uint32_t max_expression_nodes = 300;

/// The scalars of a list of lists of numbers, in order. False if it holds anything else.
bool collect_constants(const Expr& expr, std::vector<const Expr*>& constants) {
  if (expr.is(Primitive::constant)) constants.push_back(&expr);
  return expr.is(Primitive::constant) ||
         (expr.is(Primitive::list) && std::ranges::all_of(expr.operands, [&](const Expr* element) {
            return collect_constants(*element, constants);
          }));
}

Node literal(const Expr& constant, const loops::Type& type) {
  if (is_floating(constant.type.scalar())) return loops::real(constant.real, type);
  if (constant.type == array::Scalar::u64)
    return Builder::convert(loops::literal(constant.integer, Number::u64), type);
  return constant.type.scalar() == array::Scalar::boolean
             ? loops::integer(constant.integer, type)
             : Builder::convert(loops::integer(constant.integer), type);
}

}  // namespace

Translator::Translator(Builder& builder, const Placement& placement, std::vector<View> parameters)
    : builder_(builder), parameters_(std::move(parameters)), placement_(placement) {}

Bindings Translator::bind(const Bindings& outer, const Expr& variable, View value, const std::string& hint) {
  if (!value.at && placement_.used_variables.contains(&variable))
    value.scalar = builder_.share(value.scalar, hint);
  return std::make_shared<const Binding>(
      Binding{outer, variable.free, std::move(value), &builder_.current(), ++serials_});
}

View Translator::read(const Expr& expr, const Bindings& bindings) {
  Bindings latest = bindings;
  while (latest && (latest->level_bit & expr.free) == 0) latest = latest->outer;
  if (expr.is(Primitive::variable)) return latest->value;

  const std::pair<const void*, std::uint64_t> key{&expr, latest ? latest->serial : 0};
  const bool is_hoisted = placement_.hoisted.contains(&expr);
  Block* home = &builder_.current();
  bool is_placed = false;
  for (Block* block = &builder_.current(); block != nullptr; block = block->outer) {
    if (const auto found = block->computed.find(key); found != block->computed.end()) return found->second;
    is_placed = is_placed || block->outer == nullptr || (latest && block == latest->block) ||
                (block->is_conditional && !expr.is_speculable) || (block->is_loop && !is_hoisted);
    // Leaving a guard pays only on the way out of a loop.
    if (!is_placed && block->guards.empty()) home = block->outer;
  }

  View view;
  builder_.within(*home, [&] {
    view = read_here(expr, latest);
    if (!view.at && (is_shared(expr) || (is_hoisted && is_scalar_operation(expr.primitive)) ||
                     view.scalar.size() > max_expression_nodes)) {
      view.scalar = builder_.share(view.scalar, "t");
    }
  });
  if (is_shared(expr) || is_hoisted) home->computed.emplace(key, view);
  return view;
}

View Translator::read_here(const Expr& expr, const Bindings& bindings) {
  if (is_scalar_operation(expr.primitive)) {
    const loops::Type type = builder_.c_type(working_type(expr));
    std::vector<Node> operands;
    for (const Expr* operand : expr.operands)
      operands.push_back(Builder::convert(read(*operand, bindings).scalar, type));
    return {
        Builder::convert(scalar_expression(expr, std::move(operands)), builder_.c_type(expr.type.scalar()))};
  }
  switch (expr.primitive) {
    case Primitive::constant:
      return {literal(expr, builder_.c_type(expr.type.scalar()))};
    case Primitive::size:
      return {builder_.size(expr.sizes[0])};
    case Primitive::parameter:
      return parameters_[static_cast<std::size_t>(expr.integer)];
    case Primitive::mul_add: {
      const auto operand = [&](std::size_t index) {
        return Builder::convert(read(expr[index], bindings).scalar, builder_.c_type(expr.type.scalar()));
      };
      const Node left = operand(0);
      const Node right = operand(1);
      return {loops::multiply_add(left, right, operand(2))};
    }
    case Primitive::list:
      return read_list(expr, bindings);
    case Primitive::convert:
      return widened(read(expr[0], bindings), expr.type);
    case Primitive::let:
      if (is_shared(expr[0])) read(expr[0], bindings);
      return read(expr[1], bindings);
    case Primitive::if_:
      return read_conditional(expr, bindings);
    case Primitive::pair: {
      const View first = read(expr[0], bindings);
      return pair_of(first, read(expr[1], bindings));
    }
    case Primitive::fst:
    case Primitive::snd:
      return read(expr[0], bindings).part(expr.is(Primitive::fst) ? 0 : 1);
    case Primitive::get: {
      const Node index = Builder::convert(read(expr[0], bindings).scalar, loops::index_type());
      return read(expr[1], bindings).at(index);
    }
    case Primitive::indices:
      return compound([](const Node& index) { return View{index}; });
    case Primitive::reduce: {
      View total = new_accumulator(expr);
      accumulate(expr, bindings, total);
      return total;
    }
    case Primitive::scan:
      return stored(expr, bindings, "scanned");
    case Primitive::scatter: {
      View totals = builder_.allocate("totals", expr.type);
      scatter(expr, bindings, totals);
      return totals;
    }
    case Primitive::to_mem:
      return stored(expr, bindings, "stored");
    case Primitive::map:
      if (expr.schedule != array::detail::Schedule::none) return stored(expr, bindings, "mapped");
      return compound([this, &expr, bindings, array = read(expr[0], bindings)](const Node& index) {
        return read(expr[2], bind(bindings, expr[1], array.at(index), expr.name));
      });
    default:
      return read_rearranged(expr, bindings);
  }
}

View Translator::read_rearranged(const Expr& expr, const Bindings& bindings) {
  const Expr& operand = *expr.operands.back();
  View array = read(operand, bindings);
  const auto size = [&](std::size_t position) { return builder_.size(expr.sizes[position]); };
  switch (expr.primitive) {
    case Primitive::zip:
      return compound([firsts = read(expr[0], bindings), array](const Node& index) {
        return compound(
            [=](const Node& part) { return (part.label().integer == 0 ? firsts : array).at(index); });
      });
    case Primitive::split:
    case Primitive::as_vector:
      return windows(array, size(0));
    case Primitive::slide:
      return windows(array, size(1));
    case Primitive::circular_buffer:
    case Primitive::rotate_values:
      return windows(array, loops::integer(1));
    case Primitive::join:
      return joined(array, length(operand.type.element()));
    case Primitive::transpose:
      return transposed(array);
    case Primitive::pad:
      return padded(array, size(0), length(operand.type));
    case Primitive::extend:
      return expr.type == operand.type ? array : padded(array, loops::integer(0), length(operand.type));
    case Primitive::pad_const:
      return compound([this, &expr, left = size(0), count = length(operand.type),
                       fill = read(expr[0], bindings),
                       edges = padded(array, size(0), length(operand.type))](const Node& index) {
        const Node inside =
            loops::operation(Operator::and_, {loops::operation(Operator::ge, {index, left}),
                                              loops::operation(Operator::lt, {minus(index, left), count})});
        return filled(edges.at(index), expr.type.element(), inside, fill);
      });
    case Primitive::drop:
      return shifted(array, size(0));
    default:
      return array;
  }
}

/// `view` where `inside` holds, and `fill` elsewhere.
View Translator::filled(const View& view, const array::Type& type, const Node& inside, const View& fill) {
  if (type.is_scalar()) {
    const loops::Type scalar = builder_.c_type(type.scalar());
    return {loops::eager(
        loops::select(inside, Builder::convert(view.scalar, scalar), Builder::convert(fill.scalar, scalar)))};
  }
  return compound([=, this](const Node& index) {
    return filled(view.at(index), part_type(type, index), inside, fill.at ? fill.at(index) : fill);
  });
}

View Translator::widened(const View& view, const array::Type& type) {
  if (type.is_scalar() && view.scalar.is(loops::Kind::real)) {
    // Until now the literal has kept all its digits, whatever its type in C.
    const double real = view.scalar.label().real;
    const Node exact = loops::real(type == array::Scalar::f32 ? static_cast<float>(real) : real,
                                   loops::type_of(Number::f64));
    return {Builder::convert(exact, builder_.c_type(type.scalar()))};
  }
  if (type.is_scalar()) return {Builder::convert(view.scalar, builder_.c_type(type.scalar()))};
  return compound([=, this](const Node& index) {
    return widened(view.at ? view.at(index) : view, part_type(type, index));
  });
}

View Translator::read_list(const Expr& list, const Bindings& bindings) {
  std::vector<const Expr*> constants;
  if (!collect_constants(list, constants) || constants.empty()) return stored(list, bindings, "list");
  loops::Type type = builder_.c_type(list.type.innermost().scalar());
  std::vector<Node> numbers;
  numbers.reserve(constants.size());
  for (const Expr* constant : constants) numbers.push_back(literal(*constant, type));
  type.is_const = true;
  const std::string name = builder_.fresh_name("table");
  builder_.within(builder_.root(), [&] {
    builder_.add(loops::declare(name, type, loops::list(numbers), {loops::integer(std::ssize(numbers))},
                                loops::Storage::internal));
  });
  return builder_.laid_out(loops::variable(name, type), list.type, loops::integer(0));
}

View Translator::read_conditional(const Expr& conditional, const Bindings& bindings) {
  if (!conditional.type.is_scalar()) return stored(conditional, bindings, "chosen");
  const Node condition = read(conditional[0], bindings).scalar;
  const loops::Type type = builder_.c_type(conditional.type.scalar());
  Node then;
  Node otherwise;
  const auto branch_of = [&](const Expr& branch, Node& value) {
    return builder_
        .nested([&] { value = Builder::convert(read(branch, bindings).scalar, type); }, conditional.is_lazy())
        .children();
  };
  std::vector<Node> first = branch_of(conditional[1], then);
  std::vector<Node> second = branch_of(conditional[2], otherwise);
  if (first.empty() && second.empty())
    return {with_laziness(conditional, loops::select(condition, then, otherwise))};
  View result = builder_.allocate("chosen", conditional.type);
  first.push_back(loops::assign(result.scalar, then));
  second.push_back(loops::assign(result.scalar, otherwise));
  builder_.add(with_laziness(conditional, loops::branch(condition, loops::block(std::move(first)),
                                                        loops::block(std::move(second)))));
  return result;
}

View Translator::stored(const Expr& expr, const Bindings& bindings, const std::string& hint) {
  View storage = builder_.allocate(hint, expr.type);
  write_here(expr, bindings, storage);
  return storage;
}

}  // namespace hoist::lower::detail
