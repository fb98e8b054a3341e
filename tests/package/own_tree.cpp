#include <iostream>
#include <optional>
#include <span>
#include <vector>

#include <hoist/core.hpp>

/// A number, or the sum of its operands.
struct Sum {
  int value = 0;
  std::vector<Sum> operands;
};

template <>
struct hoist::Traversal<Sum> {
  static std::size_t arity(const Sum& sum) { return sum.operands.size(); }
  static const Sum& child(const Sum& sum, std::size_t index) { return sum.operands[index]; }
  static Sum rebuild(const Sum&, std::span<Sum> children) { return {0, {children.begin(), children.end()}}; }
};

int main() {
  const auto fold = hoist::rule<Sum>("fold", [](const Sum& sum) -> std::optional<Sum> {
    if (sum.operands.empty()) return std::nullopt;
    Sum total;
    for (const Sum& operand : sum.operands) {
      if (!operand.operands.empty()) return std::nullopt;
      total.value += operand.value;
    }
    return total;
  });
  const Sum one{1, {}};
  const auto result = hoist::norm(fold)(Sum{0, {one, Sum{0, {one, one}}}});
  if (!result) return 1;
  std::cout << (*result).value << '\n';
}
