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

/// What an `Observer<Change>` hears of a step, as both its `before` and its `after`. At the start and the
/// end of a run, only `ir` is set.
struct Change {
  Ir* ir = nullptr;
  /// The operation at which the rule applied, and the value that took its place: null if it was dead.
  Op root = {};
  Value replacement = {};
  std::span<const Op> created = {};
  /// Those that have other operands now.
  std::span<const Op> modified = {};
  /// These may have been freed.
  std::span<const Op> erased = {};
};

/// A strategy of a library's packs, for graphs. It is cheap to copy, and threads may share it.
///
///     pack::Library library(graph::registry());
///     library.load("peepholes.hoist");
///     const graph::Pass pass(library, "greedy(rules)");
///     const auto result = pass.run(function, {.fuel = 100'000});
///
/// A failure leaves the graph as it was. A limit or an exception leaves it as the last whole step did.
class Pass {
 public:
  /// Throws `support::InputError` for a strategy that has no meaning on a graph.
  Pass(const pack::Library& library, std::string_view expression);

  /// Throws `support::InputError`, with the rule and its place, for an operation or an attribute that the
  /// IR does not know, and for a right side that is ill-typed.
  RewriteResult<Change> run(Ir& ir, const RunOptions& options = {}) const;

  template <AdaptedGraph G>
  RewriteResult<Change> run(G& program, const RunOptions& options = {}) const {
    Graph<G> adapter(program);
    return run(static_cast<Ir&>(adapter), options);
  }

  /// The operations that its rules name.
  [[nodiscard]] std::vector<term::Symbol> operations() const;

  class Compiled;

 private:
  std::shared_ptr<const Compiled> compiled_;
};

/// Says where a rule would apply in the graph, and where it comes nearest, at no more than `max_places` each.
[[nodiscard]] std::string why_not(Ir& ir, const pack::Library& library, std::string_view rule,
                                  std::size_t max_places = 5);

}  // namespace hoist::graph
