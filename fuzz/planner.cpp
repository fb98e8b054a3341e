// Any CSV is refused with a diagnostic, or gets a valid layout that reads back as the same table.
#include <cstdint>
#include <cstdlib>

#include <hoist/planner/csv.hpp>
#include <hoist/support/diagnostic.hpp>

#include "../tests/arrays/planner/problems.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace hoist::loops::planner;
  Table table;
  try {
    table = read_csv(hoist::support::decode_source("input", std::string(data, data + size)));
  } catch (const hoist::support::InputError&) {
    return 0;
  }
  const Layout layout = plan(table.buffers, {.step_limit = 2000});
  if (!planner_problems::is_valid(table.buffers, layout.offsets, layout.bytes) ||
      layout.lower_bound > layout.bytes)
    std::abort();
  const std::string written = write_csv(table, layout);
  if (write_csv(read_csv(hoist::support::make_source("again", written)), layout) != written) std::abort();
  return 0;
}
