#include "shrink.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "hoist/match/detail/exact.hpp"
#include "hoist/term/binders.hpp"

namespace hoist::pack::soundness {
namespace {

/// Plainer numbers of the same kind, plainest first.
std::vector<Term> plainer_numbers(const Term& number) {
  std::vector<Term> numbers;
  if (number.is(term::Kind::big_integer)) {
    const auto* shift = matching::find_exact_operation(term::Symbol("shiftRight"));
    return {Term::integer(0), Term::integer(1), Term::integer(-1), compute(*shift, number, Term::integer(1))};
  }
  if (number.is(term::Kind::integer)) {
    const std::int64_t value = number.as_integer();
    for (const std::int64_t plain :
         {std::int64_t{0}, std::int64_t{1}, std::int64_t{-1}, value / 2, value - (value < 0 ? -1 : 1)}) {
      if (plain == value) break;
      numbers.push_back(Term::integer(plain));
    }
    return numbers;
  }
  const double value = number.as_real();
  for (const double plain : {0.0, 1.0, -1.0, 2.0, std::trunc(value)}) {
    if (Term::real(plain) == number) break;
    numbers.push_back(Term::real(plain));
  }
  return numbers;
}

/// Every list of `length` elements loses its first or its last, so that lengths that agree go on agreeing.
Term shorten(const Term& term, std::size_t length, bool first) {
  std::vector<Term> children;
  for (const Term& child : term.children()) children.push_back(shorten(child, length, first));
  if (term.is(term::Kind::list) && term.arity() == length)
    children.erase(first ? children.begin() : children.end() - 1);
  return term.rebuild(children);
}

/// The lists at one level of one array lose their last element.
Term shorten_level(const Term& term, std::size_t level) {
  if (!term.is(term::Kind::list)) return term;
  if (level == 0) return term.arity() > 1 ? Term::list(term.children().first(term.arity() - 1)) : term;
  std::vector<Term> rows;
  for (const Term& row : term.children()) rows.push_back(shorten_level(row, level - 1));
  return Term::list(rows);
}

class Shrinker {
 public:
  /// Puts a changed part back into the whole.
  using Surround = std::function<Term(const Term&)>;

  Shrinker(Term values, const std::function<bool(const std::vector<Term>&)>& still_fails)
      : values_(std::move(values)), still_fails_(still_fails) {}

  std::vector<Term> run() {
    for (Term before; before != values_;) {
      before = values_;
      shorten_lists();
      for (std::size_t i = 0; i < values_.arity(); ++i) {
        simplify(values_[i], [&, i](const Term& value) { return values_.with_child(i, value); });
      }
    }
    return {values_.children().begin(), values_.children().end()};
  }

 private:
  bool accept(const Term& candidate) {
    constexpr std::size_t most_tries = 3000;
    if (candidate == values_ || ++tries_ > most_tries) return false;
    if (!still_fails_({candidate.children().begin(), candidate.children().end()})) return false;
    values_ = candidate;
    return true;
  }

  void shorten_lists() {
    std::set<std::size_t, std::greater<>> lengths;
    term::for_each_subterm(values_, [&](const Term& part, std::uint32_t) {
      if (part.is(term::Kind::list) && part.arity() > 1) lengths.insert(part.arity());
      return true;
    });
    for (const std::size_t length : lengths) {
      if (!accept(shorten(values_, length, false))) accept(shorten(values_, length, true));
    }
    constexpr std::size_t levels = 4;
    for (std::size_t i = 0; i < values_.arity() * levels; ++i) {
      accept(values_.with_child(i / levels, shorten_level(values_[i / levels], i % levels)));
    }
  }

  /// Returns what `part` has become.
  Term simplify(Term part, const Surround& surround) {
    const bool is_number =
        part.is(term::Kind::integer) || part.is(term::Kind::big_integer) || part.is(term::Kind::real);
    std::vector<Term> candidates = is_number ? plainer_numbers(part) : std::vector<Term>();
    if (part.is(term::Kind::call)) candidates.assign(part.children().begin(), part.children().end());
    for (const Term& candidate : candidates) {
      if (accept(surround(candidate))) return candidate;
    }
    for (std::size_t i = 0; i < part.arity(); ++i) {
      const Term child =
          simplify(part[i], [&](const Term& changed) { return surround(part.with_child(i, changed)); });
      if (child.identity() != part[i].identity()) part = part.with_child(i, child);
    }
    return part;
  }

  /// One call over all of them.
  Term values_;
  const std::function<bool(const std::vector<Term>&)>& still_fails_;
  std::size_t tries_ = 0;
};

}  // namespace

std::vector<Term> shrink(const std::vector<Term>& values,
                         const std::function<bool(const std::vector<Term>&)>& still_fails) {
  return Shrinker(Term::call(term::Symbol("values"), values), still_fails).run();
}

}  // namespace hoist::pack::soundness
