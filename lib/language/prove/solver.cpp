#include "solver.hpp"

#include <algorithm>

#include "products.hpp"

namespace hoist::pack::proving {
namespace {

unsigned effort_of(unsigned round, unsigned first) { return first << (2 * round); }

Answer ask(z3::solver solver, const std::vector<z3::expr>& facts) {
  for (const z3::expr& fact : facts) solver.add(fact);
  Answer answer{solver.check()};
  if (answer.result == z3::sat) answer.model = solver.get_model();
  return answer;
}

z3::solver limited(Session& session, z3::solver solver, unsigned effort) {
  session.limit(solver, effort);
  return solver;
}

}  // namespace

Answer solve(Session& session, const std::vector<z3::expr>& facts, unsigned round) {
  session.check();
  z3::context& context = session.context();
  std::vector<z3::expr> simplified;
  for (const z3::expr& fact : facts) {
    if (simplified.emplace_back(fact.simplify()).is_false()) return {z3::unsat};
  }
  const std::vector<z3::expr> parts = parts_of(simplified);
  const auto step = [&](const char* name) { return z3::tactic(context, name); };
  if (std::ranges::any_of(parts, &z3::expr::is_fpa))
    return ask(limited(session, z3::solver(context), effort_of(round, 20'000'000)), simplified);
  if (std::ranges::any_of(parts, &z3::expr::is_bv)) {
    const z3::tactic prepare = step("simplify") & step("solve-eqs") & step("simplify") &
                               step("propagate-values") & step("solve-eqs");
    return ask(limited(session, (prepare & step("qfbv")).mk_solver(), effort_of(round, 20'000'000)), facts);
  }
  if (!is_hard(simplified)) return ask(session.plain_solver(effort_of(round, 500'000)), simplified);
  if (contradict_linearly(session, facts, effort_of(round, 500'000))) return {z3::unsat};
  return ask(limited(session, z3::solver(context), effort_of(round, 100'000)), simplified);
}

Answer solve_with_small_numbers(Session& session, std::vector<z3::expr> facts, unsigned round) {
  const int bound = 8 << (4 * round);
  const std::size_t count = facts.size();
  for (const z3::expr& part : parts_of(facts)) {
    if (part.is_arith() && part.is_const() && !part.is_numeral())
      facts.push_back(part >= -bound && part <= bound);
  }
  if (facts.size() == count) return {};
  return ask(limited(session, z3::solver(session.context()), effort_of(round, 200'000)), facts);
}

}  // namespace hoist::pack::proving
