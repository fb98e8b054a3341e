#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <hoist/builtin/replay.hpp>

namespace hoist::builtin {

/// The options of `reduce`.
struct ReduceOptions {
  /// How many smaller inputs and sets of rules to try at most.
  std::size_t max_tries = 10'000;
  /// Limits for each run of the strategy. A run that meets one shows nothing.
  RunOptions run = {};
};

/// A small run that still goes wrong.
struct Reduction {
  /// The smallest input that was found.
  Term input;
  /// What the strategy makes of that input.
  Term result;
  /// The rules that fire in it, in conditions too, in the order of their first step.
  std::vector<std::string> rules;
  /// The rules that were taken out, for `carried_packs`.
  std::vector<std::string> without;
  /// False if `max_tries` ended the search.
  bool is_finished = true;
};

/// Runs the strategy of a trace of terms on ever smaller inputs, and then with ever fewer rules, for as long
/// as `goes_wrong(input, result)`. Nothing if the trace's own input does not go wrong.
[[nodiscard]] std::optional<Reduction> reduce(const trace::Trace& trace, const pack::Registry& registry,
                                              const std::function<bool(const Term&, const Term&)>& goes_wrong,
                                              const ReduceOptions& options = {});

}  // namespace hoist::builtin
