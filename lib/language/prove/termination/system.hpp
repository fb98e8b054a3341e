#pragma once

// Rules as a first-order rewrite system that can take every step that they can, and perhaps more: attributes
// are erased, conditions are kept only as guards on integers, and a computed number is a variable that stands
// for a literal.

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "hoist/match/rule.hpp"

namespace hoist::pack::ordering {

struct Tree {
  /// An index into `System::symbols`, or a variable's number.
  std::size_t id = 0;
  bool is_variable = false;
  /// A variable that stands only for a number or a truth value.
  bool is_literal = false;
  std::vector<Tree> arguments = {};
  /// What it was written as. Null once it has been substituted into.
  Term source = {};

  friend bool operator==(const Tree& a, const Tree& b) {
    return a.id == b.id && a.is_variable == b.is_variable && a.arguments == b.arguments;
  }
};

/// A rule, or a dependency pair of one.
struct Equation {
  Tree left;
  Tree right;
  /// Its variables are numbered below this.
  std::size_t variables = 0;
  std::shared_ptr<const Rule> rule;
  /// Some of the conditions under which it applies.
  std::vector<Term> guards = {};
  /// The variables that are integer literals.
  std::set<std::string> integers = {};
  /// It applies to just the terms that match `left`.
  bool is_exact = false;
};

struct System {
  struct Symbol {
    Term label;
    std::size_t arity = 0;
    bool is_literal = false;
    bool is_defined = false;
    /// The root of a dependency pair.
    bool is_marked = false;
  };

  std::vector<Symbol> symbols;
  std::vector<Equation> rules;
  /// The rules that have no first-order form, each with the reason.
  std::vector<std::pair<std::string, std::string>> refused;
  /// The laws of the symbols that the rules mention.
  std::vector<Laws> laws;
  /// If a rule computes a literal, an order must weigh all literals alike, as this symbol.
  std::optional<std::size_t> any_literal;

  [[nodiscard]] std::size_t symbol(const Term& label, std::size_t arity, bool is_marked = false);
  [[nodiscard]] Tree marked(Tree tree);
  /// With `any_literal` for each literal.
  [[nodiscard]] Tree for_orders(Tree tree) const;
  [[nodiscard]] std::string name_of(std::size_t symbol) const;
  /// Its variables become symbols that no rule mentions.
  [[nodiscard]] Term term_of(const Tree& tree) const;

 private:
  std::map<std::string, std::size_t> ids_;
};

[[nodiscard]] System system_of(std::span<const std::shared_ptr<const Rule>> rules);

class Substitution {
 public:
  [[nodiscard]] bool unify(const Tree& a, const Tree& b);
  /// Binds only the variables of `pattern`, which `term` may have too. It is not for `applied`.
  [[nodiscard]] bool match(const Tree& pattern, const Tree& term);
  [[nodiscard]] Tree applied(const Tree& tree) const;

 private:
  [[nodiscard]] const Tree& followed(const Tree& tree) const;
  [[nodiscard]] bool occurs(std::size_t variable, const Tree& tree) const;

  /// They point into the trees that were unified.
  std::map<std::size_t, const Tree*> bound_;
};

/// With `distance` added to the number of each variable.
[[nodiscard]] Tree shifted(Tree tree, std::size_t distance);
[[nodiscard]] bool is_subtree(const Tree& part, const Tree& whole);

}  // namespace hoist::pack::ordering
