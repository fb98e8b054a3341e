#pragma once

#include <algorithm>
#include <cstdint>
#include <random>
#include <span>
#include <vector>

#include "hoist/planner/planner.hpp"

/// Generated placement problems and a checker that shares nothing with the planner; also for its benchmark.
namespace planner_problems {

using hoist::loops::planner::Buffer;
using Buffers = std::vector<Buffer>;

inline std::int64_t draw(std::mt19937_64& random, std::int64_t least, std::int64_t most) {
  return least + static_cast<std::int64_t>(random() % static_cast<std::uint64_t>(most - least + 1));
}

inline bool live_together(const Buffer& a, const Buffer& b) {
  for (const auto& x : a.live) {
    for (const auto& y : b.live) {
      if (std::max(x.lower, y.lower) < std::min(x.upper, y.upper)) return true;
    }
  }
  return false;
}

inline bool takes_room(const Buffer& buffer) { return buffer.size > 0 && live_together(buffer, buffer); }

inline bool is_valid(std::span<const Buffer> buffers, std::span<const std::int64_t> offsets,
                     std::int64_t bytes) {
  if (offsets.size() != buffers.size()) return false;
  for (std::size_t a = 0; a < buffers.size(); ++a) {
    if (!takes_room(buffers[a])) continue;
    const std::int64_t end = offsets[a] + buffers[a].size;
    if (offsets[a] < 0 || offsets[a] % buffers[a].alignment != 0 || end > bytes) return false;
    for (std::size_t b = 0; b < a; ++b) {
      const bool overlap = std::max(offsets[a], offsets[b]) < std::min(end, offsets[b] + buffers[b].size);
      if (overlap && live_together(buffers[a], buffers[b])) return false;
    }
  }
  return true;
}

inline Buffers mirrored(Buffers buffers) {
  for (Buffer& buffer : buffers) {
    for (auto& interval : buffer.live) interval = {-interval.upper, -interval.lower};
  }
  return buffers;
}

inline Buffers shuffled(Buffers buffers, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::shuffle(buffers.begin(), buffers.end(), random);
  return buffers;
}

inline constexpr std::int64_t cut_capacity = 1 << 20;

/// Cuts a rectangle of time and `cut_capacity` bytes into `count` pieces, so that they are known to fit.
/// `pinwheel_percent` of the cuts make five pieces that no straight cut parts; then `drop_percent` are lost.
inline Buffers cut_rectangle(std::uint64_t seed, std::size_t count, int pinwheel_percent, int drop_percent) {
  struct Piece {
    std::int64_t lower, upper, size;
  };
  std::mt19937_64 random(seed);
  std::vector<Piece> pieces = {{0, 1024, 1024}};
  const auto area = [&](std::size_t at) { return (pieces[at].upper - pieces[at].lower) * pieces[at].size; };
  while (pieces.size() < count) {
    const std::size_t first = random() % pieces.size();
    const std::size_t second = random() % pieces.size();
    const std::size_t at = area(first) > area(second) ? first : second;
    const auto [lower, upper, size] = pieces[at];
    if (upper - lower < 4 || size < 4) continue;
    pieces.erase(pieces.begin() + static_cast<std::ptrdiff_t>(at));
    const std::int64_t early = draw(random, lower + 1, upper - 2);
    const std::int64_t low = draw(random, 1, size - 2);
    if (draw(random, 0, 99) < pinwheel_percent) {
      const std::int64_t late = draw(random, early + 1, upper - 1);
      const std::int64_t high = draw(random, low + 1, size - 1);
      pieces.insert(pieces.end(), {{lower, late, low},
                                   {late, upper, high},
                                   {early, upper, size - high},
                                   {lower, early, size - low},
                                   {early, late, high - low}});
    } else if (random() % 2 == 0) {
      pieces.insert(pieces.end(), {{lower, early, size}, {early, upper, size}});
    } else {
      pieces.insert(pieces.end(), {{lower, upper, low}, {lower, upper, size - low}});
    }
  }
  Buffers buffers;
  for (const Piece& piece : pieces) {
    if (draw(random, 0, 99) >= drop_percent)
      buffers.push_back({{{piece.lower, piece.upper}}, piece.size * 1024});
  }
  return shuffled(buffers, seed);
}

}  // namespace planner_problems
