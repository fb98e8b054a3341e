#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "hoist/egraph/saturation.hpp"
#include "hoist/graph/pass.hpp"
#include "hoist/graph/rule.hpp"
#include "hoist/pack/library.hpp"
#include "hoist/pack/plan.hpp"
#include "several_roots.hpp"
#include "vocabulary.hpp"

namespace hoist::graph {

/// What `add_rule` registers. It is told from other natives by its type.
struct NativeRule {
  RuleFunction function;

  Strategy<Term> operator()(const pack::Arguments& arguments) const;
};

/// A choice of rules from packs.
struct RuleChoice {
  explicit RuleChoice(pack::RuleSet rules);

  pack::RuleSet all;
  /// For going on after a rule whose result cannot be placed, and for rules with several roots.
  std::vector<pack::RuleSet> each;
  std::vector<std::optional<RootFinder>> root_finders;
  /// The indices of the rules that have a finder.
  std::vector<std::size_t> with_several_roots;
};

/// A plan, for either the whole graph or one value.
struct Action {
  const pack::Plan* plan = nullptr;
  /// That of the plan, but `norm` for all that mean `greedy`.
  pack::Operation operation = pack::Operation::id;
  bool is_on_graph = false;
  bool can_fail = true;
  /// It may fail after it has changed the graph.
  bool needs_undo = false;
  Name name;
  std::vector<const Action*> operands;
  std::optional<RuleChoice> rules;
  const RuleFunction* native = nullptr;
  std::optional<egraph::Saturation> saturation;
};

class Pass::Compiled {
 public:
  Compiled(const pack::Library& library, std::string_view expression, bool is_on_graph);

  [[nodiscard]] const Action& root() const { return *root_; }
  /// The body of a recursive call, which is compiled when it is first reached.
  [[nodiscard]] const Action& target(const Action& call) const;
  [[nodiscard]] const Vocabulary& vocabulary() const { return vocabulary_; }

 private:
  const Action& compile(const pack::Plan& plan, bool is_on_graph) const;

  pack::Library library_;
  std::shared_ptr<const pack::Plan> plan_;
  Vocabulary vocabulary_;
  mutable std::mutex mutex_;
  mutable std::map<std::pair<const pack::Plan*, bool>, Action> actions_;
  const Action* root_;
};

}  // namespace hoist::graph
