// Rules that move work into a loop or out of it by what its subscripts show.

#include <algorithm>
#include <array>
#include <vector>

#include "analysis.hpp"
#include "hoist/match/stack.hpp"
#include "hoist/term/binders.hpp"
#include "loop_scope.hpp"
#include "stages.hpp"

namespace hoist::array::detail {
namespace {

Term with_replaced(const Term& term, const Term& old_part, const Term& new_part) {
  return term::replace(term, [&](const Term& part, std::uint32_t /*binders*/) {
    return part == old_part ? new_part : Term();
  });
}

/// Takes the reductions that depend on a map's counter only through its sum with that of a window.
class SharedWindows {
 public:
  explicit SharedWindows(const Term& loop)
      : counter_(Term::fresh_local(loop[0].symbol())), count_(loop[1][0]) {
    element_ =
        replace_in_loops(term::instantiate(loop[0][0], counter_),
                         [&](const Term& part, const LoopScope& scope) { return shared(part, scope); });
  }

  [[nodiscard]] std::optional<Term> result() const {
    if (rows_.empty()) return std::nullopt;
    Term all = map_loop(counter_, element_, count_);
    for (const auto& [name, value] : rows_) all = term::close_let(name, value, all);
    return all;
  }

 private:
  Term shared(const Term& part, const LoopScope& scope) {
    if (scope.is_conditional || !calls(part, Primitive::reduce)) return {};
    for (const LoopScope::Variable& window : scope.variables) {
      const std::int64_t width = window.fixed_count().value_or(0);
      const Term position = Term::call("add", {counter_, window.local});
      if (!window.counts_reduction || width < 2 || !holds(part, position)) continue;
      if (Term read = stored(part, position, width, scope)) return read;
    }
    return {};
  }

  /// Adds a row with an element for each position, and a further dimension for each inner map that matters.
  Term stored(const Term& sum, const Term& position, std::int64_t width, const LoopScope& scope) {
    const Term column = Term::fresh_local(term::Symbol("column"));
    Term value = with_replaced(sum, position, column);
    std::vector<Term> subscripts;
    for (auto inner = scope.variables.rbegin(); inner != scope.variables.rend(); ++inner) {
      if (!holds(value, inner->local)) continue;
      if (!inner->count || inner->counts_reduction) return {};
      value = map_loop(inner->local, value, inner->count);
      subscripts.insert(subscripts.begin(), inner->local);
    }
    if (holds(value, counter_)) return {};
    const Term name = Term::fresh_local(term::Symbol("line"));
    rows_.push_back({name, map_loop(column, value, Term::call("add", {count_, Term::integer(width - 1)}))});
    Term read = Term::call("get", {position, name});
    for (const Term& subscript : subscripts) read = Term::call("get", {subscript, read});
    return read;
  }

  Term counter_;
  Term count_;
  Term element_;
  std::vector<std::array<Term, 2>> rows_;
};

struct Grid {
  Term rows;
  Term columns;
};

/// How many times `part` goes into `whole`, if their forms show that it does so more than once. Else null.
Term exact_quotient(const Term& whole, const Term& part) {
  if (calls(whole, Primitive::mul)) return whole[0] == part ? whole[1] : whole[1] == part ? whole[0] : Term();
  if (!whole.is(Term::Kind::integer) || !part.is(Term::Kind::integer)) return {};
  const std::int64_t divisor = part.as_integer();
  const bool divides = divisor > 1 && divisor < whole.as_integer() && whole.as_integer() % divisor == 0;
  return divides ? Term::integer(whole.as_integer() / divisor) : Term();
}

/// From the first division of `counter` by a divisor of `count`.
std::optional<Grid> grid_of(const Term& body, const Term& counter, const Term& count) {
  std::optional<Grid> grid;
  term::for_each_subterm(body, [&](const Term& part, std::uint32_t /*binders*/) {
    if (grid || !calls(part, Primitive::div) || part[0] != counter || part[1].loose() != 0) return !grid;
    if (const Term rows = exact_quotient(count, part[1])) grid = Grid{rows, part[1]};
    return false;
  });
  return grid;
}

/// Moves a stage into the one loop that reads it.
class StageMove {
 public:
  explicit StageMove(const Term& let) : name_(Term::fresh_local(let.symbol())), stage_(let[0]) {}

  [[nodiscard]] const Term& name() const { return name_; }

  /// Null unless `user` is that loop, or leads to it and computes it just once.
  [[nodiscard]] Term into(const Term& user) const {
    const auto reads = [&](const Term& part) { return holds(part, name_); };
    const bool may_enter = user.is(Term::Kind::let) || (user.is(Term::Kind::call) && user.name() != "if");
    if (!may_enter || std::ranges::count_if(user.children(), reads) != 1) return {};
    const auto position =
        static_cast<std::size_t>(std::ranges::find_if(user.children(), reads) - user.children().begin());
    if (position == 0 && is_loop(user)) return into_loop(user);
    const Term local = Term::fresh_local(user.symbol());
    const bool is_bound = user.binds(position);
    const Term part = is_bound ? term::instantiate(user[1], local) : user[position];
    const Term fused = pack::with_stack_room([&] { return into(part); });
    if (!fused) return {};
    return is_bound ? term::close_let(local, user[0], fused) : user.with_child(position, fused);
  }

 private:
  [[nodiscard]] Term into_loop(const Term& loop) const {
    const bool reduces = calls(loop, Primitive::reduce);
    const Term& function = reduces ? loop[0][0] : loop[0];
    if (function.parameter_type() || loop[0].parameter_type()) return {};
    const Term total = Term::fresh_local(loop[0].symbol());
    const Term counter = Term::fresh_local(function.symbol());
    const Term element = Term::fresh_local(name_.symbol());
    const Term own = Term::call("get", {counter, name_});
    const bool has_same_range = loop.children().back() == stage_[1];
    const Term step = reduces ? term::instantiate(function[0], std::array{total, counter})
                              : term::instantiate(function[0], counter);
    const Term body = replace_in_loops(step, [&](const Term& part, const LoopScope& scope) {
      return part == own && (has_same_range || !scope.is_conditional) ? element : Term();
    });
    if (holds(body, name_)) return {};
    const Term fused =
        term::close_lambda(counter, term::close_let(element, term::instantiate(stage_[0][0], counter), body));
    return loop.with_child(0, reduces ? term::close_lambda(total, fused) : fused);
  }

  Term name_;
  Term stage_;
};

}  // namespace

std::optional<Term> fuse_by_element(const Term& pipeline) {
  if (!pipeline.is(Term::Kind::let) || !is_plain_map_loop(pipeline[0]) || !is_walkable(pipeline))
    return std::nullopt;
  const StageMove move(pipeline);
  const Term fused = move.into(term::instantiate(pipeline[1], move.name()));
  return fused ? std::optional(fused) : std::nullopt;
}

std::optional<Term> share_windows(const Term& loop) {
  return is_plain_map_loop(loop) && is_walkable(loop) ? SharedWindows(loop).result() : std::nullopt;
}

std::optional<Term> unflatten_loop(const Term& loop) {
  const bool is_map = is_plain_map_loop(loop);
  if (!is_map && !(is_loop(loop) && loop.name() == "reduceSeq")) return std::nullopt;
  const Term& count = loop.children().back()[0];
  const Term& function = is_map ? loop[0] : loop[0][0];
  if (loop[0].parameter_type() || function.parameter_type()) return std::nullopt;
  const Term total = Term::fresh_local(loop[0].symbol());
  const Term counter = Term::fresh_local(function.symbol());
  const Term flat = is_map ? term::instantiate(function[0], counter)
                           : term::instantiate(function[0], std::array{total, counter});
  const std::optional<Grid> grid = grid_of(flat, counter, count);
  if (!grid) return std::nullopt;

  const Term row = Term::fresh_local(function.symbol());
  const Term column = Term::fresh_local(function.symbol());
  const Term& columns = grid->columns;
  const Term& rows = grid->rows;
  Term body = with_replaced(flat, Term::call("div", {counter, columns}), row);
  body = with_replaced(body, Term::call("mod", {counter, columns}), column);
  body = with_replaced(body, counter, Term::call("add", {Term::call("mul", {row, columns}), column}));
  if (is_map) return Term::call("join", {map_loop(row, map_loop(column, body, columns), rows)});
  const auto reduction = [&](const Term& index, const Term& step, const Term& start, const Term& steps) {
    return Term::call("reduceSeq", {term::close_lambda(total, term::close_lambda(index, step)), start,
                                    Term::call("indices", {steps})});
  };
  return reduction(row, reduction(column, body, total, columns), loop[1], rows);
}

}  // namespace hoist::array::detail
