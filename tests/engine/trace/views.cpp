#include <doctest/doctest.h>

#include <hoist/trace/views.hpp>

#include "harness/harness.hpp"

TEST_CASE("views give the kept steps, and those of one rule") {
  const hoist::trace::Trace trace =
      hoist::trace::read(hoist::test::source_path("tests/engine/trace/fixtures/version-1.jsonl"));
  CHECK(hoist::trace::kept_steps(trace).size() == 3);
  CHECK(trace.describe(hoist::trace::kept_steps(trace)[0]) == "step 1: fuse at 1.0.1.2");
  std::string found;
  for (const hoist::trace::Event& step : hoist::trace::steps_of(trace, "dropZero"))
    found += trace.describe(step);
  CHECK(found == "step 3: dropZero at 1.0.1.0");
}
