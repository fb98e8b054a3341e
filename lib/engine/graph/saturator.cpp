#include "saturator.hpp"

namespace hoist::graph {
namespace {

/// One step of an explanation, with the whole term after it.
struct Stage {
  Name rule;
  Term whole;
};

std::vector<Stage> stages_of(const Term& input, std::span<const egraph::Move> moves) {
  std::vector<Stage> stages;
  std::vector<std::size_t> path;
  const auto replaced = [&](const auto& self, const Term& term, std::size_t level, const Term& part) -> Term {
    if (level == path.size()) return part;
    return term.with_child(path[level], self(self, term[path[level]], level + 1, part));
  };
  Term whole = input;
  for (const egraph::Move& move : moves) {
    if (move.kind == egraph::Move::Kind::down) {
      path.push_back(move.index);
    } else if (move.kind == egraph::Move::Kind::up) {
      path.pop_back();
    } else {
      // A leaf has other uses, which a further step at it would change too.
      if (!stages.empty() && whole.arity() == 0) stages.pop_back();
      whole = replaced(replaced, whole, 0, move.after);
      stages.push_back({move.rule, whole});
    }
  }
  return stages;
}

}  // namespace

Region Saturator::region_at(Value root, bool opens_shared) {
  return {editor_, rewriter_.subject(), vocabulary_, root, opens_shared};
}

egraph::Result Saturator::search(const Action& action, Region& region, Value root) {
  const Placer::Sketches sketches(rewriter_.placer());
  const auto complete = [&](const pack::Rule& rule, const Term& matched, const Term& result) {
    const Term& type = matched.attribute(CommonAttributes::get().type);
    rewriter_.subject().start(root);
    // A matched integer takes the type of its new place.
    const bool is_retyped = result.is_integer() && result.attribute(CommonAttributes::get().use_count);
    const pack::Subject::Node node = region.draft(is_retyped ? result.with_attributes({}) : result, false);
    const Value made = rewriter_.sketch(Name(rule.name), rule.place, root, node, type);
    return made ? region.describe(made) : Term();
  };
  return action.saturation->run_completing(region.term(), context_, complete);
}

Status Saturator::follow(const Action& action, const egraph::Result& result, Region& region, Value& focus) {
  const std::vector<Stage> stages = stages_of(region.term(), result.explanation);
  Status status = Status::unchanged;
  for (const Stage& stage : stages) {
    const bool is_last = &stage == &stages.back();
    region.read_again(focus);
    rewriter_.subject().start(focus);
    // A step backwards may need a leaf that the step before has stopped using.
    const hoist::detail::Override<std::span<const Op>> sparing(
        editor_.spared, is_last ? std::span<const Op>() : region.leaf_operations());
    const Status step = rewriter_.replace(stage.rule, action.plan->place, focus,
                                          region.draft(stage.whole, !is_last), region.leaf_operations());
    if (step == Status::stopped) return step;
    if (step == Status::changed) status = step;
  }
  return status;
}

/// A value that has other uses stays, so at first it is a leaf, and any cheaper term is a gain. A second
/// search looks into such values, and its result is taken only if it is sure to be better.
Status Saturator::apply(const Action& action, Value& focus) {
  covered_.clear();
  const egraph::Options& options = action.saturation->options();
  Status status = options.sketch ? Status::failed : Status::unchanged;
  for (const bool opens_shared : {false, true}) {
    if (!Region::may_hold(editor_.ir(), vocabulary_, focus)) break;
    Region region = region_at(focus, opens_shared);
    if (!opens_shared) covered_.assign(region.own_operations().begin(), region.own_operations().end());
    const egraph::Result result = search(action, region, focus);
    if (context_.stopped()) return Status::stopped;
    if (result.term) {
      const std::size_t most = options.cost ? 0 : region.own_operations().size() - 1;
      if (opens_shared && !options.sketch && region.operations_for(result.term) > most) break;
      const Status followed = follow(action, result, region, focus);
      if (followed == Status::stopped || options.sketch) return followed;
      if (followed == Status::changed) status = followed;
      // It has become a value that was there, which gets a turn of its own.
      if (result.term.arity() == 0) break;
    }
    if (!region.has_shared_leaves()) break;
  }
  return status;
}

}  // namespace hoist::graph
