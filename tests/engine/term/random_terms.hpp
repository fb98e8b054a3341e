#pragma once

#include <array>
#include <cmath>
#include <random>
#include <vector>

#include "hoist/term/term.hpp"

namespace hoist::testing {

/// Terms of every kind, with names chosen to clash.
class RandomTerms {
 public:
  explicit RandomTerms(unsigned seed) : random_(seed) {}

  Term make(int depth, std::uint32_t binders = 0) {
    if (depth == 0) return leaf(binders);
    std::vector<Term> parts(1 + below(3));
    for (Term& part : parts) part = make(depth - 1, binders);
    switch (below(8)) {
      case 0:
        return Term::lambda(name(), make(depth - 1, binders + 1));
      case 1:
        return Term::let(name(), parts[0], make(depth - 1, binders + 1));
      case 2:
        return Term::apply(make(depth - 1, binders), parts);
      case 3:
        return Term::list(parts);
      case 4:
        return leaf(binders);
      default:
        return Term::call(name(), parts);
    }
  }

  std::uint32_t below(std::size_t bound) { return static_cast<std::uint32_t>(random_() % bound); }

 private:
  term::Symbol name() {
    constexpr std::array names{"x", "x1", "add", "sub", "mul", "div", "neg", "let", "a b", "größe"};
    return term::Symbol(names[below(names.size())]);
  }

  Term leaf(std::uint32_t binders) {
    const std::array<double, 7> reals{0.0, -0.0, 1e300, -1.5, 0.1, -HUGE_VAL, std::nan("")};
    const std::array<std::int64_t, 4> integers{0, -3, INT64_MIN, INT64_MAX};
    switch (below(binders == 0 ? 4 : 8)) {
      case 0:
        return Term::integer(integers[below(integers.size())]);
      case 1:
        return Term::real(reals[below(reals.size())]);
      case 2:
        return Term::string(std::string{'"', static_cast<char>(below(256)), '\\'} + "é");
      case 3:
        return Term::call(name());
      default:
        return Term::variable(below(binders));
    }
  }

  std::mt19937 random_;
};

}  // namespace hoist::testing
