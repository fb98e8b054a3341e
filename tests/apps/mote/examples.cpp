#include <sstream>

#include "applications.hpp"

namespace mote_tests {

using hoist::test::source_path;

const std::map<std::string, std::uint64_t> example_passes = {{"vibration", 1536}, {"strokes", 48}};

std::string example_in_c(const std::string& name) {
  const Compilation result = hoist::mote::compile(hoist::mote::folder(source_path("examples/mote/" + name)),
                                                  {.passes = example_passes.at(name)});
  CHECK(result.warnings.empty());
  CHECK(result.memory.bytes == result.memory.lower_bound);
  CHECK(result.memory.bytes < result.memory.unshared_bytes);
  return result.c_source;
}

/// The same words, and numbers that agree to the digits printed.
void check_outputs_agree(const std::string& actual, const std::string& expected) {
  std::istringstream got(actual);
  std::istringstream wanted(expected);
  int words = 0;
  for (std::string left, right; wanted >> right; ++words) {
    REQUIRE(static_cast<bool>(got >> left));
    if (contains(right, ".")) {
      CHECK(std::stod(left) == doctest::Approx(std::stod(right)).epsilon(2e-4));
    } else {
      CHECK(left == right);
    }
  }
  std::string extra;
  CHECK_FALSE(static_cast<bool>(got >> extra));
  CHECK(words > 40);
}

TEST_CASE("mote: the examples agree with NumPy") {
  for (const char* python : {"/usr/bin/python3", "python3"}) {
    if (!hoist::support::find_program(python) ||
        !hoist::support::run_process({python, "-c", "import numpy"}).succeeded())
      continue;
    for (const auto& example : example_passes) {
      CAPTURE(example.first);
      check_outputs_agree(build_and_run(example_in_c(example.first), {"-O2"}),
                          output_of({python, source_path("examples/mote/reference.py"), example.first,
                                     std::to_string(example.second)}));
    }
    return;
  }
  MESSAGE("skipped: no Python with NumPy");
}

TEST_CASE("mote: the examples link for a Cortex-M with no malloc, and run there") {
  if (!hoist::support::find_program("arm-none-eabi-gcc")) {
    MESSAGE("skipped: no arm-none-eabi-gcc");
    return;
  }
  const std::string board = source_path("examples/mote/cortex-m/board");
  for (const auto& example : example_passes) {
    CAPTURE(example.first);
    const hoist::test::TemporaryDirectory folder;
    const std::string c_source = example_in_c(example.first);
    const std::string image = folder.file("image.elf");
    output_of({"arm-none-eabi-gcc", "-mcpu=cortex-m3", "-mthumb", "-Os", "-std=c99", "-pedantic", "-Wall",
               "-Wextra", "-Werror", "-fno-builtin-printf", "-nostartfiles", "--specs=nano.specs", "-T",
               board + ".ld", board + ".c", folder.write("out.c", c_source), "-lm", "-o", image});
    const std::string symbols = output_of({"arm-none-eabi-nm", image});
    CHECK(contains(symbols, "mote_arena"));
    CHECK_FALSE(contains(symbols, "alloc"));
    CHECK_FALSE(contains(symbols, "sbrk"));
    if (!hoist::support::find_program("qemu-system-arm")) {
      MESSAGE("not run: no qemu-system-arm");
      continue;
    }
    check_outputs_agree(
        output_of({"qemu-system-arm", "-M", "lm3s6965evb", "-nodefaults", "-display", "none", "-chardev",
                   "stdio,id=out", "-semihosting-config", "enable=on,chardev=out", "-kernel", image}),
        build_and_run(c_source));
  }
}

}  // namespace mote_tests
