#pragma once

/// \file
/// The format of the Rewrite Engines Competition: sorted first-order rules, and terms to normalise.

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hoist/machine/rule_set.hpp"
#include "hoist/support/source.hpp"

namespace hoist::pack::rec {

/// The rules and the terms of a REC file.
///
/// \snippet reference/tools.cpp Specification
struct Specification {
  /// The rules. Run them with `rules.innermost()`.
  RuleSet rules;
  /// The terms of the `EVAL` sections.
  std::vector<Term> terms;
};

/// Reads a file, and those that it includes from beside it. Throws `support::InputError`.
[[nodiscard]] Specification load(const std::string& path, RuleSet::Options options = {});
/// The same for a text; includes are looked for beside the source's name.
[[nodiscard]] Specification load(const support::SourcePtr& source, RuleSet::Options options = {});

/// Gives `write` the term in full, with no spaces, a piece at a time, until it returns false.
void print(const Term& term, const std::function<bool(std::string_view)>& write);

/// Normalises a term and prints the result as `print` does. For a large result this is several times faster
/// than `rules.innermost()` and `print`, since it makes no `Term`. If the run stops, it prints nothing and
/// says why.
[[nodiscard]] std::optional<Stop> print_normal_form(const RuleSet& rules, const Term& term,
                                                    const RunOptions& options,
                                                    const std::function<bool(std::string_view)>& write);

}  // namespace hoist::pack::rec
