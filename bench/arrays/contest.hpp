// Times several ways to compute one array, in turns, and checks what each computed.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace bench {

struct Contender {
  std::string name;
  std::function<void()> run;
  double best_seconds = HUGE_VAL;
};

inline std::vector<float> random_floats(long count) {
  static std::mt19937 generator(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same data in every run
  std::vector<float> values(static_cast<std::size_t>(count));
  for (float& value : values) value = std::uniform_real_distribution<float>(-1, 1)(generator);
  return values;
}

/// Keeps each contender's best time over `rounds` turns. Each writes to `out`; the program ends if what one
/// writes is further than `tolerance` from `expected`.
inline void hold_contest(std::vector<Contender>& contenders, std::vector<float>& out,
                         const std::vector<float>& expected, float tolerance, int rounds) {
  using Clock = std::chrono::steady_clock;
  for (int round = 0; round < rounds; ++round) {
    for (Contender& contender : contenders) {
      if (round == 0) std::ranges::fill(out, NAN);
      // The threads of the contender before spin for a while when they have finished.
      std::this_thread::sleep_for(std::chrono::milliseconds(120));
      const Clock::time_point turn_ends = Clock::now() + std::chrono::milliseconds(120);
      do {
        const Clock::time_point start = Clock::now();
        contender.run();
        contender.best_seconds =
            std::min(contender.best_seconds, std::chrono::duration<double>(Clock::now() - start).count());
      } while (Clock::now() < turn_ends);
      const auto is_close = [&](float left, float right) { return std::abs(left - right) <= tolerance; };
      if (round == 0 && !std::ranges::equal(out, expected, is_close)) {
        std::fprintf(stderr, "%s computed a wrong result\n", contender.name.c_str());
        std::exit(1);
      }
    }
  }
}

}  // namespace bench
