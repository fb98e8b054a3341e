#pragma once

// Each of these looks for an order in which no pair of a group rises, and some fall. Those cannot be used for
// ever.

#include <optional>
#include <string>
#include <vector>

#include "../session.hpp"
#include "system.hpp"

namespace hoist::pack::ordering {

using proving::Session;
using Group = std::vector<const Equation*>;

struct Order {
  /// For each of the group.
  std::vector<bool> falls;
  std::string description;
};

/// One argument of each call is a part of one argument of the caller.
[[nodiscard]] std::optional<Order> by_subterms(Session& session, const System& system, const Group& pairs);

/// Each symbol is a linear function on vectors of `dimension` natural numbers.
[[nodiscard]] std::optional<Order> by_interpretation(Session& session, const System& system,
                                                     const Group& pairs, std::size_t dimension,
                                                     unsigned effort);

/// The same for whole rules. Every argument counts, so a step anywhere falls, and the laws change nothing.
[[nodiscard]] std::optional<Order> by_weights(Session& session, System& system, const Group& rules,
                                              unsigned effort);

/// A lexicographic path order, in which a symbol may ignore arguments, or stand for one of them.
[[nodiscard]] std::optional<Order> by_paths(Session& session, const System& system, const Group& pairs,
                                            unsigned effort);

/// What the guards of rules say about integers.
class Guards {
 public:
  Guards(Session& session, const System& system, bool integers_only);

  /// A sum of integer arguments that falls, and that the guards bound from below.
  [[nodiscard]] std::optional<Order> by_rank(const Group& pairs) const;
  /// False if the call that `first` makes cannot meet the guards of `second`.
  [[nodiscard]] bool may_follow(const Equation& first, const Equation& second) const;

 private:
  Session& session_;
  const System& system_;
  bool integers_only_;
  /// No rule changes the value of arithmetic over integers.
  bool keeps_values_ = false;
};

}  // namespace hoist::pack::ordering
