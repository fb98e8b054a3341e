#include <doctest/doctest.h>

#include <hoist/support/nearest_name.hpp>

#include "harness/harness.hpp"

using namespace hoist::support;

TEST_CASE("a misspelt name finds its neighbour, and an unrelated one finds nothing") {
  const std::vector<std::string> names = {"mapFission", "mapFusion", "beta", "eta", "id"};
  CHECK(nearest_name("mapFuson", names) == "mapFusion");
  CHECK(nearest_name("MAP_FUSION", names) == "mapFusion");
  CHECK(nearest_name("btea", names) == "beta");
  CHECK_FALSE(nearest_name("transpose", names));
  CHECK_FALSE(nearest_name("x", names));
  CHECK_FALSE(nearest_name("", names));
  CHECK(did_you_mean("di", names) == "did you mean 'id'?");
  CHECK(did_you_mean("id", {}).empty());
}
