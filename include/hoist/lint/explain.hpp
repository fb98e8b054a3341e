#pragma once

#include <string>

#include "hoist/match/near_miss.hpp"
#include "hoist/pack/library.hpp"

namespace hoist::pack {

/// Why a strategy fails on `input`: the nearest miss of its rules, or a place where one applies and the
/// strategy did not use it. Empty if no rule comes near. To find the term on which a sequence failed, it runs
/// the first parts again, under `options`.
[[nodiscard]] std::string explain_failure(const Library& library, const Plan& plan, const Term& input,
                                          const RunOptions& options = {});

/// Where a run is, from inside a rule or a predicate that was given `subterm` and `context`.
[[nodiscard]] Site site_in(Context& context, const Term& subterm);

/// `at 1.0, in f(x)`, or `at the root`.
[[nodiscard]] std::string describe_site(const Site& site);

}  // namespace hoist::pack
