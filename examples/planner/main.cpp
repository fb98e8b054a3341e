// Places one buffer in the gap of another's lifetime.

#include <hoist/planner/planner.hpp>
#include <iostream>
#include <vector>

int main() {
  namespace planner = hoist::loops::planner;
  const std::vector<planner::Buffer> buffers = {{.live = {{0, 2}, {7, 9}}, .size = 600, .alignment = 16},
                                                {.live = {{2, 7}}, .size = 400}};
  const planner::Layout layout = planner::plan(buffers, {.capacity = 1024});

  std::cout << layout.bytes << " bytes\n";
  return layout.outcome == planner::Outcome::fits && layout.bytes == 600 ? 0 : 1;
}
