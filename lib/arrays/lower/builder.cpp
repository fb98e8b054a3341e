#include "builder.hpp"

#include <algorithm>
#include <stdexcept>

#include "hoist/loops/emit.hpp"

namespace hoist::lower::detail {
namespace {

using array::Scalar;
using loops::Kind;

constexpr std::int64_t max_local_elements = 4096;
/// For all the local arrays of a function, which may run on the small stack of a thread.
constexpr std::int64_t max_stack_elements = 8 * max_local_elements;
constexpr std::uint64_t max_nodes = 2'000'000;
/// An index is best left in the open, where the passes can reason about it.
constexpr std::uint32_t max_repeated_index_nodes = 200;

void require_within_max_nodes(std::uint64_t nodes) {
  if (nodes > max_nodes)
    throw std::length_error("the generated code has more than " + std::to_string(max_nodes) + " nodes");
}

bool is_in_force(const Block& innermost, const Node& guard) {
  for (const Block* block = &innermost; block != nullptr; block = block->outer) {
    if (std::ranges::count(block->guards, guard) != 0) return true;
  }
  return false;
}

View with_schedules(View view, std::span<const loops::Schedule> schedules) {
  if (schedules.empty() || !view.at) return view;
  View scheduled =
      compound([view = std::move(view), inner = std::vector(schedules.begin() + 1, schedules.end())](
                   const Node& index) { return with_schedules(view.at(index), inner); });
  scheduled.schedule = schedules.front();
  return scheduled;
}

}  // namespace

void Builder::add(Node statement) {
  if (statement.kind() != Kind::for_loop && statement.kind() != Kind::branch) nodes_ += statement.size();
  require_within_max_nodes(nodes_);
  current_->statements.push_back(std::move(statement));
}

void Builder::within(Block& block, const std::function<void()>& build) {
  Block* const before = std::exchange(current_, &block);
  build();
  current_ = before;
}

Node Builder::nested(const std::function<void()>& build, bool is_conditional) {
  Block block{current_, is_conditional};
  within(block, build);
  return loops::block(std::move(block.statements));
}

void Builder::loop(const std::string& hint, const Node& count, loops::Schedule schedule,
                   const std::function<void(const Node&)>& build) {
  const std::string stem = loops::is_free_c_name(hint) ? hint : "i";
  std::string name = stem;
  for (int suffix = 2; names_.contains(name) || open_counters_.contains(name) || !loops::is_free_c_name(name);
       ++suffix) {
    name = stem + std::to_string(suffix);
  }
  loops::Range range{.low = 0};
  if (count.is(Kind::integer)) range.high = std::max<std::int64_t>(count.label().integer, 1) - 1;
  const Node counter = loops::counter(name, range);
  counters_.insert(name);
  open_counters_.insert(name);
  const Node body = nested([&] {
    current_->is_loop = true;
    build(counter);
  });
  open_counters_.erase(name);
  add(loops::for_loop(counter, loops::integer(0), count, loops::integer(1), body, schedule));
}

void Builder::guarded(const View& place, const array::Type& type, const std::function<void()>& build) {
  const Node unknown = loops::counter("?");
  std::vector<Node> guards = some_scalar(place, type, unknown).guards;
  std::erase_if(guards, [&](const Node& guard) {
    require_within_max_nodes(guard.size());  // each `join` doubles an index, and what follows walks all of it
    return is_in_force(*current_, guard) ||
           any_node(guard, [&](const Node& part) { return part == unknown; });
  });
  if (guards.empty()) return build();
  Node condition;
  for (const Node& guard : guards)
    condition = condition ? loops::operation(Operator::and_, {condition, guard}) : guard;
  // The program computes the elements that it then drops, so doing that is harmless.
  add(loops::eager(loops::branch(condition, nested([&] {
                                   current_->guards = guards;
                                   build();
                                 }))));
}

std::string Builder::fresh_name(const std::string& hint) {
  std::string stem = hint;
  if (!loops::is_free_c_name(stem)) stem = loops::is_free_c_name("v_" + hint) ? "v_" + hint : "v";
  std::string name = stem;
  int& suffix = last_suffixes_.try_emplace(stem, 1).first->second;
  while (names_.contains(name) || counters_.contains(name) || !loops::is_free_c_name(name)) {
    name = stem + std::to_string(++suffix);
  }
  names_.insert(name);
  return name;
}

void Builder::declare_size(const std::string& name) {
  sizes_[name] = loops::counter(fresh_name(name), {.low = 0});
}

Node Builder::size(const array::Size& size) const {
  const std::optional<std::int64_t> constant = size.constant();
  return constant ? loops::integer(*constant) : size_term(size.to_term());
}

Node Builder::size_term(const Term& size) const {
  if (size.is(Term::Kind::integer)) return loops::integer(size.as_integer());
  if (size.is_symbol()) return sizes_.find(size.name())->second;
  const Node left = size_term(size[0]);
  const Node right = size_term(size[1]);
  if (size.name() == "ceilDiv")
    return loops::operation(Operator::div, {plus(left, loops::integer(size[1].as_integer() - 1)), right});
  return loops::operation(loops::operator_named(size.name()), {left, right});
}

loops::Type Builder::c_type(Scalar scalar) const {
  const std::string_view name = scalar_name(scalar == Scalar::real ? real_ : scalar);
  return loops::type_of(std::ranges::find(loops::numbers(), name, &loops::NumberTraits::name)->number);
}

Node Builder::convert(const Node& value, const loops::Type& type) {
  if (value.type() == type) return value;
  const Number number = type.number();
  if (value.is(Kind::integer)) return loops::literal(value.label().integer, number);
  if (value.is(Kind::real) && is_real(number)) return loops::real(value.label().real, type);
  return is_real(value.number()) && !is_real(number) ? loops::saturated(number, value)
                                                     : loops::cast(type, value);
}

Node Builder::share(const Node& value, const std::string& hint) {
  const bool is_cheap = value.is(Kind::element) || value.type() == loops::index_type();
  if (value.children().empty() || (is_cheap && value.size() <= max_repeated_index_nodes)) return value;
  loops::Type type = value.type();
  type.is_const = true;
  const std::string name = fresh_name(hint.empty() ? "t" : hint);
  add(loops::declare(name, type, value));
  return loops::variable(name, value.type());
}

bool Builder::is_small(const array::Type& type) {
  return type.count().constant().value_or(INT64_MAX) <= max_local_elements;
}

View Builder::allocate(const std::string& hint, const array::Type& type,
                       std::span<const loops::Schedule> schedules) {
  return with_schedules(allocate_parts(hint, type, 1, false).at(loops::integer(0)), schedules);
}

/// An array of `copies` values. Each scalar of a pair has an array of its own.
View Builder::allocate_parts(const std::string& hint, const array::Type& type, const array::Size& copies,
                             bool in_array) {
  if (type.is_array()) {
    return windows(allocate_parts(hint, type.element(), copies * type.length(), true), size(type.length()));
  }
  if (type.is_pair()) {
    const View firsts = allocate_parts(hint, type.first(), copies, in_array);
    const View seconds = allocate_parts(hint, type.second(), copies, in_array);
    return compound(
        [firsts, seconds](const Node& index) { return pair_of(firsts.at(index), seconds.at(index)); });
  }
  const std::string name = fresh_name(hint);
  const loops::Type element = c_type(type.scalar());
  if (!in_array) {
    add(loops::declare(name, element));
    return compound(
        [scalar = loops::variable(name, element)](const Node& /*index*/) { return View{scalar}; });
  }
  const std::int64_t count = std::max<std::int64_t>(copies.constant().value_or(INT64_MAX), 1);
  const bool is_local = count <= max_local_elements && stack_elements_ + count <= max_stack_elements;
  if (is_local) stack_elements_ += count;
  add(loops::declare(name, element, {}, {is_local ? loops::integer(count) : size(copies)},
                     is_local ? loops::Storage::aligned : loops::Storage::heap));
  const Node memory({Kind::variable, name, element, is_local ? count : 0});
  return compound([memory](const Node& index) { return View{loops::element(memory, index)}; });
}

View Builder::laid_out(const Node& memory, const array::Type& type, const Node& offset) const {
  if (type.is_scalar()) return {loops::element(memory, offset)};
  // The second part of a pair starts where a second element of an array would.
  return compound([this, memory, type, offset, stride = size(type.first().count())](const Node& index) {
    return laid_out(memory, part_type(type, index), plus(offset, times(index, stride)));
  });
}

void Builder::copy(const View& from, const View& to, const array::Type& type) {
  if (type.is_scalar()) {
    return guarded(to, type, [&] { add(loops::assign(to.scalar, convert(from.scalar, to.scalar.type()))); });
  }
  if (type.is_pair()) {
    copy(from.part(0), to.part(0), type.first());
    return copy(from.part(1), to.part(1), type.second());
  }
  const loops::Schedule hint = from.schedule != loops::Schedule::sequential ? from.schedule : to.schedule;
  loop("i", size(type.length()), type.is_vector() ? loops::Schedule::vector : hint, [&](const Node& index) {
    const View place = to.at(index);
    guarded(place, type.element(), [&] { copy(from.at(index), place, type.element()); });
  });
}

}  // namespace hoist::lower::detail
