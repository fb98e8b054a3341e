#pragma once

// What the calls in a rule or a clause stand for.

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "hoist/pack/detail/catalog.hpp"

namespace hoist::pack::detail {

/// The terms of a rule, a clause or a meaning. Any may be null.
struct Body {
  const Pack* pack;
  Term left;
  Term right;
  std::span<const Condition> conditions = {};
  bool is_clause = false;
};

[[nodiscard]] inline Body body_of(const Definition& rule) {
  return {rule.pack, rule.left, rule.right, rule.conditions};
}
[[nodiscard]] inline Body body_of(const Clause& clause) {
  return {clause.pack, clause.left, clause.right, clause.conditions, true};
}

/// One call. Just one of the last four is set.
struct Called {
  Term call;
  /// A standard or registered function.
  std::shared_ptr<const Function> function = nullptr;
  /// The first clause of a pack's function or analysis.
  const Clause* clause = nullptr;
  /// A strategy without parameters.
  const Definition* strategy = nullptr;
  /// In `$( )`: a rule, or what has parameters, without the term that it is applied to.
  Term applied = {};
};

/// A name that is unknown is left out. Throws `InputError` for one that is ambiguous.
[[nodiscard]] std::vector<Called> calls_in(const Body& body, Catalog& catalog);

}  // namespace hoist::pack::detail
