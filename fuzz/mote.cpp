// Any application compiles, or is refused with a diagnostic that has a place.
// The input is a.py, pipeline.py, b.py and config.json, with a backquote between them.
#include <cstdint>
#include <cstdlib>
#include <map>
#include <sstream>

#include <hoist/mote/compiler.hpp>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace hoist;
  std::map<std::string, support::SourcePtr> files = {
      {"pipeline.py", support::make_source("pipeline.py", "[a.run]")}};
  std::istringstream input(std::string(data, data + size));
  for (const char* name : {"a.py", "pipeline.py", "b.py", "config.json"}) {
    if (std::string text; std::getline(input, text, '`')) files[name] = support::make_source(name, text);
  }
  try {
    const mote::Memory memory =
        mote::compile([&](const std::string& name) { return files[name]; }, {.fuse = size % 4 != 0}).memory;
    if (memory.lower_bound > memory.bytes || report(memory).empty() || draw_map(memory).empty()) std::abort();
  } catch (const support::InputError& error) {
    if (!error.diagnostics().at(0).place.source) std::abort();
  }
  return 0;
}
