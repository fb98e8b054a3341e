#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "hoist/core/context.hpp"

namespace hoist::detail {

/// Brent's cycle finding over the steps of a loop, in constant space and amortised constant time a step.
///
/// The traversals move on from a subterm only when it is finished, so a cycle has one shallowest position
/// at which it makes steps. It is enough to compare the subterms there.
template <class P, bool = HasEquality<P>>
class CycleFinder {
 public:
  explicit CycleFinder(bool pure) : laps_to_believe_(pure ? 1 : 16) {}

  /// After a step at this depth. Stops the run, and is false, if the term has been seen before.
  [[nodiscard]] HOIST_INLINE bool advance(Context& context, const P& term, std::size_t level = 0) {
    if constexpr (HasHash<P>) {
      if (anchor_ && level >= level_ && age_ + 1 < window_ &&
          (level > level_ || traversal_of<P>(context).hash(term) != anchor_hash_)) {
        ++age_;
        return true;
      }
    }
    return compare_or_anchor(context, term, level);
  }

  /// The subterm at this depth is finished.
  void leave(std::size_t level) {
    if (anchor_ && level <= level_) anchor_.reset();
  }

 private:
  bool compare_or_anchor(Context& context, const P& term, std::size_t level) {
    if (anchor_ && level == level_ && recurs(traversal_of<P>(context), term)) {
      if (++laps_ < laps_to_believe_) return true;  // an impure rule may be counting its way out
      context.stop(StopReason::cycle, {}, context.steps() - anchored_at_);
      return false;
    }
    if (++age_ >= window_) {
      age_ = 0;
      window_ *= 2;
      budget_ = 64 * window_;
      anchor_.reset();
    }
    if (!anchor_ || level < level_) {
      anchor_.emplace(term);
      if constexpr (HasHash<P>) anchor_hash_ = traversal_of<P>(context).hash(term);
      level_ = level;
      laps_ = 0;
      anchored_at_ = context.steps();
    }
    return true;
  }

  bool recurs(Traversal<P>& traversal, const P& term) {
    if constexpr (HasHash<P>) {
      if (budget_ == 0 || traversal.hash(term) != anchor_hash_) return false;
      if (traversal.equal(term, *anchor_)) return true;
      // The hashes of a term that grows for ever can come round, and each false alarm walks all of it.
      if constexpr (HasSize<P>) {
        const std::uint64_t cost = traversal.size(term);
        budget_ = cost < budget_ ? budget_ - cost : 0;
      }
      return false;
    } else if constexpr (Traversable<P>) {
      return same_shape(traversal, term) && traversal.equal(term, *anchor_);
    } else {
      return traversal.equal(term, *anchor_);
    }
  }

  /// Without a hash, `equal` on a long chain at every step would be quadratic, and may well recurse.
  /// This goes first, on a budget that grows with the number of steps.
  bool same_shape(Traversal<P>& traversal, const P& term) {
    pending_.clear();
    pending_.emplace_back(term, *anchor_);
    for (; !pending_.empty() && budget_ > 0; --budget_) {
      const std::pair<P, P> pair = std::move(pending_.back());
      pending_.pop_back();
      if constexpr (HasIdentity<P>) {
        if (identity_of(traversal, pair.first) == identity_of(traversal, pair.second)) continue;
      }
      if constexpr (HasHead<P>) {
        if (!(traversal.head(pair.first) == traversal.head(pair.second))) return false;
      }
      const std::size_t arity = traversal.arity(pair.first);
      if (arity != traversal.arity(pair.second)) return false;
      for (std::size_t i = 0; i < arity; ++i) {
        pending_.emplace_back(traversal.child(pair.first, i), traversal.child(pair.second, i));
      }
    }
    return pending_.empty();
  }

  std::optional<P> anchor_;
  std::vector<std::pair<P, P>> pending_;
  std::size_t anchor_hash_ = 0;
  std::size_t level_ = 0;
  std::uint64_t anchored_at_ = 0;
  std::uint64_t age_ = 0;
  std::uint64_t window_ = 1;
  std::uint64_t budget_ = 0;
  int laps_ = 0;
  int laps_to_believe_;
};

/// Without equality, only fuel ends a cycle.
template <class P>
class CycleFinder<P, false> {
 public:
  explicit CycleFinder(bool /*pure*/) {}
  [[nodiscard]] bool advance(Context& /*context*/, const P& /*term*/, std::size_t /*level*/ = 0) {
    return true;
  }
  void leave(std::size_t /*level*/) {}
};

}  // namespace hoist::detail
