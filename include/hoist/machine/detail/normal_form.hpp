#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "hoist/machine/rule_set.hpp"

namespace hoist::pack::engine {

class Tags;

/// A normal form as it lies in the machine's heap, for a reader that needs no `Term` of it.
class NormalForm {
 public:
  using Node = unsigned long;  // NOLINT(google-runtime-int): the machine's own type

  NormalForm(const Node* heap, const Tags& tags, Node root) : heap_(heap), tags_(tags), root_(root) {}

  [[nodiscard]] Node root() const { return root_; }

  /// Nodes of one kind have the same symbol and arity, which the kind's example shows.
  [[nodiscard]] static std::size_t kind_of(Node node) { return node >> 32U; }
  [[nodiscard]] const Term& example(std::size_t kind) const;

  /// For a numeral, how many nodes of its kind lie on its zero, a leaf of the next kind. Otherwise 0.
  [[nodiscard]] static std::uint32_t count_of(Node node) {
    return static_cast<std::int32_t>(node) < 0 ? -static_cast<std::uint32_t>(node) : 0;
  }
  /// Of a node that is no numeral.
  [[nodiscard]] const Node* children(Node node) const { return heap_ + static_cast<std::uint32_t>(node); }

 private:
  const Node* heap_;
  const Tags& tags_;
  Node root_;
};

/// Runs `rules.innermost()` on the machine, and shows `use` the result. False if the run has stopped, or if
/// the rules or the term do not suit the machine.
[[nodiscard]] bool with_normal_form(const RuleSet& rules, const Term& term, Context& context,
                                    const std::function<void(const NormalForm&)>& use);

}  // namespace hoist::pack::engine
