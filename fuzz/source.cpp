// Any bytes decode to text that decodes to itself, or are refused with a diagnostic that renders.
#include <cstdint>
#include <cstdlib>

#include <hoist/support/diagnostic.hpp>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace hoist::support;
  SourcePtr source;
  try {
    source = decode_source("input", std::string(data, data + size));
  } catch (const InputError&) {
    return 0;
  }
  if (decode_source("again", source->text)->text != source->text) std::abort();
  if (Diagnostic{Severity::note, {source, size / 2, size}, "here"}.render().empty()) std::abort();
  return 0;
}
