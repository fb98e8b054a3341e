#include "hoist/planner/planner.hpp"

#include <doctest/doctest.h>

#include <limits>
#include <stdexcept>

#include "problems.hpp"

namespace planner_tests {

using namespace hoist::loops::planner;
using namespace planner_problems;

/// The plain reference: every offset of every buffer.
bool fits_by_trial(const Buffers& buffers, std::vector<std::int64_t>& offsets, std::int64_t bytes) {
  const std::size_t next = offsets.size();
  if (next == buffers.size()) return true;
  const Buffer& buffer = buffers[next];
  const std::int64_t highest = takes_room(buffer) ? bytes - buffer.size : 0;
  for (std::int64_t offset = 0; offset <= highest; offset += buffer.alignment) {
    bool is_free = true;
    for (std::size_t other = 0; other < next && is_free; ++other) {
      is_free = std::max(offset, offsets[other]) >=
                    std::min(offset + buffer.size, offsets[other] + buffers[other].size) ||
                !live_together(buffer, buffers[other]);
    }
    if (!is_free) continue;
    offsets.push_back(offset);
    if (fits_by_trial(buffers, offsets, bytes)) return true;
    offsets.pop_back();
  }
  return false;
}

Buffers small_problem(std::mt19937_64& random) {
  const bool aligned = random() % 2 == 0;
  Buffers buffers(static_cast<std::size_t>(draw(random, 0, 7)));
  for (Buffer& buffer : buffers) {
    buffer.size = draw(random, 0, 4);
    buffer.alignment = aligned ? draw(random, 1, 4) : 1;
    for (std::int64_t count = draw(random, 1, 3); count > 0; --count) {
      const std::int64_t lower = draw(random, 0, 11);
      buffer.live.push_back({lower, lower + draw(random, 0, 2)});
    }
  }
  return buffers;
}

/// Five buffers in a ring, each live with the next: two at a time, yet three places are needed.
Buffers odd_ring() {
  return {{{{0, 2}}, 8}, {{{1, 3}}, 8}, {{{2, 4}}, 8}, {{{3, 5}}, 8}, {{{4, 5}, {0, 1}}, 8}};
}

TEST_CASE("planner: buffers that follow each other share their bytes") {
  const Buffers buffers = {{{{0, 2}}, 240}, {{{2, 4}}, 240}, {{{4, 6}}, 240}};
  const Layout layout = plan(buffers);
  CHECK(layout.offsets == std::vector<std::int64_t>{0, 0, 0});
  CHECK(layout.bytes == 240);
  CHECK(layout.lower_bound == 240);
}

TEST_CASE("planner: another buffer may use the gap in a lifetime") {
  CHECK(plan(Buffers{{{{0, 1}, {5, 6}}, 16}, {{{1, 5}}, 16}}).bytes == 16);
}

TEST_CASE("planner: the peak names what is live") {
  const Peak highest = peak(Buffers{{{{0, 4}}, 3}, {{{4, 9}}, 5}, {{{2, 6}}, 2}, {{{5, 5}}, 99}});
  CHECK(highest.time == 4);
  CHECK(highest.bytes == 7);
  CHECK(highest.buffers == std::vector<std::size_t>{1, 2});
}

TEST_CASE("planner: 'does not fit' is a proof, and 'not found in time' is not") {
  CHECK(plan(odd_ring(), {.capacity = 15, .step_limit = 0}).outcome == Outcome::does_not_fit);
  const Layout proved = plan(odd_ring(), {.capacity = 23});
  CHECK(proved.outcome == Outcome::does_not_fit);
  CHECK(proved.lower_bound == 24);
  const Layout open = plan(odd_ring(), {.capacity = 23, .step_limit = 1});
  CHECK(open.outcome == Outcome::not_found_in_time);
  CHECK(open.lower_bound == 16);
  CHECK(is_valid(odd_ring(), open.offsets, open.bytes));
  const Options no_time = {cut_capacity, no_step_limit, std::chrono::seconds(0)};
  CHECK(plan(cut_rectangle(1, 200, 30, 3), no_time).outcome == Outcome::not_found_in_time);
}

TEST_CASE("planner: buffers that wait for each other yield no false proof") {
  const Buffers buffers = {
      {{{0, 2}}, 9, 4}, {{{1, 2}}, 5, 6}, {{{1, 5}}, 7, 8}, {{{0, 4}}, 2, 4}, {{{2, 7}}, 5, 2}};
  for (const std::int64_t capacity : {26, 27})
    CHECK(plan(buffers, {.capacity = capacity}).outcome == Outcome::fits);
}

TEST_CASE("planner: crowded buffers with coarse alignments get the tightest layout") {
  std::mt19937_64 random(11);
  for (int round = 0; round < 1500; ++round) {
    CAPTURE(round);
    Buffers buffers(5);
    for (Buffer& buffer : buffers) {
      const std::int64_t lower = draw(random, 0, 3);
      buffer = {{{lower, lower + draw(random, 1, 5)}}, draw(random, 1, 9), draw(random, 1, 8)};
    }
    const Layout layout = plan(buffers, {.step_limit = no_step_limit});
    REQUIRE(layout.lower_bound == layout.bytes);
    std::vector<std::int64_t> offsets;
    REQUIRE_FALSE(fits_by_trial(buffers, offsets, layout.bytes - 1));
  }
}

TEST_CASE("planner: the search agrees with trying every offset") {
  std::mt19937_64 random(10);
  int above_peak = 0;
  for (int round = 0; round < 2500; ++round) {
    CAPTURE(round);
    const Buffers buffers = small_problem(random);
    const Layout layout = plan(buffers, {.step_limit = no_step_limit});
    REQUIRE(is_valid(buffers, layout.offsets, layout.bytes));
    REQUIRE(layout.lower_bound == layout.bytes);
    if (layout.bytes == peak(buffers).bytes) continue;
    ++above_peak;
    std::vector<std::int64_t> offsets;
    REQUIRE_FALSE(fits_by_trial(buffers, offsets, layout.bytes - 1));
    REQUIRE(plan(buffers, {.capacity = layout.bytes - 1}).outcome == Outcome::does_not_fit);
    REQUIRE(plan(buffers, {.capacity = layout.bytes}).outcome == Outcome::fits);
  }
  CHECK(above_peak > 100);
}

TEST_CASE("planner: the pieces of a rectangle go back into it") {
  int beyond_heuristic = 0;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    CAPTURE(seed);
    const Buffers pieces = cut_rectangle(seed, 70, seed % 2 == 0 ? 0 : 30, static_cast<int>(seed % 3) * 4);
    for (const Buffers& buffers : {pieces, mirrored(pieces)}) {
      const Layout layout = plan(buffers, {.capacity = cut_capacity, .step_limit = 1'000'000});
      REQUIRE(layout.outcome == Outcome::fits);
      REQUIRE(is_valid(buffers, layout.offsets, cut_capacity));
      beyond_heuristic += layout.steps > 0 ? 1 : 0;
    }
  }
  CHECK(beyond_heuristic > 10);
}

TEST_CASE("planner: a problem too dense to tabulate still gets a layout") {
  Buffers buffers;
  for (std::int64_t index = 0; index < 20'000; ++index) buffers.push_back({{{index, index + 10'000}}, 4});
  const Layout layout = plan(buffers);
  CHECK(layout.bytes == 40'000);
  CHECK(layout.offsets[10'000] == layout.offsets[0]);
}

TEST_CASE("planner: extreme times work, and impossible buffers are refused") {
  using Limits = std::numeric_limits<std::int64_t>;
  CHECK(plan(Buffers{{{{Limits::min(), Limits::max()}}, 1}, {{{0, 1}}, max_total_bytes - 1}}).bytes ==
        max_total_bytes);
  const auto refused = [](const Buffers& buffers) { static_cast<void>(plan(buffers)); };
  CHECK_THROWS_WITH_AS(refused({{{{0, 1}}, -1}}), "buffer 0: the size is negative", std::invalid_argument);
  CHECK_THROWS_WITH(refused({{{{0, 1}}, 1, 0}}), "buffer 0: the alignment is below 1");
  CHECK_THROWS_WITH(refused({{{{2, 1}}, 1}}), "buffer 0: an interval ends before it starts");
  CHECK_THROWS_WITH(refused({{{{0, 1}}, 1}, {{{0, 1}}, Limits::max()}}), "buffer 1: too many bytes in all");
}

}  // namespace planner_tests
