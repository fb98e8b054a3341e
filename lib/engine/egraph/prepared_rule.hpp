#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "cut_rule.hpp"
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
  /// What is matched suits `PlainPattern`, and no condition looks for a pattern in a class.
  bool is_plain = false;
  /// Set if it is plain, and its conditions depend on nothing but classes.
  std::optional<CutRule> cut;
  /// Those that it asks of classes, at some remove.
  std::vector<const pack::Clauses*> analyses;
  bool reads_context = false;
  /// It calls, at some remove, a function that a subject answers for.
  bool asks_subject = false;
};

}  // namespace hoist::egraph
