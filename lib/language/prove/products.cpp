#include "products.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <unordered_map>

namespace hoist::pack::proving {
namespace {
namespace products {

/// The ids of its unknowns, in order.
using Monomial = std::vector<unsigned>;
using Polynomial = std::map<Monomial, std::int64_t>;

/// Thrown for what is no polynomial with small coefficients.
struct Unsuitable {};

void add_to(Polynomial& sum, const Polynomial& part, std::int64_t factor = 1) {
  for (const auto& [monomial, coefficient] : part) {
    std::int64_t scaled = 0;
    std::int64_t& total = sum[monomial];
    if (__builtin_mul_overflow(coefficient, factor, &scaled) || __builtin_add_overflow(total, scaled, &total))
      throw Unsuitable();
    if (total == 0) sum.erase(monomial);
  }
}

Polynomial product(const Polynomial& a, const Polynomial& b) {
  constexpr std::size_t most_terms = 4000;
  if (a.size() * b.size() > most_terms) throw Unsuitable();
  Polynomial result;
  for (const auto& [left, factor] : a) {
    for (const auto& [right, coefficient] : b) {
      Monomial both(left.size() + right.size());
      std::ranges::merge(left, right, both.begin());
      add_to(result, {{both, coefficient}}, factor);
    }
  }
  return result;
}

/// The terms that `factor` divides, divided by it.
Polynomial cofactor(const Polynomial& whole, const Monomial& factor) {
  Polynomial result;
  for (const auto& [monomial, coefficient] : whole) {
    if (!std::ranges::includes(monomial, factor)) continue;
    Monomial rest;
    std::ranges::set_difference(monomial, factor, std::back_inserter(rest));
    result[rest] = coefficient;
  }
  return result;
}

bool is_constant(const Polynomial& polynomial) {
  return polynomial.empty() || polynomial.rbegin()->first.empty();
}

class Lineariser {
 public:
  Lineariser(Session& session, unsigned effort)
      : session_(session), context_(session.context()), effort_(effort) {}

  bool contradict(const std::vector<z3::expr>& facts, unsigned restarts = 2) {
    z3::goal goal(context_);
    for (const z3::expr& fact : facts) goal.add(fact);
    z3::params expand(context_);
    expand.set("som", true);
    const auto step = [&](const char* name) { return z3::tactic(context_, name); };
    const z3::tactic simplify = z3::with(step("simplify"), expand);
    const z3::apply_result prepared = (simplify & step("propagate-values") & step("solve-eqs") & simplify &
                                       step("elim-term-ite") & simplify)(goal);
    std::vector<z3::expr> formulas;
    for (int i = 0; i < static_cast<int>(prepared[0].size()); ++i) formulas.push_back(prepared[0][i]);
    z3::solver solver = session_.plain_solver(effort_);
    abstract(formulas, solver);
    if (solver.check() == z3::unsat) return true;
    const auto rounds = lemmas_in_rounds();
    if (refine(solver, rounds[0])) return true;
    // An equation lets the next attempt replace an unknown inside products, which no lemma can do.
    const std::size_t count = formulas.size();
    for (const Polynomial& part : restarts > 0 ? cofactors_ : std::set<Polynomial>()) {
      solver.push();
      solver.add(linear(part) != 0);
      if (refine(solver, rounds[0])) formulas.push_back(multiplied_out(part) == 0);
      solver.pop();
    }
    if (formulas.size() > count && Lineariser(session_, effort_).contradict(formulas, restarts - 1))
      return true;
    return refine(solver, rounds[1]);
  }

 private:
  using Pair = std::pair<Polynomial, Polynomial>;

  const Polynomial& polynomial(const z3::expr& sum) {
    if (const auto found = polynomials_.find(sum.id()); found != polynomials_.end()) return found->second;
    const Z3_decl_kind kind = sum.decl().decl_kind();
    Polynomial result;
    if (std::int64_t value = 0; sum.is_numeral() && sum.is_numeral_i64(value)) {
      add_to(result, {{{}, value}});
    } else if (kind == Z3_OP_MUL) {
      result = {{{}, 1}};
      for (unsigned i = 0; i < sum.num_args(); ++i) result = product(result, polynomial(sum.arg(i)));
    } else if (kind == Z3_OP_ADD || kind == Z3_OP_SUB || kind == Z3_OP_UMINUS) {
      for (unsigned i = 0; i < sum.num_args(); ++i)
        add_to(result, polynomial(sum.arg(i)), kind == Z3_OP_ADD || (kind == Z3_OP_SUB && i == 0) ? 1 : -1);
    } else {
      // A large numeral is an unknown here, and itself again in the formulas.
      result = {{{sum.id()}, 1}};
      unknowns_.emplace(Monomial{sum.id()}, sum);
    }
    return polynomials_[sum.id()] = result;
  }

  z3::expr linear(const Polynomial& polynomial) {
    z3::expr_vector terms(context_);
    terms.push_back(context_.int_val(0));
    for (const auto& [monomial, coefficient] : polynomial) {
      const z3::expr factor = context_.int_val(coefficient);
      if (!monomial.empty() && !unknowns_.contains(monomial))
        unknowns_.emplace(monomial,
                          context_.int_const(("product " + std::to_string(unknowns_.size())).c_str()));
      terms.push_back(monomial.empty() ? factor : factor * unknowns_.at(monomial));
    }
    return z3::sum(terms);
  }

  z3::expr multiplied_out(const Polynomial& polynomial) const {
    z3::expr sum = context_.int_val(0);
    for (const auto& [monomial, coefficient] : polynomial) {
      z3::expr term = context_.int_val(coefficient);
      for (const unsigned unknown : monomial) term = term * unknowns_.at({unknown});
      sum = sum + term;
    }
    return sum;
  }

  void abstract(const std::vector<z3::expr>& formulas, z3::solver& solver) {
    z3::expr_vector from(context_);
    z3::expr_vector to(context_);
    for (const z3::expr& part : parts_of(formulas)) {
      if (!part.is_int() && !part.is_bool()) throw Unsuitable();
      if (!part.is_bool() || part.num_args() != 2 || !part.arg(0).is_int()) continue;
      Polynomial difference = polynomial(part.arg(0));
      add_to(difference, polynomial(part.arg(1)), -1);
      from.push_back(part);
      to.push_back(part.decl()(linear(difference), context_.int_val(0)));
      if (!is_constant(difference)) atoms_.insert(difference);
    }
    for (z3::expr formula : formulas) solver.add(formula.substitute(from, to));
    for (const auto& entry : unknowns_) present_.insert(entry.first);
  }

  std::set<Pair> candidates() {
    std::set<Monomial> factors;
    std::set<Pair> pairs;
    for (const Monomial& monomial : present_) {
      for (std::size_t i = 0; monomial.size() > 1 && i < monomial.size(); ++i) {
        Monomial rest = monomial;
        rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(i));
        factors.insert({rest, {monomial[i]}});
        pairs.insert({{{{monomial[i]}, 1}}, {{rest, 1}}});
      }
    }
    for (const Monomial& factor : factors) {
      std::set<Polynomial> cofactors;
      for (const Polynomial& atom : atoms_) {
        pairs.insert({{{factor, 1}}, atom});
        if (Polynomial part = cofactor(atom, factor); !is_constant(part)) cofactors.insert(std::move(part));
      }
      for (auto first = cofactors.begin(); first != cofactors.end(); ++first) {
        pairs.insert({{{factor, 1}}, *first});
        if (first->size() > 1) cofactors_.insert(*first);
        for (auto second = cofactors.begin(); second != first; ++second) {
          for (const int sign : {1, -1}) {
            Polynomial both = *first;
            add_to(both, *second, sign);
            if (!is_constant(both)) pairs.insert({{{factor, 1}}, both});
          }
        }
      }
    }
    for (auto first = atoms_.begin(); first != atoms_.end(); ++first) {
      for (auto second = atoms_.begin(); second != std::next(first); ++second)
        pairs.insert({*first, *second});
    }
    return pairs;
  }

  /// First those that bring in no new product; then those that have some of the facts' own.
  std::array<std::vector<z3::expr>, 2> lemmas_in_rounds() {
    std::array<std::vector<z3::expr>, 2> rounds;
    for (const auto& [first, second] : candidates()) {
      session_.check();
      const Polynomial both = product(first, second);
      std::size_t known = 0;
      std::size_t novel = 0;
      for (const auto& entry : both) {
        if (entry.first.size() > 1) ++(present_.contains(entry.first) ? known : novel);
      }
      if (novel == 0 || (known > 0 && first.size() == 1))
        rounds[novel == 0 ? 0 : 1].push_back(lemma(linear(first), linear(second), linear(both)));
    }
    rounds[1].insert(rounds[1].end(), rounds[0].begin(), rounds[0].end());
    return rounds;
  }

  static z3::expr lemma(const z3::expr& s, const z3::expr& t, const z3::expr& st) {
    return z3::implies(s == 0 || t == 0, st == 0) && z3::implies(s >= 1 && t >= 1, st >= s + t - 1) &&
           z3::implies(s >= 1 && t <= -1, st <= t - s + 1) &&
           z3::implies(s <= -1 && t >= 1, st <= s - t + 1) &&
           z3::implies(s <= -1 && t <= -1, st >= -s - t - 1) && z3::implies(s == 1, st == t) &&
           z3::implies(t == 1, st == s) && z3::implies(s == -1, st == -t) && z3::implies(t == -1, st == -s);
  }

  /// Adds only the lemmas that a model breaks, which keeps the problem small.
  static bool refine(z3::solver& solver, std::vector<z3::expr> lemmas) {
    for (;;) {
      const z3::check_result answer = solver.check();
      if (answer != z3::sat) return answer == z3::unsat;
      const z3::model model = solver.get_model();
      const std::size_t added = std::erase_if(lemmas, [&](const z3::expr& lemma) {
        if (model.eval(lemma, true).is_true()) return false;
        solver.add(lemma);
        return true;
      });
      if (added == 0) return false;
    }
  }

  Session& session_;
  z3::context& context_;
  unsigned effort_;
  std::unordered_map<unsigned, Polynomial> polynomials_;
  std::map<Monomial, z3::expr> unknowns_;
  std::set<Monomial> present_;
  /// The difference of the two sides of each comparison.
  std::set<Polynomial> atoms_;
  /// The sums that a factor multiplies in one of them.
  std::set<Polynomial> cofactors_;
};

}  // namespace products
}  // namespace

bool contradict_linearly(Session& session, const std::vector<z3::expr>& facts, unsigned effort) {
  try {
    return products::Lineariser(session, effort).contradict(facts);
  } catch (const products::Unsuitable&) {
    return false;
  }
}

}  // namespace hoist::pack::proving
