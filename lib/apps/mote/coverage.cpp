#include "coverage.hpp"

#include <algorithm>

#include "operators.hpp"

namespace hoist::mote::detail {
namespace {

bool may_jump_away(const Tree& tree, bool in_loop) {
  if (tree->kind == Kind::return_value) return true;
  if (tree->kind == Kind::break_loop || tree->kind == Kind::continue_loop) return !in_loop;
  const bool is_loop = tree->kind == Kind::for_loop || tree->kind == Kind::while_loop;
  return is_statement(tree) && std::ranges::any_of(tree->children, [&](const Tree& child) {
           return may_jump_away(child, in_loop || is_loop);
         });
}

}  // namespace

bool Coverage::run(const Tree& statement) {
  if (is_complete() || !matters(statement)) return true;
  switch (statement->kind) {
    case Kind::block:
      return std::ranges::all_of(statement->children, [&](const Tree& child) { return run(child); });
    case Kind::branch:
      return run_branch(statement);
    case Kind::for_loop:
      return run_loop(statement);
    case Kind::while_loop:
      return reads_only_written(statement[0]) && suppose(statement[1]).is_safe;
    case Kind::overwrite: {
      if (bearing_(statement[0]) != Bearing::is_the_array) return run(statement[1]);
      int mentions = 0;
      // The first mention is the loop's target; any other may read an old element.
      const auto is_second_mention = [&](const Tree& part) {
        return bearing_(part) != Bearing::none && ++mentions > 1;
      };
      overwritten_ = !any_part(statement[1], is_second_mention) && mentions == 1;
      return overwritten_;
    }
    case Kind::assign:
      if (!is_element(statement[0])) return reads_only_written(statement);
      if (!reads_only_written(statement[1]) || !subscripts_read_only_written(statement[0])) return false;
      if (const std::optional<std::int64_t> position = position_of(statement[0]))
        write(static_cast<std::size_t>(*position));
      return true;
    default:
      return !may_jump_away(statement, false) && reads_only_written(statement);
  }
}

Coverage::Writes Coverage::suppose(const Tree& statement) {
  const std::ptrdiff_t before = std::ssize(history_);
  const bool is_safe = run(statement);
  Writes writes{is_safe, is_complete(), {history_.begin() + before, history_.end()}};
  for (const std::size_t position : writes.elements) written_[position] = false;
  history_.erase(history_.begin() + before, history_.end());
  overwritten_ = false;
  return writes;
}

bool Coverage::run_branch(const Tree& branch) {
  if (!reads_only_written(branch[0])) return false;
  if (const std::optional<std::int64_t> known = value_of(branch[0])) return run(branch[*known != 0 ? 1 : 2]);
  Writes first = suppose(branch[1]);
  if (!first.is_safe) return false;
  if (first.is_complete) return run(branch[2]);
  const Writes second = suppose(branch[2]);
  std::ranges::sort(first.elements);
  for (const std::size_t position : second.is_complete ? first.elements : second.elements) {
    if (std::ranges::binary_search(first.elements, position)) write(position);
  }
  return second.is_safe;
}

bool Coverage::run_loop(const Tree& loop) {
  if (!reads_only_written(loop[0])) return false;
  const std::optional<std::int64_t> begin = value_of(loop[0]);
  const std::optional<std::int64_t> end = value_of(loop[1]);
  const std::optional<std::int64_t> step = value_of(loop[2]);
  if (!begin || !end || !step || *step == 0) return suppose(loop[3]).is_safe;
  bool is_safe = true;
  for (std::optional<std::int64_t> value = begin;
       is_safe && !is_complete() && value && (*step > 0 ? *value < *end : *value > *end);
       value = integer_result("+", *value, *step)) {
    counters_[loop->symbol] = *value;
    is_safe = --iterations_ > 0 && run(loop[3]);
  }
  counters_.erase(loop->symbol);
  return is_safe;
}

bool Coverage::matters(const Tree& tree) {
  const auto [known, is_new] = matters_.emplace(&*tree, false);
  if (is_new)
    known->second = may_jump_away(tree, false) ||
                    any_part(tree, [&](const Tree& part) { return bearing_(part) != Bearing::none; });
  return known->second;
}

bool Coverage::reads_only_written(const Tree& tree) {
  if (!matters(tree)) return true;
  if (is_element(tree)) {
    const std::optional<std::int64_t> position = position_of(tree);
    return position && is_written(static_cast<std::size_t>(*position));
  }
  return bearing_(tree) == Bearing::none &&
         std::ranges::all_of(tree->children, [&](const Tree& child) { return reads_only_written(child); });
}

bool Coverage::subscripts_read_only_written(const Tree& element) {
  return element->kind != Kind::index ||
         (reads_only_written(element[1]) && subscripts_read_only_written(element[0]));
}

bool Coverage::is_element(const Tree& tree) const {
  if (tree->kind != Kind::index || tree->type.is_array()) return false;
  const Tree* base = &tree;
  while ((*base)->kind == Kind::index) base = &(*base)[0];
  return bearing_(*base) == Bearing::is_the_array;
}

std::optional<std::int64_t> Coverage::value_of(const Tree& tree) const {
  // Unsigned arithmetic wraps, and `integer_result` does not.
  if (!tree->type.is_integer() || tree->type.element.starts_with('u')) return std::nullopt;
  if (tree->kind == Kind::integer) return tree->integer;
  if (tree->kind == Kind::variable) {
    const auto counter = counters_.find(tree->symbol);
    return counter == counters_.end() ? std::nullopt : std::optional(counter->second);
  }
  if (tree->kind != Kind::binary) return std::nullopt;
  const std::optional<std::int64_t> left = value_of(tree[0]);
  const std::optional<std::int64_t> right = value_of(tree[1]);
  return left && right ? integer_result(tree->text, *left, *right) : std::nullopt;
}

std::optional<std::int64_t> Coverage::position_of(const Tree& element) const {
  if (array_.is_ring) return std::nullopt;
  if (element->kind != Kind::index) return 0;
  const std::optional<std::int64_t> row = position_of(element[0]);
  const std::optional<std::int64_t> index = value_of(element[1]);
  const std::int64_t length = element[0]->type.shape.front();
  if (!row || !index || *index < 0 || *index >= length) return std::nullopt;
  return *row * length + *index;
}

void Coverage::write(std::size_t position) {
  if (is_written(position)) return;
  if (position >= written_.size()) written_.resize(position + 1);
  written_[position] = true;
  history_.push_back(position);
}

}  // namespace hoist::mote::detail
