// Any text compiles to C++, or is refused with a diagnostic.
#include <cstdint>
#include <cstdlib>

#include <hoist/tym/compiler.hpp>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace hoist;
  tym::Program program;
  try {
    program = tym::read_program(support::decode_source("input.tym", std::string(data, data + size)));
  } catch (const support::InputError&) {
    return 0;
  }
  static const Strategy<tym::Tree> optimiser = tym::optimiser();
  const RewriteResult<tym::Tree> optimised = optimiser(program.tree);
  if (!optimised) std::abort();
  program.tree = *optimised;
  if (tym::to_cpp(program).empty()) std::abort();
  return 0;
}
