#pragma once

#include <deque>
#include <memory>
#include <unordered_map>
#include <vector>

#include "hoist/match/clauses.hpp"
#include "hoist/pack/detail/calls.hpp"

namespace hoist::pack::detail {

class Workspace;

/// Makes what packs define into functions that conditions can call. Callers hold the workspace's lock.
class Callables {
 public:
  explicit Callables(Workspace& workspace) : workspace_(workspace) {}

  [[nodiscard]] std::vector<std::shared_ptr<const Function>> functions_of(const Body& body);
  /// The function or analysis whose first clause this is.
  [[nodiscard]] std::shared_ptr<const Function> function_of(const Clause& first);

  /// The strategy that a term such as `topdown(chunk(4))` stands for. While a variable has no value yet, `id`
  /// takes its place as a strategy.
  [[nodiscard]] Expression expression_of(const Term& applied, const Pack* within, std::size_t depth = 0);

 private:
  std::shared_ptr<const Function> function_of(const Definition& strategy);
  std::shared_ptr<const Function> function_of(const Term& applied, const Pack* within);

  Workspace& workspace_;
  std::unordered_map<const void*, std::shared_ptr<const Function>> functions_;
  std::deque<Clauses> clauses_;
};

/// The clauses, and the merges, that have the name of `first` in its pack.
[[nodiscard]] std::vector<const Clause*> clauses_named_as(const Clause& first);

}  // namespace hoist::pack::detail
