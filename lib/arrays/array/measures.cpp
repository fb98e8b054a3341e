#include "measures.hpp"

#include <algorithm>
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
#include "hoist/pack/registry.hpp"
#include "hoist/term/binders.hpp"

namespace hoist::array::detail {
namespace {

/// How a subscript changes when a loop's index grows by one; or which part of a pair is taken.
enum class Move : std::uint8_t { none, by_one, far, first, second };

Move combined(Move left, Move right) {
  return left == Move::none ? right : right == Move::none ? left : Move::far;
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
