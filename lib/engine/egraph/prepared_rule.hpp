#pragma once

#include <memory>
#include <optional>

#include "hoist/core/name.hpp"
#include "hoist/match/detail/compiled_rule.hpp"

namespace hoist::egraph {

/// A rule, with what decides how it is run on an e-graph.
struct PreparedRule {
  /// Throws `support::InputError` if it cannot be run there.
  explicit PreparedRule(std::shared_ptr<const pack::Rule> rule);
  PreparedRule(const PreparedRule&) = delete;
  PreparedRule& operator=(const PreparedRule&) = delete;

  /// What is matched on the classes.
  [[nodiscard]] const pack::matching::CompiledRule& searched() const { return outline ? *outline : compiled; }

  std::shared_ptr<const pack::Rule> source;
  Name name;
  pack::matching::CompiledRule compiled;
  /// Set if the rule has binders. It is then applied to the term that each match of this outline shows.
  pack::Rule outline_source = {};
  std::optional<pack::matching::CompiledRule> outline;
  /// See `depth_of_patterns`.
  std::uint32_t depth = 0;
  /// Its conditions look at more of a class than its smallest term: they match patterns, or ask for facts.
  bool looks_into_classes = false;
  bool has_condition_patterns = false;
  bool reads_context = false;
  /// It calls, at some remove, a function that a subject answers for.
  bool asks_subject = false;
};

}  // namespace hoist::egraph
