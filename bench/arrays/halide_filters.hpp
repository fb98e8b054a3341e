#pragma once

#include <vector>

#include "contest.hpp"

namespace bench {

/// A separable filter with repeated edges, on a square image.
struct Filter {
  std::vector<float> column;
  std::vector<float> row;
  int side = 0;
  float* in = nullptr;
  float* out = nullptr;
};

/// The filter under each of several Halide schedules, compiled for this machine.
std::vector<Contender> halide_contenders(const Filter& filter, int threads);

}  // namespace bench
