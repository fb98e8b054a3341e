#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

/// Places buffers in one arena so that no two that are live together overlap.
namespace hoist::loops::planner {

/// The times `lower <= t < upper`.
struct Interval {
  /// The first time.
  std::int64_t lower = 0;
  /// The time just after the last.
  std::int64_t upper = 0;
};

/// A piece of memory that is to be placed.
struct Buffer {
  std::vector<Interval> live;  ///< In any order. Between them, others may use the buffer's bytes.
  /// Its size in bytes.
  std::int64_t size = 0;
  std::int64_t alignment = 1;  ///< The offset is a multiple of this.
};

/// The most that the sizes and alignments of one problem may add up to.
inline constexpr std::int64_t max_total_bytes = std::int64_t{1} << 60;

/// The options of `plan`.
struct Options {
  /// Stop at the first layout that fits in this many bytes. Without it, look for the smallest.
  std::optional<std::int64_t> capacity = std::nullopt;
  /// Limits of the exact search. The default ends it by steps, so that the same buffers get the same
  /// layout on any machine; 0 steps leaves the heuristic alone.
  std::uint64_t step_limit = 100'000;
  /// The exact search ends after this long.
  std::optional<std::chrono::duration<double>> time_limit = std::nullopt;
};

/// The value of `Options::step_limit` that sets no limit.
inline constexpr std::uint64_t no_step_limit = std::numeric_limits<std::uint64_t>::max();

/// Whether a layout fits in the capacity.
enum class Outcome {
  fits,               ///< Always so without a capacity.
  does_not_fit,       ///< Proved: no layout fits in the capacity.
  not_found_in_time,  ///< A limit ended the search; a layout that fits may exist.
};

/// A valid layout, whatever the outcome: the smallest that was found.
struct Layout {
  /// Whether it fits in the capacity.
  Outcome outcome = Outcome::fits;
  std::vector<std::int64_t> offsets;  ///< One for each buffer.
  std::int64_t bytes = 0;             ///< The size of the arena.
  std::int64_t lower_bound = 0;  ///< Proved: no arena is smaller. Equals `bytes` if this is the tightest.
  std::uint64_t steps = 0;       ///< Spent in the exact search.
};

/// The first time at which the most bytes are live.
struct Peak {
  /// That time.
  std::int64_t time = 0;
  /// The bytes that are live then.
  std::int64_t bytes = 0;
  std::vector<std::size_t> buffers;  ///< The indices of those that are live then, rising.
};

/// Places the buffers, by a quick heuristic and then, unless that settles it, an exact search.
///
/// \include planner/main.cpp
///
/// A buffer that is empty or never live gets offset 0 and takes no room. Throws `std::invalid_argument` for a
/// negative size, an alignment below 1, an interval that ends before it starts, or more than
/// `max_total_bytes` in all.
[[nodiscard]] Layout plan(std::span<const Buffer> buffers, const Options& options = {});

/// Finds when the most bytes are live. Throws as `plan` does.
[[nodiscard]] Peak peak(std::span<const Buffer> buffers);

}  // namespace hoist::loops::planner
