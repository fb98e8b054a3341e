// Any term is refused, or has a value or compiles to C.
#include <cstdint>

#include <hoist/array/interpreter.hpp>
#include <hoist/lower/generate.hpp>
#include <hoist/support/diagnostic.hpp>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace hoist;
  try {
    const Term program = term::parse(support::decode_source("input", std::string(data, data + size)));
    (void)lower::generate_c(program, "kernel");
    (void)array::evaluate(program, {.max_steps = 10'000});
  } catch (const support::InputError&) {
    return 0;
  } catch (const array::OutOfSteps&) {
    return 0;
  }
  return 0;
}
