#pragma once

// Rules often count in unary. The machine holds `s(s(z))` as a count, and takes short cuts with it that leave
// results and fuel as they were.

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "program.hpp"

namespace hoist::pack::engine {

/// Adds the pairs of a successor and a zero that the rules seem to count with. A wrong guess costs only time.
/// `tags` has those of the functions, and no others.
void choose_numerals(const RuleSet::Compiled& rules, Tags& tags);

/// A rule such as `add(s(?x), ?y) => s(add(?x, ?y))`: once it has fired, it does so again until one of its
/// falling arguments is no successor.
struct CountingLoop {
  std::uint32_t successor = 0;
  /// The arguments that lose a successor on each lap, and those that gain one. The others stay as they are.
  std::vector<std::size_t> falling;
  std::vector<std::size_t> rising;
  /// Whether the call is under a successor.
  bool wraps = false;
  /// It only counts down, and fires whenever the falling arguments are successors, so no test need come
  /// first.
  bool suits_entry = false;
};

/// By the rule's number.
using CountingLoops = std::map<std::uint32_t, CountingLoop>;

/// Those of each function.
[[nodiscard]] std::vector<CountingLoops> find_counting_loops(const RuleSet::Compiled& rules,
                                                             const Program& program);

/// Puts a `dispatch_count` before each long chain of tests that goes down one numeral.
void dispatch_on_counts(Procedure& procedure, const Tags& tags);

}  // namespace hoist::pack::engine
