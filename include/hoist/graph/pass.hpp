#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hoist/core/options.hpp"
#include "hoist/graph/graph.hpp"

namespace hoist::pack {
class Library;
class Registry;
}  // namespace hoist::pack

namespace hoist::graph {

/// What an `Observer<Change>` is told of a step, as both its `before` and its `after`. At the start and the
/// end of a run, only `ir` is set.
struct Change {
  /// The graph that is being rewritten.
  Ir* ir = nullptr;
  /// The operation at which the rule applied.
  Op root = {};
  /// The value that took the root's place. It is null if the root was dead.
  Value replacement = {};
  /// The operations that the step made.
  std::span<const Op> created = {};
  /// The operations that have other operands now.
  std::span<const Op> modified = {};
  /// The operations that the step erased. They may have been freed.
  std::span<const Op> erased = {};
};

/// A strategy of a library's packs, for graphs. It is cheap to copy, and threads may share it. This whole
/// program adapts a small IR of its own, and runs a pass on it:
///
/// \include own_graph/main.cpp
///
/// A failure leaves the graph as it was. A limit or an exception leaves it as the last whole step did.
class Pass {
 public:
  /// Prepares a strategy expression. Throws `support::InputError` for one that has no meaning on a graph.
  Pass(const pack::Library& library, std::string_view expression);

  /// Rewrites the graph in place. Throws `support::InputError`, with the rule and its place, for an operation
  /// or an attribute that the IR does not know, and for a right side that is ill-typed.
  RewriteResult<Change> run(Ir& ir, const RunOptions& options = {}) const;

  /// The same, for a program whose `Graph` is specialised.
  template <AdaptedGraph G>
  RewriteResult<Change> run(G& program, const RunOptions& options = {}) const {
    Graph<G> adapter(program);
    return run(static_cast<Ir&>(adapter), options);
  }

  /// The operations that its rules name.
  [[nodiscard]] std::vector<term::Symbol> operations() const;

  /// What the library keeps of a strategy.
  class Compiled;

 private:
  std::shared_ptr<const Compiled> compiled_;
};

/// Says where a rule would apply in the graph, and where it comes nearest, at no more than `max_places` each.
[[nodiscard]] std::string why_not(Ir& ir, const pack::Library& library, std::string_view rule,
                                  std::size_t max_places = 5);

}  // namespace hoist::graph
