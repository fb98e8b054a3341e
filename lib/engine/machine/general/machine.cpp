#include "machine.hpp"

#include "hoist/match/functions.hpp"

namespace hoist::pack::general {
namespace {

constexpr std::int64_t calls_between_polls = 1024;
constexpr std::size_t most_store_bytes = std::size_t{512} << 20U;
/// A run that is out of fuel sooner is made again step by step, which may find a better reason.
constexpr std::uint64_t most_fuel_to_spend_again = 2'000'000;

thread_local std::unique_ptr<Store> spare_store;

}  // namespace

// NOLINTNEXTLINE(*-member-init): `adopt` sets as much of the truth values as the program uses
Machine::Machine(const Program& program, Context& context, std::uintptr_t lowest_address)
    : program_(program),
      context_(context),
      store_(spare_store ? std::move(spare_store) : std::make_unique<Store>()),
      constants_(program.constant_count) {
  countdown = calls_between_polls;
  stack_floor = lowest_address;
  spent = 0;
  rule = 0;
  has_binders = false;
  poll = [](Registers& self) { return static_cast<Machine&>(self).heed_limits(); };
  make = [](Registers& self, unsigned shape, Value a, Value b, Value c) {
    auto& machine = static_cast<Machine&>(self);
    return machine.store_->node({shape, machine.program_.shapes[shape].head}, a, b, c);
  };
  serve = [](Registers& self, unsigned service, const Value* operands) {
    auto& machine = static_cast<Machine&>(self);
    return machine.perform(machine.program_.services[service], operands);
  };
  serve_pair = [](Registers& self, unsigned service, Value a, Value b) {
    auto& machine = static_cast<Machine&>(self);
    const std::array operands{a, b};
    return machine.perform(machine.program_.services[service], operands.data());
  };
  equal = [](Registers& self, Value a, Value b) {
    auto& machine = static_cast<Machine&>(self);
    return !is_small(a | b) && (cell_of(a).flags & cell_of(b).flags & cells::holds_label) != 0 &&
           cell_of(a).size == cell_of(b).size && machine.term_of(a) == machine.term_of(b);
  };
  store_->open(program.note_count);
  store_->adopt(truths[0], {cells::false_shape, program.shapes[cells::false_shape].head});
  store_->adopt(truths[1], {cells::true_shape, program.shapes[cells::true_shape].head});
}

Machine::~Machine() {
  store_->close();
  spare_store = std::move(store_);
}

void Machine::end(State state) {
  if (state_ == State::running) state_ = state;
  stack_floor = UINTPTR_MAX;
}

bool Machine::pay() {
  const std::uint64_t due = std::exchange(spent, 0);
  paid_ += due;
  if (due > context_.fuel_left() && paid_ < most_fuel_to_spend_again) end(State::gave_up);
  if (state_ == State::running && !context_.spend(due)) end(State::stopped);
  return state_ == State::running;
}

bool Machine::heed_limits() {
  if (hoist::detail::stack_position() < stack_floor) end(State::needs_more_stack);
  if (store_->bytes() > most_store_bytes) end(State::gave_up);
  countdown = calls_between_polls;
  if (pay() && !context_.poll_now()) end(State::stopped);
  return state_ == State::running;
}

void Machine::collect() {
  for (const Roots* roots = roots_; roots != nullptr; roots = roots->outer_) {
    for (const Value value : roots->values_) store_->mark(value);
  }
  for (const Value value : constants_) store_->mark(value);
  for (const bool holds : {false, true}) store_->mark(cells::truth(*this, holds));
  const auto is_live = [](Value value) {
    return is_small(value) || (cell_of(value).flags & cells::marked) != 0;
  };
  std::erase_if(copied_, [&](const auto& entry) { return !is_live(entry.second.second); });
  std::erase_if(calls_, [&](const auto& entry) {
    return !is_live(entry.first.second) || (entry.second.value != 0 && !is_live(entry.second.value));
  });
  store_->sweep();
}

Value Machine::step(const Choice& choice, std::uint32_t number, Value node) {
  const Value result = program_.module != nullptr ? program_.module->entries[number](*this, node)
                                                  : interpret(program_.procedures[choice.procedure], node);
  if (result != 0) {
    context_.note(program_.rule_names[rule]);
    ++spent;
    ++work_;
  }
  return result;
}

Value Machine::rebuild(Value node, std::span<const Value> children) {
  const Cell& cell = cell_of(node);
  if ((cell.flags & cells::labelled) == 0 || !store_->label(cell).is(term::Kind::apply))
    return store_->node({cell.shape, cell.head}, children);
  // It may turn into a call.
  std::vector<Term> terms;
  for (const Value child : children) terms.push_back(term_of(child));
  return copy_in(store_->label(cell).rebuild(terms));
}

Value Machine::normal_form(std::uint32_t choice, Value node) {
  return find_normal_form(program_.choices[choice], choice, node);
}

Value Machine::find_normal_form(const Choice& choice, std::uint32_t number, Value node) {
  const std::uint32_t note = choice.note;
  const auto known = [&](Value value) {
    return !is_small(value) ? cells::notes_of(value)[note] : choice.rewrites_integers ? 0 : value;
  };
  const auto remember = [&](Value value, Value normal) {
    if (!is_small(value)) cells::notes_of(value)[note] = normal;
  };
  const auto below = [&](Value child) {
    const Value normal = known(child);
    return normal != 0 && normal != in_progress ? normal : find_normal_form(choice, number, child);
  };

  // The node as it was, as it is, and as it was when its children were first normal; an anchor; and children.
  std::array<Value, 4 + cells::inline_children> held{node, node};
  auto& [first, current, redex, anchor, a, b, c] = held;
  const Roots roots(*this, held);
  CycleFinder cycles{anchor};
  Value normal = known(node);
  if (normal == 0) remember(node, in_progress);
  for (; normal == 0; normal = known(current)) {
    if (!may_go_on()) return node;
    if (store_->wants_collection() && !is_in_procedure_) collect();
    const Value before = current;
    if (const std::span<const Value> children = children_of(before); children.empty()) {
    } else if (const Cell& cell = cell_of(before);
               children.size() <= cells::inline_children && (cell.flags & cells::labelled) == 0) {
      a = below(children[0]);
      b = children.size() > 1 ? below(children[1]) : 0;
      c = children.size() > 2 ? below(children[2]) : 0;
      if (a != cell.children[0] || b != cell.children[1] || c != cell.children[2])
        current = store_->node({cell.shape, cell.head}, a, b, c);
    } else {
      std::vector<Value> normals(children.size());
      const Roots more_roots(*this, normals);
      std::ranges::transform(children, normals.begin(), below);
      if (!std::ranges::equal(children, normals)) current = rebuild(before, normals);
    }
    if (current != before && (normal = known(current)) != 0) break;
    if (redex == 0) redex = current;
    const Value next = step(choice, number, current);
    if (next == 0) {
      remember(current, normal = current);
      break;
    }
    current = next;
    if (cycles.closes_cycle(next)) end(State::gave_up);
  }
  if (normal == in_progress) {
    end(State::gave_up);
    return node;
  }
  remember(first, normal);
  if (redex != 0) remember(redex, normal);
  return normal;
}

}  // namespace hoist::pack::general
