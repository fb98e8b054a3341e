#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hoist::trace {

/// A node without its children: all that is needed to print it, and for a codec to build it again.
/// With only a label, it prints as `label` or `label(a, b)`.
struct Form {
  /// The precedence of a node that never needs parentheses.
  static constexpr std::uint32_t tightest = 100;

  /// A name that is bound in some of the children, which refer to it by its de Bruijn index.
  struct Binder {
    /// The text before the name, such as `let `. The form's own text follows the name.
    std::string lead;
    /// A hint: a number is added where it would hide another name.
    std::string name;
    /// The name is bound in this child and those after it.
    std::uint32_t from_child = 0;

    /// Whether all their members are equal.
    friend bool operator==(const Binder&, const Binder&) = default;
  };

  /// The node's symbol, or the text of a literal.
  std::string label;
  /// For the codec alone: whatever else it needs to build the node.
  std::string data = {};
  /// The text before each child, then the text after the last. The last but one repeats for further
  /// children, so `{"[", ", ", "]"}` suits any list. A single piece stands in for the label.
  std::vector<std::string> text = {};
  /// How tightly the node binds its operands.
  std::uint32_t precedence = tightest;
  /// Child `i` goes in parentheses if its precedence is below `operands[i]`.
  std::vector<std::uint32_t> operands = {};
  /// Set for a node that binds a name.
  std::optional<Binder> binder = {};
  /// Set for a bound variable: 0 is the nearest binder.
  std::optional<std::uint32_t> variable = {};

  /// `a + b`, grouping to the left.
  [[nodiscard]] static Form infix(std::string label, std::string_view sign, std::uint32_t precedence);
  /// `-a`.
  [[nodiscard]] static Form prefix(std::string label, std::string_view sign, std::uint32_t precedence);

  /// Whether all their members are equal.
  friend bool operator==(const Form&, const Form&) = default;
};

}  // namespace hoist::trace
