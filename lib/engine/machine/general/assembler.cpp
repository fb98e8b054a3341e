#include "assembler.hpp"

#include <numeric>

namespace hoist::pack::general {

Assembler::Assembler(Program& program, Procedure& procedure, const engine::Positions& positions,
                     bool is_function)
    : program_(program),
      procedure_(procedure),
      positions_(positions),
      is_function_(is_function),
      next_slot_(procedure.arity + 1) {
  procedure.slot_count = next_slot_;
}

std::vector<Slot> Assembler::arguments() const {
  std::vector<Slot> slots(procedure_.arity);
  std::iota(slots.begin(), slots.end(), 1);
  return slots;
}

Slot Assembler::new_slot() {
  procedure_.slot_count = std::max(procedure_.slot_count, next_slot_ + 1);
  return next_slot_++;
}

Label Assembler::new_label() {
  places_.push_back(none);
  return static_cast<Label>(places_.size() - 1);
}

Slot Assembler::compute(Instruction instruction) {
  const Slot result = instruction.result = new_slot();
  emit(std::move(instruction));
  return result;
}

void Assembler::dispatch(Slot value, Dispatch table) {
  for (const auto& [shape, label] : table.cases) program_.shapes.add(shape);
  emit({.operation = Operation::dispatch,
        .in = {value},
        .index = static_cast<std::uint32_t>(procedure_.dispatches.size())});
  procedure_.dispatches.push_back(std::move(table));
}

void Assembler::expect_shape(Slot value, const Shape& shape, Label otherwise) {
  const Label next = new_label();
  dispatch(value, {{{shape, next}}, otherwise});
  place(next);
}

std::uint32_t Assembler::add_service(Service service) {
  program_.services.push_back(std::move(service));
  return static_cast<std::uint32_t>(program_.services.size() - 1);
}

Slot Assembler::serve(Service service, std::vector<Slot> operands, Label otherwise) {
  service.count = static_cast<std::uint32_t>(operands.size());
  return compute({.operation = Operation::serve,
                  .index = add_service(std::move(service)),
                  .otherwise = otherwise,
                  .operands = std::move(operands)});
}

Slot Assembler::child(Slot parent, std::uint32_t index, std::size_t arity) {
  return compute({.operation = arity > cells::inline_children ? Operation::far_child : Operation::child,
                  .in = {parent},
                  .index = index});
}

Slot Assembler::at(std::uint32_t position) {
  if (position == engine::Positions::root) return 1;
  const engine::Position place = positions_[position];
  if (is_function_ && place.parent == engine::Positions::root) return place.index + 1;
  for (const auto& [known, slot] : loaded_) {
    if (known == position) return slot;
  }
  const Slot slot = child(at(place.parent), place.index, arities_.at(place.parent));
  loaded_.emplace_back(position, slot);
  return slot;
}

void Assembler::finish() {
  const auto place_of = [&](Label label) {
    Label place = places_[label];
    while (procedure_.code[place].operation == Operation::jump)
      place = places_[procedure_.code[place].otherwise];
    return place;
  };
  for (Dispatch& table : procedure_.dispatches) {
    for (auto& [shape, label] : table.cases) label = place_of(label);
    table.otherwise = place_of(table.otherwise);
  }
  // Jumps go forwards, so those that `place_of` follows still hold labels.
  for (Instruction& instruction : procedure_.code) {
    if (instruction.otherwise != none) instruction.otherwise = place_of(instruction.otherwise);
  }
}

void resolve(Dispatch& table, const Shapes& shapes) {
  std::map<std::uint32_t, Label> by_shape;
  table.other_integers = table.otherwise;
  // The cases for any arity come last, and so take only what is left.
  for (const auto& [shape, label] : table.cases) {
    for (const std::uint32_t number : shapes.passing(shape)) by_shape.try_emplace(number, label);
    if (shape.head != any_integer.head) continue;
    if (shape.any_arity) {
      table.other_integers = label;
    } else if (const Value literal = cells::small_if_it_fits(static_cast<std::int64_t>(shape.detail))) {
      table.by_literal.emplace_back(literal, label);
    }
  }
  std::ranges::sort(table.by_literal);
  table.by_shape.assign(by_shape.begin(), by_shape.end());
  const std::uint32_t first = table.by_shape.front().first;
  const std::size_t range = table.by_shape.back().first - first + 1;
  if (range > 64 + 8 * by_shape.size()) return;
  table.dense.assign(range, table.otherwise);
  for (const auto& [number, label] : by_shape) table.dense[number - first] = label;
}

}  // namespace hoist::pack::general
