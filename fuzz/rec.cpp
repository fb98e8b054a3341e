#include <cstdint>
#include <hoist/rec/rec.hpp>
#include <hoist/support/diagnostic.hpp>
#include <hoist/support/files.hpp>

/// Reads a specification, and runs it a little way.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const hoist::support::TemporaryDirectory folder;
  const std::string text(data, data + size);
  // An include could name any file on the machine.
  if (text.find("#include") != std::string::npos && text.find_first_of("/.") != std::string::npos) return 0;
  try {
    const auto specification =
        hoist::pack::rec::load(hoist::support::make_source(folder.file("fuzz.rec"), text));
    for (const hoist::Term& term : specification.terms) {
      static_cast<void>(hoist::run(specification.rules.innermost(), term, {.fuel = 5000}));
    }
  } catch (const hoist::support::InputError&) {
    return 0;
  }
  return 0;
}
