#include <hoist/support/numbers.hpp>

#include <doctest/doctest.h>

#include <cmath>

#include "harness/harness.hpp"

using namespace hoist::support;

TEST_CASE("a real prints as the shortest text that reads back") {
  CHECK(shortest_text(0.1F) == "0.1");
  CHECK(shortest_text(2.0) == "2");
  CHECK(real_text(-2.0) == "-2.0");
  CHECK(real_text(1e100) == "1e+100");
  CHECK(real_text(-HUGE_VAL) == "-inf");
  CHECK(real_text(-std::nan("")) == "nan");
  for (const double value : {0.1, 5e-324, 1.7976931348623157e308, -0.0, HUGE_VAL}) {
    double back = 1;
    CHECK(parse_real(real_text(value), back) == std::errc());
    CHECK(back == value);
  }
}

TEST_CASE("text that is no double is refused") {
  double value = 0;
  for (const char* text : {"", "1x", " 1", "+1", "0x10", "1,5", "e5"})
    CHECK(parse_real(text, value) == std::errc::invalid_argument);
  CHECK(parse_real("1e-999", value) == std::errc::result_out_of_range);
  CHECK(parse_real("-1e999", value) == std::errc::result_out_of_range);
  CHECK(value == -HUGE_VAL);
  CHECK(parse_real("0.0e999", value) == std::errc());
}
