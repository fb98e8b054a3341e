#include "orders.hpp"

#include <algorithm>
#include <deque>
#include <functional>

namespace hoist::pack::ordering {
namespace {

/// The search for one order. What kind it is, a subclass says.
class OrderSearch {
 public:
  OrderSearch(Session& session, const System& system, unsigned effort)
      : session_(session),
        context_(session.context()),
        system_(system),
        solver_(session.plain_solver(effort)) {}
  virtual ~OrderSearch() = default;

  /// With `heeds_rules`, no rule that can rewrite a call's arguments may rise either.
  std::optional<Order> find(const Group& group, bool heeds_rules) {
    z3::expr_vector falls(context_);
    for (const Equation* equation : group) {
      const Tree& right = kept(equation->right);
      const auto [is_weak, is_strict] = compare(kept(equation->left), right);
      solver_.add(is_weak);
      falls.push_back(is_strict);
      if (heeds_rules) solver_.add(uses(right));
    }
    for (std::size_t next = 0; next < used_.size(); ++next) {
      for (const Equation& rule : system_.rules) {
        if (rule.left.id != used_[next]) continue;
        session_.check();
        const Tree& right = kept(rule.right);
        solver_.add(
            z3::implies(flag("used", rule.left.id), compare(kept(rule.left), right).first && uses(right)));
      }
    }
    solver_.add(z3::mk_or(falls));
    if (solver_.check() != z3::sat) return std::nullopt;
    z3::model model = solver_.get_model();
    // One order for all of them is shorter to read.
    solver_.add(z3::mk_and(falls));
    if (group.size() > 1 && solver_.check() == z3::sat) model = solver_.get_model();
    Order order{{}, describe(model)};
    for (const z3::expr& one : falls) order.falls.push_back(model.eval(one, true).is_true());
    return order;
  }

 protected:
  /// Whether the left does not lie below the right, and whether it lies above.
  virtual std::pair<z3::expr, z3::expr> compare(const Tree& left, const Tree& right) = 0;
  /// Whether the order looks at that argument.
  virtual z3::expr regards(std::size_t symbol, std::size_t argument) = 0;
  virtual std::string describe(const z3::model& model) = 0;

  z3::expr flag(const std::string& what, std::size_t symbol, std::size_t index = 0) {
    return context_.bool_const((what + " " + std::to_string(symbol) + " " + std::to_string(index)).c_str());
  }
  z3::expr number(const std::string& what, std::size_t symbol, std::size_t index = 0) {
    return context_.int_const((what + " " + std::to_string(symbol) + " " + std::to_string(index)).c_str());
  }

  /// `f(x1, x2)`.
  [[nodiscard]] std::string heading(std::size_t symbol) const {
    std::string text = system_.name_of(symbol);
    for (std::size_t i = 0; i < system_.symbols[symbol].arity; ++i)
      text += (i == 0 ? "(x" : ", x") + std::to_string(i + 1);
    return text + (system_.symbols[symbol].arity == 0 ? "" : ")");
  }

  Session& session_;
  z3::context& context_;
  const System& system_;
  z3::solver solver_;
  /// The symbols that the order has met.
  std::set<std::size_t> met_;

 private:
  const Tree& kept(const Tree& tree) { return trees_.emplace_back(system_.for_orders(tree)); }

  /// That the rules which can rewrite what the order sees of the tree are marked as used.
  z3::expr uses(const Tree& tree) {
    z3::expr all = context_.bool_val(true);
    if (tree.is_variable) return all;
    if (system_.symbols[tree.id].is_defined) {
      if (std::ranges::count(used_, tree.id) == 0) used_.push_back(tree.id);
      all = flag("used", tree.id);
    }
    for (std::size_t i = 0; i < tree.arguments.size(); ++i)
      all = all && z3::implies(regards(tree.id, i), uses(tree.arguments[i]));
    return all;
  }

  std::deque<Tree> trees_;
  std::vector<std::size_t> used_;
};

class SubtermSearch final : public OrderSearch {
 public:
  using OrderSearch::OrderSearch;

 private:
  std::pair<z3::expr, z3::expr> compare(const Tree& left, const Tree& right) override {
    z3::expr is_weak = context_.bool_val(false);
    z3::expr is_strict = is_weak;
    met_.insert({left.id, right.id});
    for (std::size_t i = 0; i < left.arguments.size(); ++i) {
      for (std::size_t j = 0; j < right.arguments.size(); ++j) {
        if (!is_subtree(right.arguments[j], left.arguments[i])) continue;
        const z3::expr is_chosen = regards(left.id, i) && regards(right.id, j);
        is_weak = is_weak || is_chosen;
        if (!(left.arguments[i] == right.arguments[j])) is_strict = is_strict || is_chosen;
      }
    }
    return {is_weak, is_strict};
  }

  z3::expr regards(std::size_t symbol, std::size_t argument) override {
    return number("argument", symbol) == static_cast<int>(argument);
  }

  std::string describe(const z3::model& model) override {
    std::string text = "subterms:";
    for (const std::size_t symbol : met_) {
      text += (symbol == *met_.begin() ? " argument " : ", argument ") +
              std::to_string(model.eval(number("argument", symbol), true).get_numeral_int() + 1) + " of " +
              system_.name_of(symbol);
    }
    return text;
  }
};

class InterpretationSearch final : public OrderSearch {
 public:
  InterpretationSearch(Session& session, const System& system, unsigned effort, std::size_t dimension,
                       bool is_monotone)
      : OrderSearch(session, system, effort), dimension_(dimension), is_monotone_(is_monotone) {}

  void require_equal(const Tree& a, const Tree& b) {
    solver_.add(compare(a, b).first && compare(b, a).first);
  }

 private:
  /// For each variable, and then for the constant, a vector. A variable has one key for each of its
  /// components.
  using Form = std::map<std::size_t, std::vector<z3::expr>>;
  static constexpr std::size_t constant_key = SIZE_MAX;

  [[nodiscard]] std::size_t bits() const { return dimension_ == 1 ? 2 : 1; }

  /// A coefficient is a few flags, so that a product stays linear for the solver.
  z3::expr bit(std::size_t symbol, std::size_t argument, std::size_t row, std::size_t column,
               std::size_t place) {
    return flag("coefficient", symbol,
                ((argument * dimension_ + row) * dimension_ + column) * bits() + place);
  }

  z3::expr scaled(std::size_t symbol, std::size_t argument, std::size_t row, std::size_t column,
                  const z3::expr& value) {
    const z3::expr zero = context_.int_val(0);
    const z3::expr once = z3::ite(bit(symbol, argument, row, column, 0), value, zero);
    return bits() == 1 ? once : once + z3::ite(bit(symbol, argument, row, column, 1), 2 * value, zero);
  }

  std::vector<z3::expr>& entry(Form& form, std::size_t key) {
    return form.try_emplace(key, dimension_, context_.int_val(0)).first->second;
  }

  Form form_of(const Tree& tree) {
    constexpr int largest_constant = 30;
    Form form;
    const bool is_new = !tree.is_variable && met_.insert(tree.id).second;
    for (std::size_t row = 0; row < dimension_; ++row) {
      if (tree.is_variable) {
        entry(form, tree.id * dimension_ + row)[row] = context_.int_val(1);
        continue;
      }
      const z3::expr constant = entry(form, constant_key)[row] = number("constant", tree.id, row);
      if (is_new) solver_.add(constant >= 0 && constant <= largest_constant);
    }
    for (std::size_t i = 0; i < tree.arguments.size(); ++i) {
      if (is_new && is_monotone_) solver_.add(regards(tree.id, i));
      for (const auto& [key, vector] : form_of(tree.arguments[i])) {
        std::vector<z3::expr>& sum = entry(form, key);
        for (std::size_t cell = 0; cell < dimension_ * dimension_; ++cell) {
          const std::size_t row = cell / dimension_;
          const std::size_t column = cell % dimension_;
          sum[row] = sum[row] + scaled(tree.id, i, row, column, vector[column]);
        }
      }
    }
    return form;
  }

  std::pair<z3::expr, z3::expr> compare(const Tree& left, const Tree& right) override {
    Form above = form_of(left);
    Form below = form_of(right);
    z3::expr_vector all(context_);
    for (const auto& [key, vector] : below) {
      for (std::size_t row = 0; row < dimension_; ++row) all.push_back(entry(above, key)[row] >= vector[row]);
    }
    return {z3::mk_and(all), entry(above, constant_key)[0] > entry(below, constant_key)[0]};
  }

  z3::expr regards(std::size_t symbol, std::size_t argument) override {
    z3::expr_vector any(context_);
    for (std::size_t cell = 0; cell < dimension_ * dimension_; ++cell) {
      for (std::size_t place = 0; place < bits(); ++place)
        any.push_back(bit(symbol, argument, cell / dimension_, cell % dimension_, place));
    }
    return z3::mk_or(any);
  }

  std::string describe(const z3::model& model) override {
    const auto value = [&](const z3::expr& formula) { return model.eval(formula, true).get_numeral_int(); };
    std::string text =
        dimension_ == 1 ? "a linear interpretation:" : "a linear interpretation on pairs of numbers:";
    for (const std::size_t symbol : met_) {
      text += (symbol == *met_.begin() ? " " : "; ") + heading(symbol) + " = " + (dimension_ == 1 ? "" : "(");
      for (std::size_t row = 0; row < dimension_; ++row) {
        std::string sum;
        for (std::size_t cell = 0; cell < system_.symbols[symbol].arity * dimension_; ++cell) {
          const int factor =
              value(scaled(symbol, cell / dimension_, row, cell % dimension_, context_.int_val(1)));
          if (factor == 0) continue;
          sum += (sum.empty() ? "" : " + ") + (factor == 1 ? "" : std::to_string(factor) + " * ") + "x" +
                 std::to_string(cell / dimension_ + 1);
          if (dimension_ > 1) sum += "." + std::to_string(cell % dimension_ + 1);
        }
        if (const int constant = value(number("constant", symbol, row)); constant != 0 || sum.empty())
          sum += (sum.empty() ? "" : " + ") + std::to_string(constant);
        text += (row == 0 ? "" : ", ") + sum;
      }
      text += dimension_ == 1 ? "" : ")";
    }
    return text;
  }

  std::size_t dimension_;
  bool is_monotone_;
};

class PathSearch final : public OrderSearch {
 public:
  using OrderSearch::OrderSearch;

 private:
  using Relation = z3::expr (PathSearch::*)(const Tree&, const Tree&);

  z3::expr regards(std::size_t symbol, std::size_t argument) override {
    return flag("keeps", symbol, argument);
  }

  /// Whether the symbol stands for the one argument that it keeps.
  z3::expr collapses(const Tree& tree) {
    if (tree.is_variable) return context_.bool_val(false);
    if (met_.insert(tree.id).second) {
      z3::expr count = context_.int_val(0);
      for (std::size_t i = 0; i < tree.arguments.size(); ++i)
        count = count + z3::ite(regards(tree.id, i), context_.int_val(1), context_.int_val(0));
      solver_.add(z3::implies(flag("collapses", tree.id), count == 1));
    }
    return flag("collapses", tree.id);
  }

  /// That some argument which the tree keeps passes the test.
  z3::expr some(const Tree& tree, const std::function<z3::expr(const Tree&)>& test) {
    z3::expr_vector any(context_);
    for (std::size_t i = 0; i < tree.arguments.size(); ++i)
      any.push_back(regards(tree.id, i) && test(tree.arguments[i]));
    return z3::mk_or(any);
  }

  z3::expr have_one_rank(const Tree& s, const Tree& t) {
    if (s.id == t.id || s.arguments.size() != t.arguments.size()) return context_.bool_val(s.id == t.id);
    z3::expr same =
        number("rank", s.id) == number("rank", t.id) && flag("backwards", s.id) == flag("backwards", t.id);
    for (std::size_t i = 0; i < s.arguments.size(); ++i) same = same && regards(s.id, i) == regards(t.id, i);
    return same;
  }

  z3::expr same(const Tree& s, const Tree& t) {
    if (const auto found = same_.find({&s, &t}); found != same_.end()) return found->second;
    z3::expr plain = context_.bool_val(s.is_variable && t.is_variable && s.id == t.id);
    if (!s.is_variable && !t.is_variable && s.arguments.size() == t.arguments.size()) {
      plain = have_one_rank(s, t);
      for (std::size_t i = 0; i < s.arguments.size(); ++i)
        plain = plain && z3::implies(regards(s.id, i), same(s.arguments[i], t.arguments[i]));
    }
    return same_.emplace(std::pair(&s, &t), through_collapses(s, t, &PathSearch::same, plain)).first->second;
  }

  z3::expr through_collapses(const Tree& s, const Tree& t, Relation relation, const z3::expr& plain) {
    return z3::ite(
        collapses(s), some(s, [&](const Tree& part) { return (this->*relation)(part, t); }),
        z3::ite(collapses(t), some(t, [&](const Tree& part) { return (this->*relation)(s, part); }), plain));
  }

  z3::expr in_turn(const Tree& s, const Tree& t, bool backwards) {
    z3::expr rest = context_.bool_val(false);
    for (std::size_t step = 0; step < s.arguments.size(); ++step) {
      const std::size_t i = backwards ? step : s.arguments.size() - 1 - step;
      rest = z3::ite(regards(s.id, i),
                     above(s.arguments[i], t.arguments[i]) || (same(s.arguments[i], t.arguments[i]) && rest),
                     rest);
    }
    return rest;
  }

  z3::expr above(const Tree& s, const Tree& t) {
    if (s.is_variable) return context_.bool_val(false);
    if (const auto found = above_.find({&s, &t}); found != above_.end()) return found->second;
    session_.check();
    z3::expr plain = some(s, [&](const Tree& part) { return above(part, t) || same(part, t); });
    if (!t.is_variable) {
      z3::expr wins = number("rank", s.id) > number("rank", t.id);
      if (s.arguments.size() == t.arguments.size())
        wins = wins || (have_one_rank(s, t) &&
                        z3::ite(flag("backwards", s.id), in_turn(s, t, true), in_turn(s, t, false)));
      plain = plain || (wins && !some(t, [&](const Tree& part) { return !above(s, part); }));
    }
    return above_.emplace(std::pair(&s, &t), through_collapses(s, t, &PathSearch::above, plain))
        .first->second;
  }

  std::pair<z3::expr, z3::expr> compare(const Tree& left, const Tree& right) override {
    return {above(left, right) || same(left, right), above(left, right)};
  }

  std::string describe(const z3::model& model) override {
    const auto holds = [&](const z3::expr& formula) { return model.eval(formula, true).is_true(); };
    std::map<int, std::string, std::greater<>> ranks;
    std::string collapsed;
    for (const std::size_t symbol : met_) {
      std::vector<std::string> kept;
      for (std::size_t i = 0; i < system_.symbols[symbol].arity; ++i) {
        if (holds(regards(symbol, i))) kept.push_back("x" + std::to_string(i + 1));
      }
      if (holds(flag("collapses", symbol))) {
        collapsed += "; " + heading(symbol) + " = " + kept.front();
        continue;
      }
      if (holds(flag("backwards", symbol))) std::ranges::reverse(kept);
      std::string& rank = ranks[model.eval(number("rank", symbol), true).get_numeral_int()];
      rank += (rank.empty() ? "" : " ~ ") + system_.name_of(symbol);
      for (std::size_t i = 0; i < kept.size(); ++i)
        rank += (i == 0 ? "(" : ", ") + kept[i] + (i + 1 == kept.size() ? ")" : "");
    }
    std::string text;
    for (const auto& entry : ranks) text += (text.empty() ? "" : " > ") + entry.second;
    return "a path order: " + text + (text.empty() ? collapsed.substr(2) : collapsed);
  }

  std::map<std::pair<const Tree*, const Tree*>, z3::expr> same_;
  std::map<std::pair<const Tree*, const Tree*>, z3::expr> above_;
};

}  // namespace

std::optional<Order> by_subterms(Session& session, const System& system, const Group& pairs) {
  constexpr unsigned effort = 200'000;
  return SubtermSearch(session, system, effort).find(pairs, false);
}

std::optional<Order> by_interpretation(Session& session, const System& system, const Group& pairs,
                                       std::size_t dimension, unsigned effort) {
  return InterpretationSearch(session, system, effort, dimension, false).find(pairs, true);
}

std::optional<Order> by_weights(Session& session, System& system, const Group& rules, unsigned effort) {
  InterpretationSearch search(session, system, effort, 1, true);
  const Tree x{0, true};
  const Tree y{1, true};
  const Tree z{2, true};
  for (const Laws& laws : system.laws) {
    const std::size_t symbol = system.symbol(Term::call(laws.symbol), 2);
    const auto of = [&](const Tree& a, const Tree& b) { return Tree{.id = symbol, .arguments = {a, b}}; };
    if (laws.commutative) search.require_equal(of(x, y), of(y, x));
    if (laws.associative) search.require_equal(of(of(x, y), z), of(x, of(y, z)));
    if (laws.unit && laws.unit.arity() != 0) return std::nullopt;
    if (!laws.unit) continue;
    const Tree unit = system.for_orders({system.symbol(laws.unit, 0)});
    search.require_equal(of(x, unit), x);
    search.require_equal(of(unit, x), x);
  }
  return search.find(rules, false);
}

std::optional<Order> by_paths(Session& session, const System& system, const Group& pairs, unsigned effort) {
  return PathSearch(session, system, effort).find(pairs, true);
}

}  // namespace hoist::pack::ordering
