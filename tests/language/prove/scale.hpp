#pragma once

#include <cstddef>
#include <string>

#include "hoist/support/system.hpp"

/// How many random cases to try: `usual`, times `HOIST_TEST_SCALE` if that is set.
inline std::size_t scaled_count(std::size_t usual) {
  const std::string factor = hoist::support::environment_value("HOIST_TEST_SCALE");
  return factor.empty() ? usual : usual * std::stoul(factor);
}
