#include <sstream>

#include "applications.hpp"
#include "harness/needs.hpp"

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

const auto numpy_python = hoist::test::python_with("numpy");
const auto needs_arm_compiler =
    hoist::test::needs(hoist::support::find_program("arm-none-eabi-gcc"), "arm-none-eabi-gcc");

/// Returns the path of the image.
std::string link_for_cortex_m(const std::string& c_source, const hoist::test::TemporaryDirectory& folder) {
  const std::string board = source_path("examples/mote/cortex-m/board");
  std::string image = folder.file("image.elf");
  output_of({"arm-none-eabi-gcc", "-mcpu=cortex-m3", "-mthumb", "-Os", "-std=c99", "-pedantic", "-Wall",
             "-Wextra", "-Werror", "-fno-builtin-printf", "-nostartfiles", "--specs=nano.specs", "-T",
             board + ".ld", board + ".c", folder.write("out.c", c_source), "-lm", "-o", image});
  return image;
}

TEST_CASE("mote: the examples agree with NumPy" * hoist::test::needs(numpy_python, "NumPy")) {
  for (const auto& example : example_passes) {
    CAPTURE(example.first);
    check_outputs_agree(build_and_run(example_in_c(example.first), {"-O2"}),
                        output_of({*numpy_python, source_path("examples/mote/reference.py"), example.first,
                                   std::to_string(example.second)}));
  }
}

TEST_CASE("mote: the examples link for a Cortex-M with no malloc" * needs_arm_compiler) {
  for (const auto& example : example_passes) {
    CAPTURE(example.first);
    const hoist::test::TemporaryDirectory folder;
    const std::string symbols =
        output_of({"arm-none-eabi-nm", link_for_cortex_m(example_in_c(example.first), folder)});
    CHECK(contains(symbols, "mote_arena"));
    CHECK_FALSE(contains(symbols, "alloc"));
    CHECK_FALSE(contains(symbols, "sbrk"));
  }
}

TEST_CASE("mote: the examples run on a Cortex-M" * needs_arm_compiler *
          hoist::test::needs(hoist::support::find_program("qemu-system-arm"), "qemu-system-arm")) {
  for (const auto& example : example_passes) {
    CAPTURE(example.first);
    const hoist::test::TemporaryDirectory folder;
    const std::string c_source = example_in_c(example.first);
    check_outputs_agree(output_of({"qemu-system-arm", "-M", "lm3s6965evb", "-nodefaults", "-display", "none",
                                   "-chardev", "stdio,id=out", "-semihosting-config", "enable=on,chardev=out",
                                   "-kernel", link_for_cortex_m(c_source, folder)}),
                        build_and_run(c_source));
  }
}

}  // namespace mote_tests
