#pragma once

#include <iostream>
#include <utility>
#include <vector>

/// Names each example that does not hold, and gives the exit status.
inline int report_examples(const std::vector<std::pair<const char*, bool>>& outcomes) {
  int status = 0;
  for (const auto& [name, holds] : outcomes) {
    if (holds) continue;
    std::cerr << "the example of " << name << " does not hold\n";
    status = 1;
  }
  return status;
}
