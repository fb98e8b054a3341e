#include "placement.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "hoist/array/detail/large_stack.hpp"
#include "hoist/match/functions.hpp"
#include "hoist/pack/library.hpp"
#include "hoist/support/diagnostic.hpp"
#include "in_place.hpp"

namespace hoist::lower::detail {
namespace {

using array::detail::Expr;
using array::detail::Primitive;

/// Whether this operand of an expression is under the variables that it binds.
bool is_under_binder(const Expr& expr, std::size_t index) {
  return expr.is_loop() && index != 0 && index != 3;
}

/// For each expression, the most uses that it has under one binding of its variables. Two loops may have
/// equal bodies and yet share no value.
std::unordered_map<const Expr*, int> count_uses(const Expr& program) {
  using Binders = std::vector<const Expr*>;  // the loop that binds each level
  std::unordered_map<const Expr*, int> most;
  std::map<std::pair<const Expr*, const Expr*>, int> uses;
  for (std::vector<std::pair<const Expr*, Binders>> pending{{&program, {}}}; !pending.empty();) {
    const auto [expr, binders] = std::move(pending.back());
    pending.pop_back();
    const int count = ++uses[{expr, expr->free == 0 ? nullptr : binders[std::bit_width(expr->free) - 1]}];
    most[expr] = std::max(most[expr], count);
    for (std::size_t index = 0; count == 1 && index < expr->operands.size(); ++index) {
      Binders inner = binders;
      if (is_under_binder(*expr, index)) {
        inner.resize(static_cast<std::size_t>((*expr)[1].integer) + 1);
        inner.back() = expr;
        if (expr->is_fold()) inner[static_cast<std::size_t>((*expr)[4].integer)] = expr;
      }
      pending.emplace_back(expr->operands[index], std::move(inner));
    }
  }
  return most;
}

/// The expressions that stand, somewhere, directly in a loop whose variables they do not need.
Placement::Exprs find_invariants(const Expr& program) {
  using Occurrence = std::pair<const Expr*, std::uint64_t>;  // with the levels that its loop binds
  Placement::Exprs invariants;
  std::set<Occurrence> seen;
  for (std::vector<Occurrence> pending{{&program, 0}}; !pending.empty();) {
    const auto [expr, levels] = pending.back();
    pending.pop_back();
    if (!seen.emplace(expr, levels).second) continue;
    if (levels != 0 && (expr->free & levels) == 0) invariants.insert(expr);
    for (std::size_t index = 0; index < expr->operands.size(); ++index) {
      pending.emplace_back(
          expr->operands[index],
          is_under_binder(*expr, index) ? (*expr)[1].free | (expr->is_fold() ? (*expr)[4].free : 0) : levels);
    }
  }
  return invariants;
}

/// Whether it does no harm before a loop that turns out to be empty.
bool is_safe_before_loop(const Expr& expr, int& budget) {
  if (expr.is_speculable || expr.is_fold() || expr.is(Primitive::to_mem) ||
      expr.schedule != array::detail::Schedule::none)
    return true;
  const bool divides = expr.is(Primitive::div) || expr.is(Primitive::mod) || expr.is(Primitive::ceil_div);
  if (divides && !is_floating(expr.type.scalar()) && !expr[1].is(Primitive::constant)) return false;
  if (expr.is(Primitive::get) && expr[0].free == 0 && !expr[1].type.length().constant()) return false;
  return --budget > 0 && std::ranges::all_of(expr.operands, [&](const Expr* part) {
    return is_safe_before_loop(*part, budget);
  });
}

/// C compilers leave a call of their library in its loop, since it may set `errno`.
bool is_call_worth_moving(const Expr& expr) {
  int budget = 100;
  return expr.operation != nullptr && expr.operation->meaning.on_integers == nullptr &&
         is_safe_before_loop(expr, budget);
}

/// Whether it may need statements of its own. Any other expression is a part of those that use it.
bool has_statements(const Expr& expr) {
  return expr.is_fold() || expr.schedule != array::detail::Schedule::none || expr.is(Primitive::to_mem) ||
         expr.is(Primitive::list) || expr.is(Primitive::if_) || expr.is(Primitive::let);
}

/// The program as a term, with what is known of each node as its attributes.
class Mirror {
 public:
  explicit Mirror(const array::detail::Program& program)
      : parameters_(program.signature.parameters),
        uses_(count_uses(*program.body)),
        invariants_(find_invariants(*program.body)) {}

  const Term& term_of(const Expr& expr) {
    if (const auto known = terms_.find(&expr); known != terms_.end()) return known->second;
    return terms_.emplace(&expr, expr.operands.empty() ? leaf(expr) : call(expr)).first->second;
  }

  /// Adds the marks that `marked`, which was made of the term of `expr`, has.
  void read_marks(const Expr& expr, const Term& marked, Placement& placement) {
    if (!read_.emplace(&expr, marked.identity()).second) return;
    // One use of a variable is its loop's own.
    if (expr.is(Primitive::variable) && uses_.at(&expr) > 1) placement.used_variables.insert(&expr);
    const Term& own = term_of(expr);
    if (Placement::Exprs* marks = marks_named(marked, placement)) {
      if (marks == &placement.in_place && !own.attribute(overwritable_))
        throw support::InputError("the placement marks as 'inPlace' what is not 'overwritable'");
      marks->insert(&expr);
      return read_marks(expr, marked[0], placement);
    }
    if (expr.operands.empty() ? marked != own : !marked.is(own.symbol(), own.arity()))
      throw support::InputError({}, "the placement has changed the program",
                                "it may only wrap subterms in shared, hoisted and inPlace");
    for (std::size_t index = 0; index < expr.operands.size(); ++index)
      read_marks(expr[index], marked[index], placement);
  }

 private:
  static Placement::Exprs* marks_named(const Term& term, Placement& placement) {
    if (!term.is(Term::Kind::call) || term.arity() != 1) return nullptr;
    if (term.name() == "shared") return &placement.shared;
    if (term.name() == "hoisted") return &placement.hoisted;
    return term.name() == "inPlace" ? &placement.in_place : nullptr;
  }

  [[nodiscard]] Term leaf(const Expr& expr) const {
    if (expr.is(Primitive::parameter))
      return Term::call(parameters_[static_cast<std::size_t>(expr.integer)].name);
    if (expr.is(Primitive::variable)) return Term::call("x" + std::to_string(expr.integer));
    if (expr.is(Primitive::size)) return expr.sizes[0].to_term();
    if (expr.is(Primitive::list)) return Term::call("list");
    if (expr.type == array::Scalar::boolean) return pack::truth(expr.integer != 0);
    return is_floating(expr.type.scalar()) ? Term::real(expr.real) : Term::integer(expr.integer);
  }

  Term call(const Expr& expr) {
    std::vector<Term> operands;
    operands.reserve(expr.operands.size());
    for (const Expr* operand : expr.operands) operands.push_back(term_of(*operand));
    std::string_view name = expr.symbol();
    if (name.empty())
      name = expr.is(Primitive::list) ? "list" : expr.is(Primitive::let) ? "after" : "convert";

    std::vector<Term> facts;
    std::vector<Term> sizes;
    sizes.reserve(expr.sizes.size());
    for (const array::Size& size : expr.sizes) sizes.push_back(size.to_term());
    if (!sizes.empty()) facts.push_back(Term::call("sizes", {Term::list(sizes)}));
    const int uses = uses_.at(&expr);
    if (uses > 1) facts.push_back(Term::call("uses", {Term::integer(uses)}));
    if (invariants_.contains(&expr) && (uses > 1 || has_statements(expr) || is_call_worth_moving(expr)))
      facts.push_back(Term::call("invariant", {pack::truth(true)}));
    if (expr.is_fold() && updates_in_place(expr))
      facts.push_back(Term::call(overwritable_, {pack::truth(true)}));
    return Term::call(term::Symbol(name), operands).with_attributes(facts);
  }

  const term::Symbol overwritable_{"overwritable"};
  const std::vector<array::Parameter>& parameters_;
  std::unordered_map<const Expr*, int> uses_;
  Placement::Exprs invariants_;
  std::unordered_map<const Expr*, Term> terms_;
  std::set<std::pair<const Expr*, const void*>> read_;
};

}  // namespace

const Strategy<Term>& usual_placement() {
  static const Strategy<Term> strategy = [] {
    const std::pair<std::string_view, std::string_view> files[] = {
#include "placement_pack.inc"
    };
    pack::Registry registry;
    registry.add_pack("placement", std::string(files[0].second));
    return pack::Library(std::move(registry)).strategy("placeWork");
  }();
  return strategy;
}

Placement place_work(const array::detail::Program& program, const Strategy<Term>& strategy,
                     const RunOptions& options) {
  Mirror mirror(program);
  Term plain;
  array::detail::on_large_stack([&] { plain = mirror.term_of(*program.body); });
  const RewriteResult<Term> marked = run(strategy, plain, options);
  if (!marked)
    throw support::InputError("the placement of the work did not succeed: " + marked.failure().message());
  Placement placement;
  array::detail::on_large_stack([&] { mirror.read_marks(*program.body, *marked, placement); });
  return placement;
}

}  // namespace hoist::lower::detail
