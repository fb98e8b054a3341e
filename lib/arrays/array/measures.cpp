#include "measures.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis.hpp"
#include "hoist/array/interpreter.hpp"
#include "hoist/core/analysis.hpp"
#include "hoist/match/functions.hpp"
#include "hoist/pack/registry.hpp"
#include "hoist/term/binders.hpp"
#include "loop_scope.hpp"
#include "separate.hpp"

namespace hoist::array::detail {
namespace {

/// How a subscript changes when a loop's index grows by one; or which part of a pair is taken.
enum class Move : std::uint8_t { none, by_one, far, first, second };

Move combined(Move left, Move right) {
  return left == Move::none ? right : right == Move::none ? left : Move::far;
}

/// `get(i, pad(l, r, indices(n)))`, or the same with `take`: a subscript that reads no memory.
bool is_clamp(const Term& term) {
  return calls(term, Primitive::get) && (calls(term[1], Primitive::pad) || calls(term[1], Primitive::take)) &&
         calls(term[1].children().back(), Primitive::indices);
}

/// Follows each read in a loop's body through the layouts around its array.
class Reads {
 public:
  explicit Reads(const Term& function) {
    if (function.is(Term::Kind::lambda)) follow(term::instantiate(function[0], index_), {});
  }

  std::int64_t contiguous = 0;
  std::int64_t strided = 0;

 private:
  /// The outermost subscript is the last.
  using Subscripts = std::vector<Move>;

  Move move_of(const Term& subscript) {
    if (subscript == index_) return Move::by_one;
    if (--budget_ < 0) return Move::none;
    if (is_clamp(subscript)) return move_of(subscript[0]);
    const bool keeps_step = calls(subscript, Primitive::add) || calls(subscript, Primitive::min) ||
                            calls(subscript, Primitive::max);
    if (calls(subscript, Primitive::sub) && move_of(subscript[1]) == Move::none) return move_of(subscript[0]);
    Move all = Move::none;
    for (const Term& part : subscript.children()) all = combined(all, move_of(part));
    return keeps_step || all == Move::none ? all : Move::far;
  }

  [[nodiscard]] Term standing_for(Move move) const {
    return move == Move::none     ? Term::integer(0)
           : move == Move::by_one ? index_
                                  : Term::call("neg", {index_});
  }

  static Move take(Subscripts& subscripts) {
    if (subscripts.empty()) return Move::none;
    const Move outermost = subscripts.back();
    subscripts.pop_back();
    return outermost;
  }

  void count(Subscripts subscripts) {
    std::erase_if(subscripts, [](Move move) { return move >= Move::first; });
    const auto moving = std::ranges::count_if(subscripts, [](Move move) { return move != Move::none; });
    if (moving > 0) ++(moving == 1 && subscripts.front() == Move::by_one ? contiguous : strided);
  }

  void follow(const Term& term, Subscripts subscripts) {
    if (--budget_ < 0) return;
    if (term.is(Term::Kind::variable) || term.is(Term::Kind::list)) count(subscripts);
    const Builtin* builtin = called_builtin(term);
    if (builtin != nullptr && builtin->primitive == Primitive::length) return;
    if (builtin != nullptr && term.arity() > 0 && follow_layout(*builtin, term, subscripts)) return;
    for (const Term& part : term.children()) follow(part, {});
  }

  bool follow_layout(const Builtin& builtin, const Term& term, Subscripts& subscripts) {
    switch (builtin.primitive) {
      case Primitive::get:
        subscripts.push_back(move_of(term[0]));
        break;
      case Primitive::fst:
      case Primitive::snd:
        subscripts.push_back(builtin.primitive == Primitive::fst ? Move::first : Move::second);
        break;
      case Primitive::pair: {
        const Move part = take(subscripts);
        if (part != Move::second) follow(term[0], subscripts);
        if (part == Move::first) return true;
        break;
      }
      case Primitive::zip: {
        const Term position = standing_for(take(subscripts));
        follow(Term::call("pair",
                          {Term::call("get", {position, term[0]}), Term::call("get", {position, term[1]})}),
               subscripts);
        return true;
      }
      case Primitive::map: {
        if (subscripts.empty() || !term[0].is(Term::Kind::lambda)) return false;
        const Term position = standing_for(take(subscripts));
        const Term element =
            calls(term[1], Primitive::indices) ? position : Term::call("get", {position, term[1]});
        follow(term::instantiate(term[0][0], element), subscripts);
        return true;
      }
      case Primitive::transpose: {
        const Move outer = take(subscripts);
        const Move inner = take(subscripts);
        subscripts.insert(subscripts.end(), {outer, inner});
        break;
      }
      case Primitive::slide:
      case Primitive::split: {
        const Move window = take(subscripts);
        const bool steps_by_one = term[term.arity() - 2] == Term::integer(1);
        const Move start = window == Move::none || steps_by_one ? window : Move::far;
        const Move offset = take(subscripts);
        subscripts.push_back(combined(start, offset));
        break;
      }
      case Primitive::join:
        subscripts.push_back(Move::none);
        break;
      case Primitive::pad:
      case Primitive::pad_const:
      case Primitive::extend:
      case Primitive::take:
      case Primitive::drop:
        break;
      default:
        return false;
    }
    follow(term.children().back(), subscripts);
    return true;
  }

  Term index_ = Term::fresh_local(term::Symbol("i"));
  /// It also bounds the depth of the recursion.
  int budget_ = 2000;
};

std::optional<Term> rank_of(const Term& data) {
  const std::vector<Type> types = types_here(data);
  if (types.empty()) return std::nullopt;
  return Term::integer(std::ssize(types.front().shape()));
}

/// A rough count of the operations. A loop of unknown length is taken for a long one.
struct Work {
  using Value = double;

  std::optional<double> operator()(const Term& term, Facts<Term>& facts) const {
    constexpr double long_loop = 1e5;
    double total = 1;
    for (const Term& part : term.children()) total += facts.of(*this, part).value_or(0);
    if (!calls(term, Primitive::map) && !calls(term, Primitive::reduce) && !calls(term, Primitive::ifold))
      return total;
    const Term& range = term.children().back();
    if (!calls(term, Primitive::ifold) && !calls(range, Primitive::indices)) return total;
    const Term& count = calls(range, Primitive::indices) ? range[0] : range;
    double steps = long_loop;
    try {
      const Term known = count.loose() == 0 ? evaluate(count, {.max_steps = 1000}) : count;
      if (known.is(Term::Kind::integer)) steps = static_cast<double>(known.as_integer());
    } catch (const std::runtime_error&) {
      // It has a size variable in it.
    }
    return std::min(total + (steps - 1) * facts.of(*this, term[0]).value_or(0), 1e18);
  }
};

/// What it costs to compute an element of a map again, in simple operations. Subscripts are free.
struct Operations {
  using Value = std::int64_t;

  std::optional<std::int64_t> operator()(const Term& term, Facts<Term>& facts) const {
    constexpr std::int64_t costly = 100;
    const Builtin* builtin = called_builtin(term);
    if (calls(term, Primitive::indices) || calls(term, Primitive::length)) return 0;
    if (calls(term, Primitive::get)) return looks_up(term[0]) ? costly : facts.of(*this, term[1]);
    std::int64_t total = 0;
    if (builtin != nullptr && builtin->name != "map" && term.arity() > 0 && !only_moves(*builtin)) {
      constexpr std::array simple{"add", "sub", "mul", "neg", "min", "max", "abs", "f32", "f64",
                                  "i8",  "u8",  "i16", "u16", "i32", "u32", "i64", "u64"};
      total = std::ranges::count(simple, builtin->name) != 0 ? 1 : costly;
    }
    for (const Term& part : term.children()) total += facts.of(*this, part).value_or(costly);
    return std::min(total, costly);
  }

  static bool only_moves(const Builtin& builtin) {
    return builtin.primitive == Primitive::pair || builtin.primitive == Primitive::fst ||
           builtin.primitive == Primitive::snd;
  }

  static bool looks_up(const Term& subscript) {
    bool reads = false;
    term::for_each_subterm(subscript, [&](const Term& part, std::uint32_t /*binders*/) {
      reads = reads || (calls(part, Primitive::get) && !is_clamp(part));
      return !reads;
    });
    return reads;
  }
};

/// The most steps that reductions take around a sum of the function's parameter and one of their counters.
std::optional<Term> window_steps(const Term& function) {
  if (!function.is(Term::Kind::lambda) || !is_walkable(function)) return std::nullopt;
  const Term index = Term::fresh_local(function.symbol());
  std::int64_t most = 0;
  (void)replace_in_loops(term::instantiate(function[0], index),
                         [&](const Term& part, const LoopScope& scope) {
                           if (!calls(part, Primitive::add) || part[0] != index) return Term();
                           double steps = 1;
                           bool moves = false;
                           for (const LoopScope::Variable& variable : scope.variables) {
                             if (!variable.counts_reduction) continue;
                             steps *= static_cast<double>(variable.fixed_count().value_or(1));
                             moves = moves || holds(part[1], variable.local);
                           }
                           if (moves)
                             most = std::max(most, static_cast<std::int64_t>(std::clamp(steps, 0.0, 1e18)));
                           return part;
                         });
  return Term::integer(most);
}

/// Arithmetic on a subscript of any other type than `int` might wrap around.
std::optional<Term> is_index(const Term& subscript) {
  const auto is_int = [](const Type& type) { return type == Scalar::integer; };
  return pack::truth(std::ranges::all_of(types_here(subscript), is_int));
}

std::int64_t bytes_of(const Type& type) {
  const Type& inner = type.innermost();
  if (inner.is_pair()) return std::min(bytes_of(inner.first()), bytes_of(inner.second()));
  const std::string name = inner.to_string();
  return name.ends_with("8") ? 1 : name.ends_with("16") ? 2 : 4;
}

/// How many of the narrowest numbers that a loop reads or gives take the room of one float: 1, 2 or 4.
std::optional<Term> packing_of(const Term& loop) {
  std::int64_t bytes = 4;
  const auto include = [&](const Term& data) {
    for (const Type& type : types_here(data)) bytes = std::min(bytes, bytes_of(type));
  };
  include(loop);
  for (std::uint32_t index = 0; index < loop.loose(); ++index) {
    if (term::uses_variable(loop, index)) include(Term::variable(index));
  }
  return Term::integer(4 / bytes);
}

/// `xs`, padded with `fill` to a multiple of `size` where its type does not say that it is one.
std::optional<Term> filled_up(std::span<const Term> arguments) {
  const Term& size = arguments[0];
  const Term& array = arguments[2];
  if (!size.is(Term::Kind::integer)) return size.is(Term::Kind::call) ? std::optional(array) : std::nullopt;
  if (size.as_integer() < 1) return std::nullopt;
  const std::optional<Type> type = array_type_here(array);
  if (!type && !array.is(Term::Kind::list)) return array;
  const Size length = type ? type->length() : Size(std::ssize(array.children()));
  const Size missing = length.ceil_div(size.as_integer()) * size.as_integer() - length;
  if (missing == Size(0)) return array;
  return Term::call("padConst", {Term::integer(0), missing.to_term(), arguments[1], array});
}

}  // namespace

int scalar_bytes(const Term& part) {
  Context* context = Context::current();
  bool has_doubles = false;
  const auto look_at_type = [&](const Term& type, std::uint32_t /*binders*/) {
    has_doubles = has_doubles || type.name() == "f64";
    return true;
  };
  term::for_each_subterm(context != nullptr && context->depth() > 0 ? context->ancestor<Term>(0).node : part,
                         [&](const Term& term, std::uint32_t /*binders*/) {
                           if (term.parameter_type())
                             term::for_each_subterm(term.parameter_type(), look_at_type);
                           return !has_doubles;
                         });
  return has_doubles ? 8 : 4;
}

void register_measures(pack::Registry& registry) {
  const auto add = [&](std::string_view name, bool reads_context,
                       std::optional<Term> (*measure)(const Term&)) {
    registry.add_function({.name = term::Symbol(name),
                           .reads_context = reads_context,
                           .call = [measure](std::span<const Term> terms) { return measure(terms[0]); },
                           .only_computed = true});
  };
  add("rankOf", true, rank_of);
  add("isIndex", true, is_index);
  add("packingOf", true, packing_of);
  add("windowSteps", false, window_steps);
  add("knownWeights", true, known_weights);
  add("factorsOf", false, weight_factors);
  add("operationsOf", false, [](const Term& term) {
    return std::optional(Term::integer(fact_of(Operations(), term).value_or(INT64_MAX)));
  });
  add("workOf", false, [](const Term& term) {
    return std::optional(Term::integer(static_cast<std::int64_t>(fact_of(Work(), term).value_or(0))));
  });
  registry.add_function({.name = term::Symbol("filledUp"),
                         .min_arity = 3,
                         .max_arity = 3,
                         .reads_context = true,
                         .call = filled_up,
                         .only_computed = true});
  add("contiguousReads", false,
      [](const Term& loop) { return std::optional(Term::integer(Reads(loop).contiguous)); });
  add("stridedReads", false,
      [](const Term& loop) { return std::optional(Term::integer(Reads(loop).strided)); });
}

}  // namespace hoist::array::detail
