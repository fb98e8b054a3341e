#include "generator.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <string_view>

#include "hoist/match/detail/exact.hpp"
#include "hoist/match/functions.hpp"
#include "hoist/term/binders.hpp"

namespace hoist::pack::soundness {
namespace {

Term exactly(std::string_view name, const Term& a, const Term& b) {
  return compute(*matching::find_exact_operation(term::Symbol(name)), a, b);
}

}  // namespace

bool is_within(const Term& number, const Term& low, const Term& high) {
  return exactly("le", low, number) == truth(true) && exactly("le", number, high) == truth(true);
}

Generator::Generator(const Types& types, Domain domain, std::span<const Term> constants,
                     std::uint64_t shape_seed, std::uint64_t value_seed)
    : types_(types), domain_(domain), constants_(constants), shapes_(shape_seed), values_(value_seed) {
  constexpr std::int64_t largest_tile = 64;
  const auto mentioned_size = [&] {
    const Term constant = constants_.empty() ? Term::integer(1) : shapes_.pick(constants_);
    const bool fits = constant.is(term::Kind::integer) && constant.as_integer() > 0 &&
                      constant.as_integer() <= largest_tile;
    return fits ? constant.as_integer() : 1;
  };
  for (std::int64_t& length : lengths_) {
    length = shapes_.pick(std::array{1, 2, 2, 3, 3, 4, 4, 6});
    if (shapes_.one_in(3)) length = mentioned_size() * shapes_.between(1, 2);
    if (shapes_.one_in(8)) length += mentioned_size();
  }
  if (shapes_.one_in(3)) lengths_[1] = lengths_[0];
  lengths_vary_ = shapes_.one_in(6);
  extreme_rarity_ = values_.pick(std::array<std::size_t, 4>{0, 8, 2, 1});
  spread_ = values_.pick(std::array{2, 4, 9, 40});
}

std::int64_t Generator::length() { return lengths_vary_ ? shapes_.between(1, 5) : shapes_.pick(lengths_); }

Term Generator::value(TypeId type) {
  const Type& outer = types_[type];
  const bool is_operator = outer.kind == Type::Kind::function && types_[outer.first].is_number() &&
                           types_[outer.second].kind == Type::Kind::function &&
                           types_.same(outer.first, types_[outer.second].first) &&
                           types_.same(outer.first, types_[outer.second].second);
  // Conditions often ask for a known operator.
  if (is_operator && values_.one_in(3))
    return Term::call(values_.pick(std::array{"add", "mul", "min", "max"}));
  return value(type, {});
}

Term Generator::value(TypeId type, std::span<const std::int64_t> lengths) {
  constexpr std::size_t largest_type = 40;
  if (types_.size(type, largest_type) > largest_type) out_of_range("a variable's type is too large");
  return make(type, {}, lengths);
}

bool Generator::is_integral(Type::Kind kind) const {
  return kind == Type::Kind::variable ? domain_ == Domain::integers : kind != Type::Kind::real;
}

Term Generator::number(Type::Kind kind) {
  if (kind != Type::Kind::size) return is_integral(kind) ? integer() : real();
  return Term::integer(shapes_.one_in(3) ? length() : shapes_.pick(std::array{0, 1, 1, 2, 2, 3}));
}

Term Generator::between(const Term& low, const Term& high) {
  if (!is_within(low, low, high)) out_of_range("a range is empty");
  if (low.is(term::Kind::real) || high.is(term::Kind::real)) {
    constexpr std::int64_t parts = 97;
    const double share = values_.one_in(4) ? static_cast<double>(values_.below(2))
                                           : static_cast<double>(values_.between(0, parts)) / parts;
    return exactly("add", exactly("mul", low, Term::real(1 - share)),
                   exactly("mul", high, Term::real(share)));
  }
  const Term& end = values_.one_in(2) ? low : high;
  if (values_.one_in(4)) return end;
  Term near = values_.one_in(2) ? integer() : exactly("add", end, Term::integer(values_.between(-1, 1)));
  if (!values_.one_in(3) && is_within(near, low, high)) return near;
  const Term count = exactly("add", exactly("sub", high, low), Term::integer(1));
  const Term offset =
      values_.one_in(3) ? wide_integer()
                        : Term::from_limbs(false, std::array{values_.next(), values_.next(), values_.next()});
  return exactly("add", low, exactly("floorMod", offset, count));
}

Term Generator::wide_integer() {
  const std::int64_t width =
      values_.one_in(3) ? values_.between(0, 64) : values_.pick(std::array{7, 8, 15, 16, 31, 32, 63, 64});
  const Term power = exactly("shiftLeft", Term::integer(1), Term::integer(width));
  if (values_.one_in(2))
    return exactly("floorMod", Term::from_limbs(false, std::array{values_.next()}), power);
  return exactly(values_.one_in(6) ? "sub" : "add", Term::integer(values_.between(-2, 1)), power);
}

Term Generator::integer() {
  if (is_wide_ && extreme_rarity_ != 0 && values_.one_in(extreme_rarity_ + 1)) return wide_integer();
  if (!constants_.empty() && values_.one_in(4)) {
    const Term constant = values_.pick(constants_);
    if (!constant.is(term::Kind::real)) {
      const Term offset = Term::integer(values_.one_in(2) ? 0 : values_.between(-1, 1));
      if (constant.is(term::Kind::big_integer)) return exactly("add", constant, offset);
      return evaluate_constant(Term::call("add", {constant, offset})).value_or(constant);
    }
  }
  const bool large = extreme_rarity_ != 0 && values_.one_in(4 * extreme_rarity_);
  return Term::integer(large ? values_.between(-1000, 1000) : values_.between(-spread_, spread_));
}

Term Generator::real() {
  using Limits = std::numeric_limits<double>;
  if (!constants_.empty() && values_.one_in(5)) {
    const Term constant = values_.pick(constants_);
    const double value = exactly("mul", Term::real(1), constant).as_real();
    if (domain_ != Domain::reals || std::isfinite(value))
      return Term::real(values_.one_in(3) ? -value : value);
  }
  if (domain_ != Domain::reals && extreme_rarity_ != 0 && values_.one_in(extreme_rarity_)) {
    const double size = values_.pick(std::array{0.0, 0.0, 0.0, Limits::infinity(), Limits::quiet_NaN(), 1e20,
                                                0.1, Limits::max(), Limits::denorm_min()});
    return Term::real(values_.one_in(2) ? size : -size);
  }
  // Eighths add and multiply without rounding; ninety-sevenths do not.
  const double fraction = values_.one_in(3) ? 1 : domain_ == Domain::reals || values_.one_in(4) ? 8 : 97;
  const std::int64_t bound = std::min<std::int64_t>(spread_, 4) * static_cast<std::int64_t>(fraction);
  return Term::real(static_cast<double>(values_.between(-bound, bound)) / fraction);
}

Term Generator::make(TypeId type, const Sources& sources, std::span<const std::int64_t> lengths) {
  constexpr std::size_t most_made = 20'000;
  if (++made_ > most_made) out_of_range("an instance is too large");
  const Type& shape = types_[type];
  if (shape.is_number()) return make_number(shape.kind, sources);
  if (!sources.empty() && lengths.empty() && shapes_.one_in(3)) {
    const auto alike =
        std::ranges::find_if(sources, [&](const Source& source) { return types_.same(source.type, type); });
    if (alike != sources.end() && shape.kind != Type::Kind::function) return alike->term;
  }
  switch (shape.kind) {
    case Type::Kind::truth:
      return make_truth(sources);
    case Type::Kind::string:
      return Term::string(values_.pick(std::array{"a", "b", "c"}));
    case Type::Kind::array:
      return make_array(shape, sources, lengths);
    case Type::Kind::pair: {
      const Term first = make(shape.first, sources);
      return Term::call("pair", {first, make(shape.second, sources)});
    }
    default:
      return make_function(shape.first, shape.second, sources);
  }
}

Term Generator::make_array(const Type& type, const Sources& sources, std::span<const std::int64_t> lengths) {
  if (lengths.empty() && !sources.empty() && shapes_.one_in(2)) {
    const Source source = shapes_.pick(sources);
    if (types_[source.type].kind == Type::Kind::array) {
      return Term::call("map", {make_function(types_[source.type].first, type.first, sources), source.term});
    }
  }
  const std::int64_t size = lengths.empty() ? length() : lengths.front();
  // Every element draws the same shape, which keeps the array rectangular.
  const Random start = shapes_;
  const bool sizes_differ = types_[type.first].kind == Type::Kind::size;
  std::vector<Term> elements;
  for (std::int64_t i = 0; i < size; ++i) {
    if (!sizes_differ) shapes_ = start;
    elements.push_back(make(type.first, sources, lengths.subspan(lengths.empty() ? 0 : 1)));
  }
  return Term::list(elements);
}

Term Generator::make_function(TypeId parameter, TypeId result, const Sources& sources) {
  constexpr std::array<std::string_view, 3> names{"u", "v", "w"};
  const Term local = Term::fresh_local(term::Symbol(names[std::min(sources.size(), names.size() - 1)]));
  Sources inside = sources;
  add_source(local, parameter, inside);
  return term::close_lambda(local, make(result, inside));
}

void Generator::add_source(Term term, TypeId type, Sources& sources) {
  const Type& shape = types_[type];
  sources.push_back({term, type});
  if (shape.kind == Type::Kind::pair) {
    add_source(Term::call("fst", {term}), shape.first, sources);
    add_source(Term::call("snd", {term}), shape.second, sources);
  } else if (shape.kind == Type::Kind::array) {
    const Term last = Term::call("sub", {Term::call("length", {term}), Term::integer(1)});
    add_source(Term::call("get", {shapes_.one_in(2) ? Term::integer(0) : last, term}), shape.first, sources);
  } else if (shape.kind == Type::Kind::function) {
    add_source(Term::apply(term, {make(shape.first, {})}), shape.second, sources);
  }
}

Term Generator::make_truth(const Sources& sources) {
  if (sources.empty()) return truth(values_.one_in(2));
  const Term left = make_number(Type::Kind::variable, sources);
  return Term::call("lt", {left, number(Type::Kind::variable)});
}

/// Every source bears on the result, each with its own weight, so that their order shows.
Term Generator::make_number(Type::Kind kind, const Sources& sources) {
  if (kind == Type::Kind::size) {
    const auto size =
        std::ranges::find_if(sources, [&](const Source& source) { return types_[source.type].kind == kind; });
    return size != sources.end() && values_.one_in(2) ? size->term : number(kind);
  }
  Term total;
  const auto either = [&](const Term& test) { return Term::call("if", {test, number(kind), number(kind)}); };
  for (const Source& source : sources) {
    const Type& type = types_[source.type];
    Term part = source.term;
    if (type.kind == Type::Kind::truth) {
      part = either(part);
    } else if (type.kind == Type::Kind::string) {
      part = either(Term::call("eq", {part, Term::string("a")}));
    } else if (!type.is_number()) {
      continue;
    } else if (is_integral(kind) && !is_integral(type.kind)) {
      part = either(Term::call("lt", {part, real()}));
    } else if (!is_integral(kind) && is_integral(type.kind)) {
      part = Term::call("mul", {Term::real(1), part});
    }
    if (values_.one_in(2)) part = Term::call("mul", {number(kind), part});
    total = total ? Term::call(values_.pick(std::array{"sub", "sub", "add", "mul"}), {total, part}) : part;
  }
  if (!total) return number(kind);
  if (values_.one_in(4)) total = Term::call("abs", {total});
  return values_.one_in(4) ? total : Term::call("add", {total, number(kind)});
}

}  // namespace hoist::pack::soundness
