#include "system.hpp"

#include <algorithm>
#include <unordered_map>

#include "hoist/match/detail/exact.hpp"
#include "hoist/term/binders.hpp"
#include "hoist/term/printer.hpp"
#include "hoist/verify/detail/meanings.hpp"

namespace hoist::pack::ordering {
namespace {

using soundness::has_part;

struct Refusal {
  std::string reason;
};

/// A term for each way to pick one of the `options` of each part that has any.
std::vector<Term> variants(const Term& term, const std::function<std::vector<Term>(const Term&)>& options) {
  constexpr std::size_t most = 64;
  if (std::vector<Term> own = options(term); !own.empty()) return own;
  std::vector<Term> all{term};
  for (std::size_t i = 0; i < term.arity(); ++i) {
    std::vector<Term> longer;
    for (const Term& child : variants(term[i], options)) {
      for (const Term& whole : all) longer.push_back(whole.with_child(i, child));
    }
    if (longer.size() > most) throw Refusal{"it has too many alternatives"};
    all = std::move(longer);
  }
  return all;
}

std::vector<Term> alternatives(const Term& part) {
  std::vector<Term> all;
  for (std::size_t i = 0; part.is(term::Form::either) && i < part.arity(); ++i) {
    for (Term& one : variants(part[i], alternatives)) all.push_back(std::move(one));
  }
  return all;
}

/// Translates one alternative of a rule.
class Flattener {
 public:
  Flattener(System& system, const std::shared_ptr<const Rule>& rule)
      : system_(system), rule_(*rule), equation_{.rule = rule} {}

  void add(const Term& pattern) {
    Term left = plain(pattern);
    for (const Condition& condition : rule_.conditions) {
      if (!condition.negated) read(condition, left);
    }
    left = filled(left);
    for (Term& guard : equation_.guards) guard = filled(guard);
    if (left.is(term::Kind::meta)) throw Refusal{"its left side is a variable"};
    const auto is_special = [&](const Term& part) {
      return part.is(term::Kind::form) || part.has_attributes() ||
             (part.is(term::Kind::call) && rule_.laws_of(part.symbol()) != nullptr);
    };
    equation_.is_exact =
        rule_.conditions.empty() && !has_part(rule_.left, is_special) && !has_part(rule_.right, is_special);
    equation_.left = tree(left, true);
    const auto with_fraction = [&](const Term& part) {
      if (!part.is(term::Form::computed)) return std::vector<Term>();
      if (!may_be_fraction(part[0], true)) return std::vector{part};
      const Term whole = Term::form(term::Form::computed, {Term::call("some")});
      return std::vector{part, Term::call("div", {whole, whole})};
    };
    for (const Term& right : variants(filled(rule_.right), with_fraction)) {
      equation_.right = tree(right, false);
      system_.rules.push_back(equation_);
    }
  }

 private:
  /// Without wildcards, tests, aliases and attributes.
  Term plain(const Term& pattern) {
    if (pattern.is(term::Form::either) || pattern.is(term::Form::computed)) return wildcard();
    if (pattern.is(term::Form::test)) {
      Term variable = plain(pattern[0]);
      note(pattern[1].name(), variable);
      return variable;
    }
    if (pattern.is(term::Form::alias)) {
      Term whole = plain(pattern[1]);
      bind(plain(pattern[0]), whole);
      return whole;
    }
    if (pattern.is(term::Kind::meta) && pattern.name().empty()) return wildcard();
    std::vector<Term> children;
    for (const Term& child : pattern.children()) children.push_back(plain(child));
    return (pattern.arity() == 0 ? pattern : pattern.rebuild(children)).with_attributes({});
  }

  Term wildcard() { return Term::meta(term::Symbol("_ " + std::to_string(++wildcards_))); }

  void note(std::string_view test, const Term& variable) {
    if (!variable.is(term::Kind::meta)) return;
    const bool is_integer = test == "int" || test == "isInt" || test == "divides";
    if (is_integer) equation_.integers.emplace(variable.name());
    if (is_integer || test == "float" || test == "isFloat" || test == "number" || test == "isNumber")
      literals_.emplace(variable.name());
  }

  /// Where that would be circular or contradictory, the variable is left as it is, which only allows more
  /// steps.
  void bind(const Term& variable, const Term& value) {
    if (!bound_.contains(variable) &&
        !has_part(filled(value), [&](const Term& part) { return part == variable; }))
      bound_[variable] = value;
  }

  Term filled(const Term& term) const {
    return term::replace(term, [&](const Term& part, std::uint32_t) {
      const auto found = part.is(term::Kind::meta) ? bound_.find(part.with_attributes({})) : bound_.end();
      return found == bound_.end() ? Term() : filled(found->second);
    });
  }

  void read(const Condition& condition, const Term& left) {
    const Term value = filled(condition.value);
    if (!condition.pattern) {
      for (const Term& operand : value.children()) note(rule_.standard_name(value), operand);
      return equation_.guards.push_back(value);
    }
    const Term pattern = plain(condition.pattern);
    const auto is_on_left = [&](const Term& variable) {
      return has_part(filled(left), [&](const Term& part) { return part == variable; });
    };
    const bool calls = has_part(value, [&](const Term& part) { return rule_.function_of(part) != nullptr; });
    if (value.is(term::Kind::meta) && is_on_left(value) && !pattern.is(term::Kind::meta) &&
        pattern.loose() == 0)
      return bind(value, pattern);
    if (!pattern.is(term::Kind::meta) || is_on_left(pattern)) return;
    if (rule_.standard_name(value) == "eval") {
      bind(pattern, Term::form(term::Form::computed, {value}));
    } else if (literals_.contains(std::string(pattern.name())) &&
               (calls || (value.is(term::Form::computed) && !is_arithmetic(value[0])))) {
      bind(pattern, Term::form(term::Form::computed, {Term::call("some")}));
    } else if (!calls || value.is(term::Form::computed)) {
      bind(pattern, value);
    }
  }

  [[nodiscard]] bool is_arithmetic(const Term& call) const {
    const Function* own = rule_.computed_function_of(call);
    return call.is(term::Kind::call) && matching::find_exact_operation(call.symbol()) != nullptr &&
           (own == nullptr || own->clauses == nullptr);
  }

  /// Of the inside of a `$( )`. Throws if it `is_result`, and may be any term.
  [[nodiscard]] bool may_be_fraction(const Term& part, bool is_result) const {
    const std::string_view name = part.name();
    if (part.is(term::Form::computed)) return may_be_fraction(part[0], is_result);
    if (part.is_integer() || part.is(term::Kind::real) ||
        (part.is(term::Kind::meta) && literals_.contains(std::string(name))))
      return false;
    if (part.is(term::Kind::call) && (name == "some" || name == "true" || name == "false") &&
        part.arity() == 0)
      return false;
    if (part.is(term::Kind::call) && rule_.standard_name(part) == "eval") return false;
    if (part.is(term::Kind::call) && name == "if" && part.arity() == 3) {
      const bool first = may_be_fraction(part[1], is_result);
      return may_be_fraction(part[2], is_result) || first;
    }
    if (!is_arithmetic(part)) {
      if (is_result) throw Refusal{"its right side has the result of a function"};
      return true;
    }
    const bool keeps_fractions = name == "add" || name == "sub" || name == "mul" || name == "neg" ||
                                 name == "abs" || name == "min" || name == "max";
    return name == "div" || name == "pow" ||
           (keeps_fractions && std::ranges::any_of(part.children(), [&](const Term& operand) {
              return may_be_fraction(operand, false);
            }));
  }

  Tree tree(const Term& part, bool is_left) {
    if (part.is(term::Form::computed) && !is_left) {
      system_.any_literal = system_.symbol(Term::call("<number>"), 0);
      return {.id = equation_.variables++, .is_variable = true, .is_literal = true, .source = part};
    }
    if (part.is(term::Kind::meta) && part.arity() == 0) {
      const std::string name(part.name());
      if (!numbers_.contains(name) && !is_left)
        throw Refusal{"its right side has a term that a condition or an attribute gives"};
      if (!numbers_.contains(name)) numbers_[name] = equation_.variables++;
      return {
          .id = numbers_[name], .is_variable = true, .is_literal = literals_.contains(name), .source = part};
    }
    if (part.is(term::Kind::meta_run)) throw Refusal{"it has a run of arguments"};
    if (!part.is(term::Kind::call) && !part.is(term::Kind::list) &&
        (part.arity() != 0 || part.is(term::Kind::variable)))
      throw Refusal{"it has a binder or an application"};
    Tree node{.id = system_.symbol(part, part.arity()), .source = part};
    for (const Term& child : part.children()) node.arguments.push_back(tree(child, is_left));
    return node;
  }

  System& system_;
  const Rule& rule_;
  Equation equation_;
  std::unordered_map<Term, Term> bound_;
  std::set<std::string> literals_;
  std::map<std::string, std::size_t> numbers_;
  std::size_t wildcards_ = 0;
};

}  // namespace

System system_of(std::span<const std::shared_ptr<const Rule>> rules) {
  System system;
  for (const std::shared_ptr<const Rule>& rule : rules) {
    try {
      if (!soundness::is_small_enough(Term::list({rule->left, rule->right})))
        throw Refusal{"it is too large"};
      for (const Term& left : variants(rule->left, alternatives)) Flattener(system, rule).add(left);
    } catch (const Refusal& refusal) {
      system.refused.emplace_back(rule->name, refusal.reason);
    }
    for (const Laws& laws : rule->laws) {
      const auto is_same = [&](const Laws& known) {
        return known.symbol == laws.symbol && known.associative == laws.associative &&
               known.commutative == laws.commutative && known.unit == laws.unit;
      };
      if (std::ranges::none_of(system.laws, is_same)) system.laws.push_back(laws);
    }
  }
  for (const Equation& rule : system.rules) {
    System::Symbol& root = system.symbols[rule.left.id];
    root.is_defined = true;
    if (root.is_literal && system.any_literal)
      system.refused.emplace_back(rule.rule->name, "it rewrites a literal, and another rule computes one");
  }
  return system;
}

std::size_t System::symbol(const Term& label, std::size_t arity, bool is_marked) {
  const Term bare = label.is(term::Kind::call)   ? Term::call(label.symbol())
                    : label.is(term::Kind::list) ? Term::list({})
                                                 : label.with_attributes({});
  const auto [entry, is_new] = ids_.try_emplace(
      term::print(bare) + (is_marked ? " # " : " / ") + std::to_string(arity), symbols.size());
  const bool is_literal = arity == 0 && !is_marked && (bare.is_integer() || matching::scalar_of(bare));
  if (is_new)
    symbols.push_back({.label = bare, .arity = arity, .is_literal = is_literal, .is_marked = is_marked});
  return entry->second;
}

Tree System::marked(Tree tree) {
  tree.id = symbol(Term(symbols[tree.id].label), tree.arguments.size(), true);
  return tree;
}

Tree System::for_orders(Tree tree) const {
  if (any_literal && (tree.is_variable ? tree.is_literal : symbols[tree.id].is_literal))
    return {.id = *any_literal};
  for (Tree& argument : tree.arguments) argument = for_orders(std::move(argument));
  return tree;
}

std::string System::name_of(std::size_t id) const {
  const Symbol& one = symbols[id];
  return (one.label.is_symbol() ? std::string(one.label.name()) : term::print(one.label)) +
         (one.is_marked ? "#" : "");
}

Term System::term_of(const Tree& tree) const {
  if (tree.is_variable) {
    std::string name = "x" + std::to_string(tree.id + 1);
    while (ids_.contains(name + " / 0")) name += "_";
    return Term::call(name);
  }
  std::vector<Term> children;
  for (const Tree& argument : tree.arguments) children.push_back(term_of(argument));
  return children.empty() ? symbols[tree.id].label : symbols[tree.id].label.rebuild(children);
}

}  // namespace hoist::pack::ordering
