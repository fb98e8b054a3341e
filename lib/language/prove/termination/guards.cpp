#include <algorithm>
#include <array>
#include <cstdlib>

#include "../arithmetic.hpp"
#include "hoist/match/detail/exact.hpp"
#include "hoist/verify/detail/meanings.hpp"
#include "orders.hpp"

namespace hoist::pack::ordering {
namespace {

using proving::Number;
using proving::Path;
using proving::Sort;

constexpr unsigned guard_effort = 100'000;

/// The integers of one use of a rule. What it cannot read has no value here, and so says nothing.
class Reader {
 public:
  /// With `all_are_integers`, every variable is arithmetic over integers.
  Reader(Path& path, const Equation& equation, bool integers_only, bool all_are_integers = false)
      : integers_(proving::unbounded_integers(path)),
        arithmetic_(path, *integers_, false),
        equation_(equation),
        all_are_integers_(all_are_integers) {
    for (const Term& guard : equation.guards) {
      const std::string_view name = equation.rule->standard_name(guard);
      if (!integers_only || (name != "lt" && name != "le" && name != "gt" && name != "ge")) continue;
      for (const Term& side : guard.children()) note_compared(side);
    }
    for (const Term& guard : equation.guards) {
      const std::optional<Number> answer = value(guard, Mode::condition);
      if (answer && answer->sort == Sort::truth) path.assume(answer->value);
    }
  }

  std::optional<z3::expr> integer(const Tree& tree) {
    const std::optional<Number> number = value(tree.source, Mode::term);
    return number && number->sort == Sort::integer ? std::optional(number->value) : std::nullopt;
  }

  std::vector<std::optional<z3::expr>> arguments(const Tree& call) {
    std::vector<std::optional<z3::expr>> values;
    for (const Tree& argument : call.arguments) values.push_back(integer(argument));
    return values;
  }

 private:
  enum class Mode : std::uint8_t { term, condition, computed };

  /// A comparison holds only of arithmetic over literals.
  void note_compared(const Term& part) {
    if (part.is(term::Kind::meta)) compared_.emplace(part.name());
    const auto* operation =
        part.is(term::Kind::call) ? matching::find_scalar_operation(part.symbol()) : nullptr;
    if (operation == nullptr || operation->sort != matching::ScalarOperation::Sort::arithmetic ||
        equation_.rule->function_of(part) != nullptr)
      return;
    for (const Term& operand : part.children()) note_compared(operand);
  }

  [[nodiscard]] bool is_literal(const Term& part) const {
    return part.is_integer() || part.is(term::Form::computed) ||
           equation_.rule->standard_name(part) == "eval" ||
           (part.is(term::Kind::meta) && equation_.integers.contains(std::string(part.name())));
  }

  std::optional<Number> value(const Term& part, Mode mode) {
    if (part.is_integer()) return arithmetic_.literal(part);
    if (part.is(term::Form::computed))
      return value(part[0],
                   equation_.rule->standard_name(part[0]) == "eval" ? Mode::condition : Mode::computed);
    const std::string name(part.name());
    if (part.is(term::Kind::meta)) {
      if (!is_literal(part) && (mode == Mode::computed || !(all_are_integers_ || compared_.contains(name))))
        return std::nullopt;
      if (!variables_.contains(name)) variables_.emplace(name, integers_->variable());
      return variables_.at(name);
    }
    if (!part.is(term::Kind::call) || part.arity() == 0) return std::nullopt;
    const Function* function = mode == Mode::term       ? nullptr
                               : mode == Mode::computed ? equation_.rule->computed_function_of(part)
                                                        : equation_.rule->function_of(part);
    if (function != nullptr && !function->is_standard) return std::nullopt;
    if (function != nullptr && name == "eval" && mode == Mode::condition) return value(part[0], mode);
    // In a condition, `==` compares terms.
    if (mode == Mode::condition && (name == "eq" || name == "ne") &&
        !std::ranges::all_of(part.children(), [&](const Term& side) { return is_literal(side); }))
      return std::nullopt;
    const matching::ExactOperation* operation = matching::find_exact_operation(part.symbol());
    if (operation == nullptr || operation->arity != part.arity() || name == "pow") return std::nullopt;
    if (operation->standard == nullptr && (mode != Mode::computed || !name.starts_with("euclid")))
      return std::nullopt;
    const std::optional<Number> a = value(part[0], mode);
    const std::optional<Number> b = a ? value(part.children().back(), mode) : std::nullopt;
    if (!b) return std::nullopt;
    const std::optional<Number> result = mode == Mode::computed
                                             ? arithmetic_.apply_exactly(name, *a, *b)
                                             : arithmetic_.apply(*operation->standard, *a, *b);
    return result && result->sort <= Sort::integer ? result : std::nullopt;
  }

  std::unique_ptr<proving::Integers> integers_;
  proving::Arithmetic arithmetic_;
  const Equation& equation_;
  bool all_are_integers_;
  std::set<std::string> compared_;
  std::map<std::string, Number> variables_;
};

z3::solver solver_with(Session& session, const std::vector<z3::expr>& facts) {
  z3::solver solver = session.plain_solver(guard_effort);
  for (const z3::expr& fact : facts) solver.add(fact);
  return solver;
}

/// Guesses the coefficients from examples, and checks each guess, which gives the next example.
class RankSearch {
 public:
  RankSearch(Session& session, const System& system, const Group& pairs, bool integers_only)
      : session_(session),
        context_(session.context()),
        system_(system),
        pairs_(pairs),
        guesser_(session.plain_solver(guard_effort)) {
    z3::expr_vector any(context_);
    for (std::size_t index = 0; index < pairs.size(); ++index) {
      any.push_back(falls(index));
      proving::explore(session, [&](Path& path) {
        Reader reader(path, *pairs[index], integers_only);
        Case one{index, {reader.arguments(pairs[index]->left), reader.arguments(pairs[index]->right)}, {}};
        one.facts = path.facts();
        restrict(pairs[index]->left.id, one.values[0]);
        restrict(pairs[index]->right.id, one.values[1]);
        cases_.push_back(std::move(one));
      });
    }
    guesser_.add(z3::mk_or(any));
  }

  std::optional<Order> find() {
    constexpr std::size_t most_guesses = 60;
    for (std::size_t guesses = 0; guesses < most_guesses && guesser_.check() == z3::sat; ++guesses) {
      const z3::model guess = guesser_.get_model();
      bool is_right = true;
      for (const Case& one : cases_) {
        z3::solver checker = solver_with(session_, one.facts);
        checker.add(!is_ordered(one, &guess, nullptr));
        const z3::check_result answer = checker.check();
        if (answer == z3::unknown) return std::nullopt;
        if (answer == z3::unsat) continue;
        const z3::model example = checker.get_model();
        guesser_.add(is_ordered(one, nullptr, &example));
        is_right = false;
      }
      if (is_right) return order_of(guess);
    }
    return std::nullopt;
  }

 private:
  struct Case {
    std::size_t pair;
    std::array<std::vector<std::optional<z3::expr>>, 2> values;
    std::vector<z3::expr> facts;
  };

  z3::expr falls(std::size_t pair) { return context_.bool_const(("falls " + std::to_string(pair)).c_str()); }
  /// The one after the last argument's is the constant.
  z3::expr factor(std::size_t symbol, std::size_t index) {
    return context_.int_const(("factor " + std::to_string(symbol) + " " + std::to_string(index)).c_str());
  }

  void restrict(std::size_t symbol, const std::vector<std::optional<z3::expr>>& values) {
    symbols_.insert(symbol);
    for (std::size_t i = 0; i <= values.size(); ++i) {
      const int bound = i == values.size() ? 4 : values[i] ? 2 : 0;
      guesser_.add(factor(symbol, i) >= -bound && factor(symbol, i) <= bound);
    }
  }

  /// One of the two models is given, and makes the formula linear.
  z3::expr is_ordered(const Case& one, const z3::model* guess, const z3::model* example) {
    const auto in = [](const z3::model* model, const z3::expr& value) {
      return model != nullptr ? model->eval(value, true) : value;
    };
    const auto rank = [&](std::size_t symbol, const std::vector<std::optional<z3::expr>>& values) {
      z3::expr sum = in(guess, factor(symbol, values.size()));
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (values[i]) sum = sum + in(guess, factor(symbol, i)) * in(example, *values[i]);
      }
      return sum;
    };
    const z3::expr before = rank(pairs_[one.pair]->left.id, one.values[0]);
    const z3::expr after = rank(pairs_[one.pair]->right.id, one.values[1]);
    // Any bound will do, so it is far below what a guard is likely to name.
    const z3::expr bound = context_.int_val("-1000000000000000000000000000000");
    return before >= after && z3::implies(in(guess, falls(one.pair)), before > after && before >= bound);
  }

  Order order_of(const z3::model& guess) {
    Order order{{}, "an integer that the guards bound from below:"};
    for (std::size_t index = 0; index < pairs_.size(); ++index)
      order.falls.push_back(guess.eval(falls(index), true).is_true());
    for (const std::size_t symbol : symbols_) {
      std::string sum;
      const std::size_t arity = system_.symbols[symbol].arity;
      for (std::size_t i = 0; i < arity + (symbols_.size() > 1 ? 1 : 0); ++i) {
        const int value = guess.eval(factor(symbol, i), true).get_numeral_int();
        if (value == 0) continue;
        const std::string size = std::to_string(std::abs(value));
        sum += sum.empty() ? (value < 0 ? "-" : "") : value < 0 ? " - " : " + ";
        sum += i == arity ? size : (size == "1" ? "x" : size + " * x") + std::to_string(i + 1);
      }
      order.description += (symbol == *symbols_.begin() ? " " : "; ") + (sum.empty() ? "0" : sum) + " of " +
                           system_.name_of(symbol);
    }
    return order;
  }

  Session& session_;
  z3::context& context_;
  const System& system_;
  const Group& pairs_;
  z3::solver guesser_;
  std::vector<Case> cases_;
  std::set<std::size_t> symbols_;
};

}  // namespace

Guards::Guards(Session& session, const System& system, bool integers_only)
    : session_(session), system_(system), integers_only_(integers_only) {
  if (std::ranges::all_of(system.rules, [](const Equation& rule) { return rule.guards.empty(); })) return;
  keeps_values_ = std::ranges::all_of(system.rules, [&](const Equation& rule) {
    const Term& root = system.symbols[rule.left.id].label;
    const auto* operation =
        root.is(term::Kind::call) ? matching::find_scalar_operation(root.symbol()) : nullptr;
    if (!root.is_integer() &&
        (operation == nullptr || operation->sort != matching::ScalarOperation::Sort::arithmetic))
      return true;
    if (soundness::has_part(rule.left.source, [](const Term& part) { return part.name() == "pow"; }))
      return false;
    // In arithmetic over integers, each literal is an integer.
    Equation on_integers = rule;
    for (const Term& guard : rule.guards) {
      if (rule.rule->standard_name(guard) == "isNumber") on_integers.integers.emplace(guard[0].name());
    }
    bool keeps = true;
    proving::explore(session, [&](Path& path) {
      Reader reader(path, on_integers, false, true);
      const std::optional<z3::expr> before = reader.integer(rule.left);
      if (!before) return;
      const std::optional<z3::expr> after = reader.integer(rule.right);
      z3::solver solver = solver_with(session, path.facts());
      if (after) solver.add(*before != *after);
      keeps = keeps && solver.check() == z3::unsat;
    });
    return keeps;
  });
}

std::optional<Order> Guards::by_rank(const Group& pairs) const {
  if (!keeps_values_ || std::ranges::all_of(pairs, [](const Equation* pair) { return pair->guards.empty(); }))
    return std::nullopt;
  return RankSearch(session_, system_, pairs, integers_only_).find();
}

bool Guards::may_follow(const Equation& first, const Equation& second) const {
  if (!keeps_values_ || second.guards.empty() || (first.integers.empty() && !integers_only_)) return true;
  bool may = false;
  proving::explore(session_, [&](Path& path) {
    const auto given = Reader(path, first, integers_only_).arguments(first.right);
    const auto taken = Reader(path, second, integers_only_).arguments(second.left);
    for (std::size_t i = 0; i < given.size(); ++i) {
      if (given[i] && taken[i]) path.assume(*given[i] == *taken[i]);
    }
    may = may || solver_with(session_, path.facts()).check() != z3::unsat;
  });
  return may;
}

}  // namespace hoist::pack::ordering
