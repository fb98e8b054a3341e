#pragma once

#include <array>
#include <functional>
#include <random>
#include <string>
#include <vector>

namespace hoist::test {

/// Draws the operations of a loop's body over few recent values and small constants, so that rules often
/// apply. None is ever undefined. `emit` gets LLVM's opcode and two operands, and gives the result's name.
inline void draw_arithmetic(
    std::mt19937& random, unsigned width, std::vector<std::string>& values,
    const std::function<std::string(const std::string&, const std::string&, const std::string&)>& emit) {
  const std::array<std::string, 16> opcodes{"add", "add", "sub", "sub",  "mul",  "mul",  "and",  "or",
                                            "xor", "xor", "shl", "lshr", "ashr", "udiv", "urem", "sdiv"};
  const auto value = [&] {
    return values[values.size() - 1 - random() % std::min<std::size_t>(values.size(), 3)];
  };
  const auto any = [&] {
    return random() % 3 == 0 ? std::to_string(std::array{0, 1, -1, 2, 8, 5, -128}[random() % 7]) : value();
  };
  for (int count = 0; count < 24; ++count) {
    const std::size_t choice = random() % opcodes.size();
    const std::string left = count % 6 == 0 ? values[random() % 2] : any();
    const std::string right =
        choice < 10 ? any() : std::to_string(choice < 13 ? random() % width : 1 + random() % 8);
    values.push_back(emit(opcodes[choice], left, right));
    if (opcodes[choice] == "sdiv") values.push_back(emit("srem", left, right));
  }
}

}  // namespace hoist::test
