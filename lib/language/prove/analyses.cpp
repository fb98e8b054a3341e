// Facts about unknown terms. All that is known of such a fact is its form, and that it keeps the analysis's
// claims.

#include <algorithm>
#include <array>

#include "execution.hpp"
#include "hoist/core/context.hpp"

namespace hoist::pack::proving {
namespace {

constexpr std::array<std::string_view, 5> sort_shapes{"<truth>", "<integer>", "<fraction>", "<float>",
                                                      "<float>"};

}  // namespace

void Execution::begin_induction(const Clauses& analysis, Node* root) {
  inducted_ = &analysis;
  root_ = root;
}

bool Execution::reaches(term::Symbol from, term::Symbol to, std::set<std::string_view>& seen) const {
  if (from == to) return true;
  if (!seen.insert(from.name()).second) return false;
  std::vector<const Clause*> clauses(meanings_.clauses_of(from).begin(), meanings_.clauses_of(from).end());
  for (const soundness::Claim& claim : meanings_.claims_of(from)) clauses.push_back(claim.source);
  const auto leads_there = [&](const Term& text) {
    return text && soundness::has_part(text, [&](const Term& part) {
             return part.is(term::Kind::call) && reaches(part.symbol(), to, seen);
           });
  };
  return std::ranges::any_of(clauses, [&](const Clause* clause) {
    return leads_there(clause->left) || leads_there(clause->right) ||
           std::ranges::any_of(clause->conditions, [&](const Condition& condition) {
             return leads_there(condition.value) || leads_there(condition.pattern);
           });
  });
}

/// The induction is on the size of the term. An analysis that does not depend on the one being proved is no
/// part of it.
bool Execution::may_assume(const Clauses& analysis, const Node* term) const {
  std::set<std::string_view> seen;
  return inducted_ == nullptr || term->is_part || !reaches(analysis.name(), inducted_->name(), seen);
}

Node* Execution::fact(const Clauses& analysis, Node* term) {
  term = resolved(term);
  if (const auto found = facts_.find({&analysis, term}); found != facts_.end()) return found->second;
  const hoist::detail::Override<bool> may_fail(must_match_, false);
  const std::span<const soundness::Claim> claims = meanings_.claims_of(analysis.name());
  const bool is_opaque = term->kind == Node::Kind::unknown || !claims.empty();
  if (assumes_claims_ && (!is_opaque || !may_assume(analysis, term)))
    return facts_[{&analysis, term}] = apply_first(analysis.rules(), call_of(analysis.name(), {term}));
  Node* result = facts_[{&analysis, term}] = any_fact(analysis);
  if (result == nullptr || !assumes_claims_) return result;
  const auto covers_domain = [&](const Clause* clause) {
    return clause->domain == setting_.domain ||
           (clause->domain == Domain::all && setting_.domain != Domain::reals);
  };
  if (claims.empty() || !std::ranges::all_of(meanings_.clauses_of(analysis.name()), covers_domain)) {
    grounds_.opaque.emplace(analysis.name().name());
    return result;
  }
  grounds_.claims.emplace(analysis.name().name());
  Node* value = value_of(term);
  for (const soundness::Claim& claim : value != nullptr ? claims : claims.first(0)) {
    std::vector<Node*> facts;
    for (const auto& asked : claim.analyses) facts.push_back(fact(*asked->clauses, term));
    if (const std::optional<z3::expr> formula = claimed(claim, value, facts)) path_.assume(*formula);
  }
  return result;
}

std::optional<z3::expr> Execution::claimed(const soundness::Claim& claim, Node* value,
                                           const std::vector<Node*>& facts) {
  if (std::ranges::count(facts, nullptr) != 0) return std::nullopt;
  const hoist::detail::Override<std::size_t> inside(meaning_depth_, meaning_depth_ + 1);
  std::vector<Node*> inputs{value};
  inputs.insert(inputs.end(), facts.begin(), facts.end());
  const Node* bound = apply(claim.conditions.rule(), list(std::move(inputs)));
  if (bound == nullptr) return std::nullopt;
  Scope scope;
  for (Node* parameter : bound->children) scope.push_back(as_data(parameter));
  const Node* answer = evaluate(claim.body, scope, false);
  if (answer == nullptr || !answer->number) return path_.context().bool_val(false);
  demand(*answer->number, Sort::truth);
  return answer->number->sort == Sort::truth ? answer->number->value : path_.context().bool_val(false);
}

Node* Execution::any_fact(const Clauses& analysis) {
  if (!shapes_.contains(&analysis)) throw NeedsShapes{&analysis};
  const std::vector<Term>& shapes = shapes_.at(&analysis);
  const std::size_t choice = path_.choose(shapes.size());
  return shapes[choice].name() == "<none>" ? nullptr : of_shape(shapes[choice]);
}

Node* Execution::of_shape(const Term& shape) {
  if (shape.name() == "<any>") return unknown();
  if (shape.name() == "<float>") return literal(arithmetic_.variable(arithmetic_.float_sort()));
  if (const auto* sort = std::ranges::find(sort_shapes, shape.name()); sort != sort_shapes.end())
    return literal(arithmetic_.variable(static_cast<Sort>(sort - sort_shapes.begin())));
  std::vector<Node*> children;
  for (const Term& child : shape.children()) children.push_back(of_shape(child));
  return tree(shape, std::move(children));
}

Term Execution::shape_of(Node* fact, std::size_t depth) {
  constexpr std::size_t deepest = 3;
  fact = resolved(fact);
  if (fact == nullptr) return Term::call("<none>");
  if (fact->kind == Node::Kind::unknown || !fact->attributes.empty()) return Term::call("<any>");
  if (fact->number) return Term::call(sort_shapes[static_cast<std::size_t>(fact->number->sort)]);
  if (depth == deepest) return Term::call("<any>");
  std::vector<Term> children;
  for (Node* child : fact->children) children.push_back(shape_of(child, depth + 1));
  return fact->label.is(term::Kind::string) ? fact->label : fact->label.rebuild(children).with_attributes({});
}

}  // namespace hoist::pack::proving
