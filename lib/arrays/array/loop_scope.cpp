#include "loop_scope.hpp"

#include <utility>

#include "analysis.hpp"
#include "hoist/match/stack.hpp"
#include "hoist/term/binders.hpp"

namespace hoist::array::detail {
namespace {

constexpr std::uint32_t max_walked_nodes = 20'000;

class LoopWalk {
 public:
  explicit LoopWalk(const std::function<Term(const Term&, const LoopScope&)>& replacement)
      : replacement_(replacement) {}

  Term walk(const Term& term) {
    if (Term replaced = replacement_(term, scope_)) return replaced;
    if (term.arity() == 0) return term;
    return pack::with_stack_room([&] { return walk_children(term); });
  }

 private:
  Term walk_children(const Term& term) {
    if (term.is(Term::Kind::lambda)) return function(term, {}, false, 0);
    if (term.is(Term::Kind::let)) {
      const Term value = walk(term[0]);
      const Term local = Term::fresh_local(term.symbol());
      scope_.variables.push_back({local});
      const Term body = walk(term::instantiate(term[1], local));
      scope_.variables.pop_back();
      return term::close_let(local, value, body);
    }
    const bool was_conditional = scope_.is_conditional;
    const bool may_skip = term.is(Term::Kind::call) && (term.name() == "if" || term.name() == "ifold");
    scope_.is_conditional = was_conditional || may_skip;
    const bool reduces = calls(term, Primitive::reduce);
    std::vector<Term> parts;
    for (const Term& part : term.children()) {
      parts.push_back(parts.empty() && is_loop(term)
                          ? function(part, term.children().back()[0], reduces, reduces ? 1 : 0)
                          : walk(part));
    }
    scope_.is_conditional = was_conditional;
    return term.rebuild(parts);
  }

  /// The counter is the parameter at `position`.
  Term function(const Term& lambda, const Term& count, bool reduces, int position) {
    const Term local = Term::fresh_local(lambda.symbol());
    const bool counts = position == 0 && !lambda.parameter_type();
    scope_.variables.push_back({local, counts ? count : Term(), reduces});
    const Term opened = term::instantiate(lambda[0], local);
    const Term body = position > 0 ? function(opened, count, reduces, position - 1) : walk(opened);
    scope_.variables.pop_back();
    return term::close_lambda(local, body, lambda.parameter_type());
  }

  const std::function<Term(const Term&, const LoopScope&)>& replacement_;
  LoopScope scope_;
};

}  // namespace

bool is_loop(const Term& term) {
  const bool is_map = calls(term, Primitive::map);
  if (!is_map && !calls(term, Primitive::reduce)) return false;
  return calls(term.children().back(), Primitive::indices) && term[0].is(Term::Kind::lambda) &&
         (is_map || (term[0][0].is(Term::Kind::lambda) && term.name() != "reduce"));
}

bool is_plain_map_loop(const Term& term) {
  return is_loop(term) && term.name() == "map" && !term[0].parameter_type();
}

Term map_loop(const Term& counter, const Term& body, const Term& count) {
  return Term::call("map", {term::close_lambda(counter, body), Term::call("indices", {count})});
}

bool holds(const Term& term, const Term& part) {
  bool is_found = false;
  term::for_each_subterm(term, [&](const Term& subterm, std::uint32_t /*binders*/) {
    is_found = is_found || subterm == part;
    return !is_found;
  });
  return is_found;
}

std::optional<std::int64_t> LoopScope::Variable::fixed_count() const {
  return count && count.is(Term::Kind::integer) ? std::optional(count.as_integer()) : std::nullopt;
}

Term replace_in_loops(const Term& term,
                      const std::function<Term(const Term&, const LoopScope&)>& replacement) {
  return LoopWalk(replacement).walk(term);
}

bool is_walkable(const Term& term) { return term.size() <= max_walked_nodes; }

}  // namespace hoist::array::detail
