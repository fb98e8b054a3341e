#include "hoist/pack/detail/tree_rule.hpp"

#include <algorithm>
#include <string>
#include <unordered_set>

#include "hoist/match/detail/leaf_tests.hpp"
#include "hoist/support/diagnostic.hpp"
#include "hoist/term/binders.hpp"
#include "hoist/term/printer.hpp"

namespace hoist::pack::detail {
namespace {
namespace tree_rules {

using term::Kind;

/// A `Shape` is made, used and freed by recursion, so a larger side is left to the general matcher.
constexpr std::uint32_t largest_shape = 1000;

template <class Test>
bool any_subterm(const Term& root, const Test& test) {
  bool found = false;
  term::for_each_subterm(root, [&](const Term& part, std::uint32_t) {
    found = found || test(part);
    return !found;
  });
  return found;
}

bool is_variable(const Term& term) { return term.is(Kind::meta) && term.arity() == 0; }

bool needs_general_matcher(const Term& term) {
  return term.is(Kind::apply) || term.is(Kind::meta_run) || (term.is(Kind::meta) && term.arity() > 0);
}

/// Whether laws may let a left side match more than what is written, though it has none of their operators.
bool laws_widen_match(const Rule& rule) {
  if (rule.laws.empty()) return false;
  if (rule.has_units() && !std::ranges::all_of(rule.left.children(), is_variable)) return true;
  std::unordered_set<term::Symbol> seen;
  const auto repeats = [&](const Term& part) {
    return is_variable(part) && !seen.insert(part.symbol()).second;
  };
  return any_subterm(rule.left,
                     [&](const Term& part) { return std::ranges::any_of(part.children(), repeats); });
}

bool has_symbol(std::span<const Word> words, const Term& term) {
  return std::ranges::any_of(words, [&](const Word& word) { return term.is(word.symbol); });
}

class Preparation {
 public:
  Preparation(const std::shared_ptr<const Rule>& rule, std::span<const Word> words)
      : rule_(rule), words_(words) {}

  std::optional<TreeRule> prepare() {
    const Rule& rule = *rule_;
    TreeRule prepared{Name(rule.name), {true, false, unbounded}};
    const auto has_laws = [&](const Term& term) {
      return term.is(Kind::call) && rule.laws_of(term.symbol()) != nullptr;
    };
    const bool exact_arity = !any_subterm(rule.left, has_laws) &&
                             !any_subterm(rule.left, needs_general_matcher) &&
                             !any_subterm(rule.right, needs_general_matcher);
    if (any_subterm(rule.left, [&](const Term& term) { return is_foreign(term, exact_arity); }))
      return std::nullopt;
    refuse_foreign_right_side(exact_arity);
    prepared.direct = exact_arity && std::max(rule.left.size(), rule.right.size()) <= largest_shape &&
                      !laws_widen_match(rule);
    for (const auto& function : rule.functions) {
      if (function->reads_context && function->needs_scope)
        refuse("its condition '" + std::string(function->name.name()) + "' reads a term's scope");
      prepared.properties.pure = prepared.properties.pure && function->pure;
    }
    if (prepared.direct) {
      prepare_direct(prepared);
    } else {
      prepare_general(prepared);
    }
    return prepared;
  }

 private:
  /// Laws and runs make a pattern's arity differ from the node's.
  [[nodiscard]] bool is_foreign(const Term& term, bool exact_arity) const {
    if (is_variable(term) || needs_general_matcher(term)) return false;
    return find_word(words_, term) == words_.size() && (exact_arity || !has_symbol(words_, term));
  }

  [[noreturn]] void refuse(const std::string& why, const std::string& fix = {}) const {
    throw support::InputError(rule_->place,
                              "rule '" + rule_->name + "' cannot rewrite this kind of tree: " + why, fix);
  }

  void refuse_foreign_right_side(bool exact_arity) const {
    any_subterm(rule_->right, [&](const Term& term) {
      if (!is_foreign(term, exact_arity)) return false;
      refuse("the mapping has no node for " + term::print(term),
             "add it to the mapping, or leave the rule out");
    });
  }

  void prepare_general(TreeRule& prepared) const {
    prepared.matcher.emplace(rule_);
    const Term& left = rule_->left;
    const auto is_root = [&](const Word& word) { return left.is(word.symbol); };
    if (std::ranges::count_if(words_, is_root) == 1) {
      prepared.root_word = static_cast<std::size_t>(std::ranges::find_if(words_, is_root) - words_.begin());
    }
  }

  void prepare_direct(TreeRule& prepared) {
    prepared.left = shape_of(rule_->left);
    prepared.root_word = prepared.left.word;
    prepared.left_slots = variables_.size();
    const bool linear = !repeated_;
    prepared.right = shape_of(rule_->right);
    bool reads_only_leaves = true;
    if (!rule_->conditions.empty()) {
      prepare_conditions(prepared);
      reads_only_leaves = prepared.leaf_slots.size() == prepared.read_slots.size();
    }
    // A test of a variable looks one level further than the pattern.
    if (linear && reads_only_leaves)
      prepared.properties.depth =
          std::max(levels(prepared.left) + (prepared.read_slots.empty() ? 0 : 1), Depth{1});
  }

  void prepare_conditions(TreeRule& prepared) const {
    std::vector<Term> inputs;
    std::vector<Term> outputs;
    for (std::size_t slot = 0; slot < variables_.size(); ++slot) {
      const Term& variable = variables_[slot];
      const auto mentions = [&](const Condition& condition) {
        const auto is_it = [&](const Term& term) {
          return term.is(Kind::meta) && term.symbol() == variable.symbol();
        };
        return any_subterm(condition.value, is_it) ||
               (condition.pattern && any_subterm(condition.pattern, is_it));
      };
      if (slot >= prepared.left_slots) {
        outputs.push_back(variable);
      } else if (std::ranges::any_of(rule_->conditions, mentions)) {
        inputs.push_back(variable);
        prepared.read_slots.push_back(slot);
        if (must_be_a_leaf(variable)) prepared.leaf_slots.push_back(slot);
      }
    }
    auto conditions = std::make_shared<Rule>(*rule_);
    conditions->left = Term::list(inputs).share();
    conditions->right = Term::list(outputs).share();
    prepared.matcher.emplace(std::move(conditions));
  }

  [[nodiscard]] bool must_be_a_leaf(const Term& variable) const {
    return std::ranges::any_of(rule_->conditions, [&](const Condition& condition) {
      const Term& test = condition.value;
      return !condition.pattern && test.arity() == 1 && test[0] == variable &&
             matching::is_leaf_test(rule_->standard_name(test));
    });
  }

  Shape shape_of(const Term& term) {
    if (is_variable(term)) {
      const auto slot = static_cast<std::size_t>(std::ranges::find(variables_, term) - variables_.begin());
      repeated_ = repeated_ || slot < variables_.size();
      if (slot == variables_.size()) variables_.push_back(term);
      return {.slot = slot};
    }
    Shape shape{.word = find_word(words_, term), .label = term};
    for (const Term& child : term.children()) shape.children.push_back(shape_of(child));
    return shape;
  }

  static Depth levels(const Shape& shape) {
    Depth below = 0;
    for (const Shape& child : shape.children) below = std::max(below, levels(child));
    return shape.slot != Shape::none ? 0 : below + 1;
  }

  const std::shared_ptr<const Rule>& rule_;
  std::span<const Word> words_;
  std::vector<Term> variables_;
  bool repeated_ = false;
};

}  // namespace tree_rules
}  // namespace

std::size_t find_word(std::span<const Word> words, const Term& term) {
  std::size_t fallback = words.size();
  for (std::size_t index = 0; index < words.size(); ++index) {
    const Word& word = words[index];
    if (!term.is(word.kind) || (word.arity != any_arity && word.arity != term.arity())) continue;
    if (term.is(word.symbol)) return index;
    if (word.symbol.empty() && fallback == words.size()) fallback = index;
  }
  return fallback;
}

std::optional<TreeRule> prepare(const std::shared_ptr<const Rule>& rule, std::span<const Word> words) {
  return tree_rules::Preparation(rule, words).prepare();
}

}  // namespace hoist::pack::detail
