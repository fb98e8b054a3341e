// Any text loads as a pack or is refused with diagnostics. One that loads can be checked and documented,
// and loads again from what a trace would carry.
#include <cstdint>
#include <cstdlib>

#include <hoist/lint/check.hpp>
#include <hoist/lint/document.hpp>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace hoist;
  pack::Registry registry;
  registry.add_pack("base", "rule ab: a => b\nstrategy deep(s) = s <+ one(deep(s))");
  pack::Library library(registry);
  const pack::Pack* loaded = nullptr;
  pack::CheckReport report;
  try {
    loaded = &library.load_text("input", std::string(data, data + size));
    report = pack::check(library, *loaded, {.fuel = 200});
  } catch (const support::InputError& error) {
    if (error.diagnostics().empty()) std::abort();
    return 0;
  }
  for (const pack::Finding& finding : report.findings) {
    if (!finding.diagnostic.place.source || finding.diagnostic.render().empty()) std::abort();
  }
  if (pack::document(*loaded).empty()) std::abort();
  pack::Library(registry).restore(library.save());
  return 0;
}
