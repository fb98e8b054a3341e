#include <algorithm>
#include <utility>

#include "translator.hpp"

namespace hoist::lower::detail {
namespace {

loops::Schedule loop_schedule(const Expr& loop) {
  switch (loop.schedule) {
    case array::detail::Schedule::unrolled:
      return loops::Schedule::unrolled;
    case array::detail::Schedule::vector:
      return loop.is(Primitive::scan) ? loops::Schedule::scan : loops::Schedule::vector;
    case array::detail::Schedule::stream:
      return loops::Schedule::stream;
    case array::detail::Schedule::parallel:
      return loops::Schedule::parallel;
    default:
      return loop.is(Primitive::map) && loop.type.is_vector() ? loops::Schedule::vector
                                                              : loops::Schedule::sequential;
  }
}

/// The unrolled and vector loops with which `expr` fills its array, outermost first.
std::vector<loops::Schedule> schedules_of(const Expr& expr) {
  std::vector<loops::Schedule> schedules;
  for (const Expr* inner = &expr; inner->type.is_array();) {
    if (inner->is(Primitive::map)) {
      const loops::Schedule own = loop_schedule(*inner);
      const bool is_local = own == loops::Schedule::unrolled || own == loops::Schedule::vector;
      schedules.push_back(is_local ? own : loops::Schedule::sequential);
    } else if (!inner->is(Primitive::reduce) && !inner->is(Primitive::let)) {
      break;
    }
    inner = inner->operands[inner->is(Primitive::let) ? 1 : 2];
  }
  return schedules;
}

/// Whether each element of the operand has at most one place in the result, and the result has no others.
bool only_moves(const Expr& expr) {
  if (expr.is(Primitive::map)) {
    if (expr.schedule != array::detail::Schedule::none) return false;
    const Expr* inner = &expr[2];
    while (inner != &expr[1] && only_moves(*inner)) inner = inner->operands[0];
    return inner == &expr[1];
  }
  return expr.is(Primitive::split) || expr.is(Primitive::as_vector) || expr.is(Primitive::join) ||
         expr.is(Primitive::transpose) || expr.is(Primitive::take);
}

/// Whether writing `expr` runs a loop of the program's own, and does not merely copy.
bool is_produced(const Expr& expr) {
  const Expr* inner = &expr;
  while (only_moves(*inner)) inner = inner->operands[0];
  return inner->is_loop() || inner->is(Primitive::let) || inner->is(Primitive::if_) ||
         inner->is(Primitive::to_mem);
}

}  // namespace

void Translator::write(const Expr& expr, const Bindings& bindings, const View& place) {
  builder_.guarded(place, expr.type, [&] {
    if (is_shared(expr)) return builder_.copy(read(expr, bindings), place, expr.type);
    write_here(expr, bindings, place);
  });
}

void Translator::write_here(const Expr& expr, const Bindings& bindings, const View& place) {
  if (only_moves(expr) && is_produced(expr[0])) return write(expr[0], bindings, operand_place(expr, place));
  switch (expr.primitive) {
    case Primitive::map:
      return write_map(expr, bindings, place);
    case Primitive::to_mem:
      return write(expr[0], bindings, place);
    case Primitive::let:
      if (is_shared(expr[0])) read(expr[0], bindings);
      return write(expr[1], bindings, place);
    case Primitive::pair:
    case Primitive::list:
      for (std::size_t index = 0; index < expr.operands.size(); ++index) {
        write(expr[index], bindings, place.at(loops::integer(static_cast<std::int64_t>(index))));
      }
      return;
    case Primitive::if_: {
      const Node condition = read(expr[0], bindings).scalar;
      const Node then = builder_.nested([&] { write(expr[1], bindings, place); }, expr.is_lazy());
      const Node otherwise = builder_.nested([&] { write(expr[2], bindings, place); }, expr.is_lazy());
      return builder_.add(with_laziness(expr, loops::branch(condition, then, otherwise)));
    }
    case Primitive::reduce:
      if (can_accumulate_in(place, expr.type)) return accumulate(expr, bindings, place);
      break;
    case Primitive::scan:
      return accumulate(expr, bindings, new_accumulator(expr), place);
    case Primitive::scatter:
      if (can_accumulate_in(place, expr.type)) return scatter(expr, bindings, place);
      break;
    default:
      break;
  }
  builder_.copy(read(expr, bindings), place, expr.type);
}

View Translator::operand_place(const Expr& layout, const View& place) const {
  switch (layout.primitive) {
    case Primitive::join:
      return windows(place, length(layout[0].type.element()));
    case Primitive::transpose:
      return transposed(place);
    case Primitive::take:
      return layout.type == layout[0].type ? place : truncated(place, length(layout.type));
    case Primitive::map:
      return compound([this, &layout, place](const Node& index) {
        View element = place.at(index);
        for (const Expr* inner = &layout[2]; inner != &layout[1]; inner = inner->operands[0]) {
          element = operand_place(*inner, element);
        }
        return element;
      });
    default:
      return joined(place, length(layout.type.element()));
  }
}

void Translator::write_map(const Expr& map, const Bindings& bindings, const View& place) {
  const loops::Schedule own = loop_schedule(map);
  for_each_element(map, bindings, own == loops::Schedule::sequential ? place.schedule : own,
                   [&](const Node& index, const View& element) {
                     write(map[2], bind(bindings, map[1], element, map.name), place.at(index));
                   });
}

/// A small accumulator is better off in a local array, which the C compiler can keep in registers.
bool Translator::can_accumulate_in(const View& place, const array::Type& type) const {
  if (!type.is_array() || !type.innermost().is_scalar()) return false;
  const View sample = some_scalar(place, type, loops::integer(0));
  if (!sample.guards.empty() || sample.scalar.type() != builder_.c_type(type.innermost().scalar()))
    return false;
  const bool is_local = sample.scalar[0].label().integer != 0;
  return is_local || !Builder::is_small(type);
}

View Translator::new_accumulator(const Expr& fold) {
  const std::string& hint = fold.accumulator_name;
  return builder_.allocate(hint.empty() ? "total" : hint, fold[4].type, schedules_of(fold[2]));
}

void Translator::accumulate(const Expr& fold, const Bindings& bindings, const View& total,
                            const View& steps) {
  write(fold[3], bindings, total);
  for_each_element(fold, bindings, loop_schedule(fold), [&](const Node& index, const View& element) {
    take_step(fold, fold[2], bind(bind(bindings, fold[4], total), fold[1], element, fold.name), total);
    if (steps.at) builder_.copy(total, steps.at(index), fold[4].type);
  });
}

void Translator::take_step(const Expr& fold, const Expr& value, const Bindings& bindings, const View& total) {
  if (placement_.in_place.contains(&fold)) return write(value, bindings, total);
  const View next = builder_.allocate("next", fold[4].type, schedules_of(value));
  write(value, bindings, next);
  builder_.copy(next, total, fold[4].type);
}

void Translator::scatter(const Expr& scatter, const Bindings& bindings, const View& totals) {
  write(scatter[3], bindings, totals);
  for_each_element(scatter, bindings, loops::Schedule::sequential,
                   [&](const Node& /*index*/, const View& element) {
                     const Bindings inner = bind(bindings, scatter[1], element, scatter.name);
                     const Node key = builder_.share(read(scatter[2][0], inner).scalar, "key");
                     const Node position = Builder::convert(key, loops::index_type());
                     const Node is_inside = loops::operation(
                         Operator::and_, {loops::operation(Operator::ge, {position, loops::integer(0)}),
                                          loops::operation(Operator::lt, {position, length(scatter.type)})});
                     const View total = totals.at(position);
                     const auto combine = [&] {
                       take_step(scatter, scatter[2][1], bind(inner, scatter[4], total), total);
                     };
                     builder_.add(loops::branch(is_inside, builder_.nested(combine, true)));
                   });
}

void Translator::for_each_element(const Expr& loop, const Bindings& bindings, loops::Schedule schedule,
                                  const ElementBody& body) {
  const Expr& array = loop[0];
  const bool is_in_order = schedule != loops::Schedule::parallel && schedule != loops::Schedule::vector &&
                           schedule != loops::Schedule::scan;
  if (is_in_order && (array.is(Primitive::rotate_values) || array.is(Primitive::circular_buffer))) {
    return for_each_window(array, bindings, schedule, body);
  }
  const bool is_range = array.is(Primitive::indices);
  const Node count =
      is_range ? Builder::convert(read(array[0], bindings).scalar, loops::index_type()) : length(array.type);
  const View elements = read(array, bindings);
  builder_.loop(is_range ? loop.name : "i", count, schedule,
                [&](const Node& index) { body(index, elements.at(index)); });
}

/// Computes each element of the windows' array once, just before the first window that holds it.
void Translator::for_each_window(const Expr& windows, const Bindings& bindings, loops::Schedule schedule,
                                 const ElementBody& body) {
  const Expr& source = windows[0];
  const bool is_fused = source.is(Primitive::map) && !is_shared(source);
  const View input = read(is_fused ? source[0] : source, bindings);
  const auto produce = [&](const Node& index, const View& place) {
    if (!is_fused) return builder_.copy(input.at(index), place, source.type.element());
    write(source[2], bind(bindings, source[1], input.at(index), source.name), place);
  };

  std::vector<loops::Schedule> schedules = schedules_of(source);
  if (!schedules.empty()) schedules.front() = loops::Schedule::sequential;
  const View buffer = builder_.allocate("window", windows.type.element(), schedules);
  const Node width = length(windows.type.element());
  const Node last = loops::integer(width.label().integer - 1);
  const Node one = loops::integer(1);
  const bool rotates = windows.is(Primitive::rotate_values);
  const auto circular = [=](const Node& start) {
    return compound([=](const Node& offset) {
      return buffer.at(loops::operation(Operator::mod, {plus(start, offset), width}));
    });
  };

  builder_.loop("i", last, rotates ? loops::Schedule::unrolled : loops::Schedule::sequential,
                [&](const Node& index) { produce(index, buffer.at(rotates ? plus(index, one) : index)); });
  builder_.loop("i", length(windows.type), schedule, [&](const Node& index) {
    if (rotates) {
      builder_.loop("i", last, loops::Schedule::unrolled, [&](const Node& slot) {
        builder_.copy(buffer.at(plus(slot, one)), buffer.at(slot), source.type.element());
      });
    }
    const View window = rotates ? buffer : circular(index);
    produce(plus(index, last), window.at(last));
    body(index, window);
  });
}

}  // namespace hoist::lower::detail
