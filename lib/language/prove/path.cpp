#include "path.hpp"

namespace hoist::pack::proving {

std::size_t Path::choose(std::size_t count) {
  if (count == 0) throw DeadEnd();
  if (position_ == script_.size()) script_.push_back({0, count});
  return script_[position_++].taken;
}

/// Only the easy facts are asked, so a path that is kept may still be impossible.
bool Path::may_hold(const z3::expr& condition) {
  if (is_hard({condition})) return true;
  for (; facts_told_ < facts_.size(); ++facts_told_) {
    const z3::expr fact = facts_[facts_told_].simplify();
    if (!is_hard({fact})) pruner_.add(fact);
  }
  pruner_.push();
  pruner_.add(condition);
  const bool is_possible = pruner_.check() != z3::unsat;
  pruner_.pop();
  return is_possible;
}

void Path::note(const z3::expr& simplified, bool holds) {
  const z3::expr atom = simplified.is_not() ? simplified.arg(0) : simplified;
  decided_.emplace(atom.id(), std::pair(atom, holds != simplified.is_not()));
}

bool Path::branch(const z3::expr& condition) {
  const z3::expr simplified = condition.simplify();
  if (simplified.is_true() || simplified.is_false()) return simplified.is_true();
  if (const auto found = decided_.find(simplified.is_not() ? simplified.arg(0).id() : simplified.id());
      found != decided_.end())
    return found->second.second != simplified.is_not();
  if (position_ == script_.size()) {
    session_.check();
    script_.push_back(!may_hold(simplified) ? Choice{1, 2} : Choice{0, may_hold(!simplified) ? 2U : 1U});
  }
  const bool holds = choose(2) == 0;
  note(simplified, holds);
  facts_.push_back(holds ? condition : !condition);
  return holds;
}

void Path::assume(const z3::expr& fact) {
  const z3::expr simplified = fact.simplify();
  if (simplified.is_false()) throw DeadEnd();
  if (simplified.is_true()) return;
  note(simplified, true);
  facts_.push_back(fact);
}

z3::expr Path::fresh(const z3::sort& sort) {
  return context().constant(context().int_symbol(++unknowns_), sort);
}

z3::expr Path::fresh_for(const z3::expr& key, const z3::sort& sort) {
  auto found = keyed_.find(key.id());
  if (found == keyed_.end()) found = keyed_.emplace(key.id(), std::pair(key, fresh(sort))).first;
  return found->second.second;
}

void explore(Session& session, const std::function<void(Path&)>& visit) {
  constexpr unsigned pruning_effort = 50'000;
  constexpr std::size_t most_paths = 200'000;
  z3::solver pruner = session.plain_solver(pruning_effort);
  std::vector<Path::Choice> script;
  for (std::size_t count = 0; count < most_paths; ++count) {
    session.check();
    pruner.push();
    try {
      Path path(session, pruner, script);
      visit(path);
    } catch (const DeadEnd&) {
      session.check();
    }
    pruner.pop();
    while (!script.empty() && ++script.back().taken >= script.back().count) script.pop_back();
    if (script.empty()) return;
  }
  throw Undecided{"it has too many cases"};
}

}  // namespace hoist::pack::proving
