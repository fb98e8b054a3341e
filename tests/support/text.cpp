#include <hoist/support/text.hpp>

#include <doctest/doctest.h>

#include "harness/harness.hpp"

using namespace hoist::support;

TEST_CASE("a character's length is 0 unless it is well formed") {
  CHECK(character_length("a\xFF") == 1);
  CHECK(character_length("é€") == 2);
  CHECK(character_length("🙂") == 4);
  for (const char* bad : {"", "\x80", "\xC0\x80", "\xED\xA0\x80", "\xE2\x82"})
    CHECK(character_length(bad) == 0);
}

TEST_CASE("Latin-1 becomes UTF-8") { CHECK(latin1_to_utf8("caf\xE9") == "café"); }
