#include <doctest/doctest.h>

#include <hoist/support/sha256.hpp>

#include "harness/harness.hpp"

TEST_CASE("sha256 agrees with sha256sum on either side of each padding boundary") {
  for (const std::size_t size : {0, 1, 55, 56, 63, 64, 65, 119, 120, 1000}) {
    std::string bytes;
    for (std::size_t i = 0; i < size; ++i) bytes += static_cast<char>(i * 37);
    const std::string expected = hoist::support::run_process({"sha256sum"}, {.input = bytes}).out;
    CHECK(hoist::support::sha256(bytes) == expected.substr(0, 64));
  }
}
