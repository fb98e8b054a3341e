#include <cstdint>
#include <cstdlib>
#include <hoist/support/diagnostic.hpp>
#include <hoist/term.hpp>

/// Whatever parses must print as a text that parses to the same term.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  hoist::Term term;
  try {
    const auto source = hoist::support::decode_source("fuzz", std::string(data, data + size));
    term = hoist::term::parse(source, {.patterns = true});
  } catch (const hoist::support::InputError&) {
    return 0;
  }
  for (const std::size_t width : {0, 40}) {
    if (hoist::term::parse_pattern(hoist::term::print(term, {.width = width})) != term) std::abort();
  }
  return 0;
}
