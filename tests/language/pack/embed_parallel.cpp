#include <doctest/doctest.h>

#include "hoist/core/parallel.hpp"
#include "hoist/pack/library.hpp"

namespace {

hoist::Term sums_of_zeros(int depth, int& counter) {
  using hoist::Term;
  if (depth == 0) return Term::call("add", {Term::integer(++counter), Term::integer(0)});
  const Term left = sums_of_zeros(depth - 1, counter);
  return Term::call("f", {left, sums_of_zeros(depth - 1, counter), left});
}

TEST_CASE("parallel_all runs a pack's strategies on terms") {
  hoist::pack::Library library;
  library.load_text("zeros", "rule addZero: ?x + 0 => ?x\nstrategy up = all(up) ; try(addZero)");
  int counter = 0;
  const hoist::Term input = sums_of_zeros(9, counter);
  const hoist::ParallelOptions eagerly{.threads = 3, .least_size = 1};
  for (const char* expression : {"innermost(addZero)", "norm(addZero)", "up"}) {
    const hoist::Strategy<hoist::Term> pass = library.strategy(expression);
    const auto parallel = hoist::parallel_all(hoist::parallel_all(pass, eagerly), eagerly)(input);
    REQUIRE(parallel.changed());
    CHECK(*parallel == *pass(input));
  }
}

}  // namespace
