#pragma once

#include <map>
#include <string>
#include <vector>

#include "hoist/pack/library.hpp"

namespace hoist::pack::soundness {

/// A whole program, just before and just after one rule fired in it.
struct TestStep {
  Term before;
  Term after;
};

/// Runs a pack's tests, and keeps a few steps of each of its rules, by name. The cheapest to evaluate come
/// first.
[[nodiscard]] std::map<std::string, std::vector<TestStep>> steps_in_tests(const Library& library,
                                                                          const Pack& pack);

}  // namespace hoist::pack::soundness
