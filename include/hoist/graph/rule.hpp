#pragma once

/// \file
/// Rules and analyses over graphs, in C++.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "hoist/core/analysis.hpp"
#include "hoist/graph/graph.hpp"
#include "hoist/pack/registry.hpp"

/// For `Facts`: a value's children are the operands of its definition.
template <>
struct hoist::Traversal<hoist::graph::Value> {
  /// Tells `Facts` to keep a fact until it is invalidated.
  static constexpr bool changes_in_place = true;
  /// The graph that the values are in.
  graph::Ir& ir;

  /// The number of operands of the value's definition, or 0 if it has none.
  [[nodiscard]] std::size_t arity(graph::Value value) const {
    const graph::Op op = ir.definition(value);
    return op ? ir.operand_count(op) : 0;
  }
  /// One operand of the value's definition.
  [[nodiscard]] graph::Value child(graph::Value value, std::size_t index) const {
    return ir.operand(ir.definition(value), index);
  }
  /// The value's id.
  static std::uint64_t identity(graph::Value value) { return value.id; }
};

namespace hoist::graph {

/// Where a rule is tried. The rule reads the graph through `ir()`, and must not change it.
class Site {
 public:
  /// The graph.
  [[nodiscard]] virtual Ir& ir() = 0;
  /// The value that the rule is tried on.
  [[nodiscard]] virtual Value value() = 0;
  /// The number of uses that a value has now.
  [[nodiscard]] virtual std::size_t use_count(Value value) = 0;
  /// Those uses. `ir().uses` may also list some that a step has done away with.
  [[nodiscard]] virtual std::vector<Use> uses(Value value) = 0;
  /// Analyses, kept until a step could change them.
  [[nodiscard]] virtual Facts<Value>& facts() = 0;
  /// A literal or an operation, as on a right side. It is only for `draft` and for the rule's result: the
  /// driver makes it once the rule has returned.
  [[nodiscard]] virtual Value draft(const Term& label, std::initializer_list<Value> operands) = 0;

 protected:
  ~Site() = default;
};

/// Gives what replaces `site.value()`, or null if the rule does not apply.
using RuleFunction = std::function<Value(Site& site)>;

/// Lets strategies name a rule that is written in C++. On a term, it fails.
void add_rule(pack::Registry& registry, std::string name, RuleFunction rule);

/// `base`, with `greedy`, `foldConstants`, `shareEqual` and the function `useCount`.
[[nodiscard]] pack::Registry registry(pack::Registry base = {});

}  // namespace hoist::graph
