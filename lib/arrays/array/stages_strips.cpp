// Computes the stages of a pipeline a strip at a time. The rows that a strip needs of each stage are worked
// out from the last stage to the first.

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "analysis.hpp"
#include "hoist/term/binders.hpp"
#include "loop_scope.hpp"
#include "stages.hpp"

namespace hoist::array::detail {
namespace {

/// Larger numbers in subscripts are not followed, so that no arithmetic here overflows.
constexpr std::int64_t max_offset = 1 << 24;
constexpr std::uint32_t max_subscript_nodes = 200;
/// A stage stays whole if a strip would compute more than this many times its share.
constexpr std::int64_t max_overlap = 8;

std::optional<std::int64_t> small_number(const Term& term) {
  if (!term.is(Term::Kind::integer) || term.as_integer() < -max_offset || term.as_integer() > max_offset)
    return std::nullopt;
  return term.as_integer();
}

Term plus_offset(const Term& term, std::int64_t offset) {
  return offset == 0 ? term : Term::call(offset < 0 ? "sub" : "add", {term, Term::integer(std::abs(offset))});
}

Term last_index(const Term& count) {
  const std::optional<std::int64_t> known = small_number(count);
  return known ? Term::integer(*known - 1) : plus_offset(count, -1);
}

/// In strip `s`, a subscript lies between `step * s + low` and `step * s + high`.
struct Rows {
  std::int64_t step = 0;
  std::int64_t low = 0;
  std::int64_t high = 0;
  /// Whenever it is computed, it also takes two values that are this far apart.
  std::int64_t spread = 0;
  /// If known: one of those values is at most this far past the counter of the reading stage.
  std::optional<std::int64_t> lead = std::nullopt;

  [[nodiscard]] std::int64_t count() const { return high - low + 1; }
  [[nodiscard]] Term first(const Term& strip) const {
    return plus_offset(Term::call("mul", {strip, Term::integer(step)}), low);
  }
};

/// A stage or the result, as `map(fun counter => element, indices(count))`.
struct Reader {
  Term counter;
  Term element;
  Term count;
  Rows rows;

  Reader(const Term& loop, Rows needed)
      : counter(Term::fresh_local(loop[0].symbol())),
        element(term::instantiate(loop[0][0], counter)),
        count(loop[1][0]),
        rows{needed.step, needed.low, needed.high, 0, 0} {}
};

/// Bounds a subscript. A clamp keeps a value inside any range that reaches the clamp's own, so each clamp
/// widens the range only as far as is needed to be sure of that.
class RowBounds {
 public:
  RowBounds(const Reader& reader, const LoopScope& scope) : reader_(reader), scope_(scope) {}

  [[nodiscard]] std::optional<Rows> of(const Term& subscript) const {
    const std::optional<Rows> rows = unchecked(subscript);
    return rows && std::max({rows->step, -rows->low, rows->high}) <= max_offset ? rows : std::nullopt;
  }

 private:
  [[nodiscard]] std::optional<Rows> unchecked(const Term& subscript) const {
    if (subscript == reader_.counter) return reader_.rows;
    if (const auto number = small_number(subscript)) return Rows{0, *number, *number};
    for (const LoopScope::Variable& variable : scope_.variables) {
      const std::int64_t count = variable.fixed_count().value_or(0);
      if (variable.local == subscript && count > 0) return Rows{0, 0, count - 1, count - 1};
    }
    if (subscript.arity() != 2 || !subscript.is(Term::Kind::call)) return std::nullopt;
    if (calls(subscript, Primitive::get)) return through_layout(subscript);
    if (calls(subscript, Primitive::add) || calls(subscript, Primitive::sub)) return sum(subscript);
    const bool is_turned = small_number(subscript[0]).has_value();
    const std::optional<Rows> rows = of(subscript[is_turned ? 1 : 0]);
    const Term& other = subscript[is_turned ? 0 : 1];
    const std::int64_t number = small_number(other).value_or(-1);
    if (!rows) return std::nullopt;
    if (calls(subscript, Primitive::mul) && number > 0)
      return Rows{rows->step * number, rows->low * number, rows->high * number, rows->spread * number};
    if (!is_turned && number > 0 && rows->step == 0 && rows->low == 0) {
      const std::int64_t high = rows->high / number;
      if (calls(subscript, Primitive::div)) return Rows{0, 0, high, rows->spread == rows->high ? high : 0};
      if (calls(subscript, Primitive::mod)) return Rows{0, 0, number - 1};
    }
    if (calls(subscript, Primitive::max) && number == 0) {
      return Rows{rows->step, rows->low, std::max<std::int64_t>(rows->high, 0), 0,
                  rows->lead ? std::optional(std::max<std::int64_t>(*rows->lead, 0)) : std::nullopt};
    }
    const bool is_last = other == last_index(reader_.count) || other == plus_offset(reader_.count, -1);
    if (!calls(subscript, Primitive::min) || !is_last || !rows->lead) return std::nullopt;
    return Rows{rows->step, rows->low - std::max<std::int64_t>(*rows->lead, 0), rows->high, 0, rows->lead};
  }

  [[nodiscard]] std::optional<Rows> sum(const Term& subscript) const {
    const std::optional<Rows> left = of(subscript[0]);
    std::optional<Rows> right = of(subscript[1]);
    if (!left || !right) return std::nullopt;
    if (calls(subscript, Primitive::sub)) {
      if (right->step != 0) return std::nullopt;
      right = Rows{0, -right->high, -right->low, right->spread};
    }
    Rows both{left->step + right->step, left->low + right->low, left->high + right->high};
    const bool is_turned = left->step == 0;
    const Rows& moving = is_turned ? *right : *left;
    const Rows& offset = is_turned ? *left : *right;
    if (offset.step != 0) return both;
    // Two sides that share a counter need not reach their extremes together.
    const bool is_apart = subscript[is_turned ? 1 : 0] == reader_.counter || offset.count() == 1;
    if (is_apart) both.spread = moving.spread + offset.spread;
    if (moving.lead) both.lead = *moving.lead + offset.high - (is_apart ? offset.spread : 0);
    return both;
  }

  /// `get(u, pad(left, right, indices(n)))` and `get(u, take(k, indices(n)))`.
  [[nodiscard]] std::optional<Rows> through_layout(const Term& subscript) const {
    const Term& layout = subscript[1];
    const bool pads = calls(layout, Primitive::pad);
    if ((!pads && !calls(layout, Primitive::take)) || !calls(layout.children().back(), Primitive::indices))
      return std::nullopt;
    const std::optional<Rows> rows = of(subscript[0]);
    if (!rows || !pads) return rows;
    const std::optional<std::int64_t> left = small_number(layout[0]);
    const std::optional<std::int64_t> right = small_number(layout[1]);
    if (!left || !right) return std::nullopt;
    return Rows{rows->step, rows->low - *left - std::max<std::int64_t>(*right - rows->spread, 0),
                rows->high - *left + std::max<std::int64_t>(*left - rows->spread, 0)};
  }

  const Reader& reader_;
  const LoopScope& scope_;
};

struct Stage {
  Term name;
  Term value;
  /// All that its readers need so far.
  std::optional<Rows> needed = std::nullopt;
  bool stays_whole = false;
  std::optional<Reader> in_strips = std::nullopt;

  void need(const std::optional<Rows>& rows) {
    stays_whole = stays_whole || !rows || rows->step == 0 || (needed && needed->step != rows->step);
    if (stays_whole || !rows) return;
    const Rows before = needed.value_or(*rows);
    needed = Rows{rows->step, std::min(before.low, rows->low), std::max(before.high, rows->high)};
  }
};

void add_needs(const Reader& reader, std::vector<Stage>& stages) {
  (void)replace_in_loops(reader.element, [&](const Term& part, const LoopScope& scope) {
    const bool is_read = calls(part, Primitive::get);
    const auto stage = std::ranges::find(stages, is_read ? part[1] : part, &Stage::name);
    if (stage == stages.end()) return Term();
    const bool is_known = is_read && !scope.is_conditional && part[0].size() <= max_subscript_nodes;
    const std::optional<Rows> rows = is_known ? RowBounds(reader, scope).of(part[0]) : std::nullopt;
    stage->need(rows);
    return rows ? part : Term();
  });
}

/// The loop over one strip's rows. Those past either end repeat the row at that end.
Term strip_loop(const Reader& reader, const std::vector<Stage>& stages, const Term& strip) {
  const Term element = term::replace(reader.element, [&](const Term& part, std::uint32_t /*binders*/) {
    if (!calls(part, Primitive::get)) return Term();
    const auto stage = std::ranges::find(stages, part[1], &Stage::name);
    if (stage == stages.end() || !stage->in_strips) return Term();
    return part.with_child(0, Term::call("sub", {part[0], stage->in_strips->rows.first(strip)}));
  });
  const Term offset = Term::fresh_local(term::Symbol("row"));
  Term row =
      Term::call("min", {Term::call("add", {reader.rows.first(strip), offset}), last_index(reader.count)});
  if (reader.rows.low < 0) row = Term::call("max", {row, Term::integer(0)});
  return map_loop(offset, term::instantiate(term::abstract(element, reader.counter), row),
                  Term::integer(reader.rows.count()));
}

}  // namespace

std::optional<Term> compute_in_strips(const Term& pipeline, std::int64_t height) {
  if (height < 1 || height > max_offset || !pipeline.is(Term::Kind::let) || !is_walkable(pipeline))
    return std::nullopt;
  std::vector<Stage> stages;
  Term last = pipeline;
  while (last.is(Term::Kind::let)) {
    stages.push_back({Term::fresh_local(last.symbol()), last[0]});
    last = term::instantiate(last[1], stages.back().name);
  }
  if (!is_plain_map_loop(last)) return std::nullopt;
  const Reader result(last, {height, 0, height - 1});
  const auto keep_whole_for = [&](const Term& user) {
    for (Stage& stage : stages) stage.stays_whole = stage.stays_whole || holds(user, stage.name);
  };
  add_needs(result, stages);
  keep_whole_for(result.count);
  for (auto stage = stages.rbegin(); stage != stages.rend(); ++stage) {
    const Rows needed = stage->needed.value_or(Rows());
    if (stage->stays_whole || needed.count() > max_overlap * needed.step ||
        !is_plain_map_loop(stage->value) || stage->value[1][0] == Term::integer(0)) {
      keep_whole_for(stage->value);
      continue;
    }
    const Reader& reader = stage->in_strips.emplace(stage->value, needed);
    add_needs(reader, stages);
    keep_whole_for(reader.count);
  }
  if (std::ranges::none_of(stages, [](const Stage& stage) { return stage.in_strips.has_value(); }))
    return std::nullopt;

  const Term strip = Term::fresh_local(term::Symbol("strip"));
  Term all = strip_loop(result, stages, strip);
  for (auto stage = stages.rbegin(); stage != stages.rend(); ++stage) {
    if (const std::optional<Reader>& reader = stage->in_strips)
      all = term::close_let(stage->name, strip_loop(*reader, stages, strip), all);
  }
  all = map_loop(strip, all, Term::call("ceilDiv", {result.count, Term::integer(height)}));
  all = Term::call("take", {result.count, Term::call("join", {all})});
  for (auto stage = stages.rbegin(); stage != stages.rend(); ++stage) {
    if (!stage->in_strips) all = term::close_let(stage->name, stage->value, all);
  }
  return all;
}

}  // namespace hoist::array::detail
