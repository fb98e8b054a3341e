#include <doctest/doctest.h>

#include <hoist/support/diagnostic.hpp>

#include "harness/harness.hpp"

using namespace hoist::support;
using hoist::test::contains;

namespace {

std::string as_utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8U : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8U);
  }
  return bytes;
}

std::string refusal_of(const std::string& bytes) {
  try {
    return "accepted " + decode_source("f", bytes)->text;
  } catch (const InputError& error) {
    return error.diagnostics().front().place.to_string() + " " + error.diagnostics().front().message;
  }
}

}  // namespace

TEST_CASE("every encoding and line end gives the same text") {
  const std::string text = "f(é,\n\n€ 🙂)\n";
  CHECK(decode_source("f", text)->text == text);
  CHECK(decode_source("f", "\xEF\xBB\xBF" + text)->text == text);
  CHECK(decode_source("f", "f(é,\r\n\r€ 🙂)\r")->text == text);
  for (const bool big_endian : {false, true}) {
    CHECK(decode_source("f", as_utf16(u"f(é,\r\n\r\n€ 🙂)\r\n", big_endian))->text == text);
    CHECK(decode_source("f", as_utf16(u"\uFEFFf(é,\n\n€ 🙂)\n", big_endian))->text == text);
    CHECK(decode_source("f", as_utf16(u"x", big_endian))->text == "x");
  }
  CHECK(decode_source("f", "")->text.empty());
}

TEST_CASE("any number of byte order marks is dropped") {
  std::string marks = "\xEF\xBB\xBF";
  for (int doubling = 0; doubling < 22; ++doubling) marks += marks;
  CHECK(decode_source("f", marks + "x")->text == "x");
}

TEST_CASE("bytes that are not text are refused at their place") {
  for (const char* bad :
       {"\xE9 ", "\x80", "\xC0\x80", "\xE0\x80\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE2\x82"}) {
    CHECK(refusal_of(std::string("a\r\né") + bad) == "f:2:2 invalid UTF-8");
  }
  CHECK(refusal_of(as_utf16(u"\uFEFFab\xD800z", false)) == "f:1:3 invalid UTF-16");
  CHECK(refusal_of(as_utf16(u"\uFEFFab", true) + "c") == "f:1:3 invalid UTF-16");
  CHECK(contains(refusal_of(std::string("some text\0 and more", 19)), "f:1:10 this is not text"));
}

TEST_CASE("a place counts lines and code points from 1") {
  const SourcePtr source = make_source("f", "ab\né x\n");
  CHECK(Place{source, 0}.to_string() == "f:1:1");
  CHECK(Place{source, 2}.to_string() == "f:1:3");
  CHECK(Place{source, 6}.to_string() == "f:2:3");
  CHECK(Place{source, 99}.to_string() == "f:3:1");
  CHECK(Place{source, 6, 1}.text() == "x");
  CHECK(Place{}.to_string().empty());
}
