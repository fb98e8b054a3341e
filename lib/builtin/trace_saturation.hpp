#pragma once

// Saturations: their growth into a trace, and their steps out of it again.

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include <hoist/builtin/replay.hpp>
#include <hoist/egraph/saturation.hpp>

namespace hoist::builtin::detail {

/// Those of a run that is observed.
[[nodiscard]] std::vector<trace::SaturationGrowth> saturations_of(Context& context);

/// Checks the steps that only a saturation makes: by a rule's second match, by a rule backwards, or with
/// facts that come from several equal terms.
class SaturationSteps {
 public:
  /// Whether the term that a rule has built is the recorded one.
  using IsBuiltAs = bool (*)(const Term& built, const Term& recorded);
  /// A recorded term as the rule saw it.
  using AsSeenBy = Term (*)(const pack::Rule& rule, const Term& recorded);

  /// Without the two functions, terms are taken as they are.
  SaturationSteps(trace::Trace& trace, const pack::Library& library, IsBuiltAs is_built_as = nullptr,
                  AsSeenBy as_seen_by = nullptr)
      : trace_(trace), library_(library), is_built_as_(is_built_as), as_seen_by_(as_seen_by) {}

  /// A strategy that gives `after` just where a step of that name may. Nothing if no pack has the rule.
  [[nodiscard]] std::optional<Strategy<Term>> find(const std::string& name, const Term& after);

 private:
  using RulePtr = std::shared_ptr<const pack::Rule>;

  const RulePtr& written(const std::string& name);
  bool holds(const RulePtr& rule, const Term& from, const Term& to, Context& context);
  void read_lemmas(Context& context);

  trace::Trace& trace_;
  const pack::Library& library_;
  IsBuiltAs is_built_as_;
  AsSeenBy as_seen_by_;
  std::unordered_map<std::string, RulePtr> rules_;
  /// The nested steps that hold, each given those before it. They are read at the first need.
  std::vector<egraph::Lemma> lemmas_;
  bool has_read_lemmas_ = false;
};

}  // namespace hoist::builtin::detail
