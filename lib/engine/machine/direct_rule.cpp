#include "direct_rule.hpp"

#include <algorithm>
#include <array>

namespace hoist::pack::engine {

using matching::Builder;
using matching::Pattern;

DirectRule::DirectRule(const matching::CompiledRule& rule)
    : rule_(rule), bound_by_(rule.variables.size(), none) {
  is_whole_ = !rule.has_units && rule.binder_count == 0;
  if (is_whole_) add(rule.left, {});
  is_whole_ = is_whole_ && can_run(rule.right) &&
              std::ranges::all_of(rule.conditions, [this](const matching::CompiledCondition& condition) {
                return condition.tests_kind ||
                       (!condition.pattern && !condition.is_negated &&
                        condition.value.steps.back().compares != nullptr && can_run(condition.value));
              });
}

void DirectRule::add(const Pattern& pattern, Test test) {
  using Form = Pattern::Form;
  const bool on_attribute = test.source == Test::Source::attribute;
  const bool is_leaf = pattern.source.arity() == 0;
  const bool is_variable = pattern.form == Form::variable && is_leaf;
  const bool is_plain =
      (pattern.form == Form::ground && is_leaf) ||
      (pattern.form == Form::node && pattern.source.is(term::Kind::call) && !pattern.has_run);
  const bool is_pair = pattern.form == Form::operation && !pattern.has_run && !pattern.laws->associative &&
                       pattern.laws->commutative;
  const bool suits_attribute = is_leaf && pattern.aliases.empty() && pattern.attributes.empty();
  if (tests_.size() == most_tests || !(is_variable || is_plain || is_pair) ||
      (on_attribute && !suits_attribute)) {
    is_whole_ = false;
    return;
  }
  const auto own = static_cast<std::uint8_t>(tests_.size());
  test.pattern = &pattern;
  test.demand = is_variable ? Test::Demand::variable
                : is_pair   ? Test::Demand::either_order
                            : Test::Demand::label;
  if (is_variable) {
    test.kinds = pattern.kinds & rule_.variables[pattern.slot].kinds;
    std::uint8_t& first = bound_by_[pattern.slot];
    const bool is_comparable = first != none && is_attribute(first) == on_attribute;
    is_whole_ = is_whole_ && pattern.predicate == nullptr && (first == none || is_comparable);
    test.repeats = is_comparable ? first : none;
    if (first == none) first = own;
  }
  tests_.push_back(test);
  for (std::uint32_t index = 0; index < pattern.children.size(); ++index) {
    const Pattern& child = pattern.children[index];
    add(child, {.source = Test::Source::child, .from = own, .index = is_pair ? index : child.position});
  }
  for (const Pattern& alias : pattern.aliases) add(alias, {.source = Test::Source::same, .from = own});
  for (std::size_t index = 0; index < pattern.attributes.size(); ++index) {
    add(pattern.attributes[index],
        {.source = Test::Source::attribute, .from = own, .attribute = pattern.attribute_names[index]});
  }
}

bool DirectRule::can_run(const Builder& builder) const {
  return builder.steps.size() <= most_steps && builder.saved_count == 0 &&
         std::ranges::all_of(builder.steps, [&](const Builder::Step& step) {
           if (step.compares != nullptr) return true;
           switch (step.action) {
             case Builder::Action::variable:
               return bound_by_[step.slot] != none;
             case Builder::Action::symbol:
               return step.in_program;
             case Builder::Action::integer:
             case Builder::Action::operation:
               return true;
             default:
               return false;
           }
         });
}

class DirectRule::Attempt {
 public:
  // NOLINTNEXTLINE(*-member-init): each test sets its entry before a later one reads it
  Attempt(const DirectRule& rule, Subject& subject, Subject::Node root) : rule_(rule), subject_(subject) {
    nodes_[0] = root;
  }

  Verdict run(Subject::Node& result) {
    if (search(0, rule_.is_whole_)) return Verdict::unknown;
    if (!has_match_) return Verdict::fails;
    for (const matching::CompiledCondition& condition : rule_.rule_.conditions) {
      if (const Verdict verdict = condition.tests_kind ? Verdict::applies : check(condition.value);
          verdict != Verdict::applies)
        return verdict;
    }
    Stack stack;
    if (const Verdict verdict = evaluate(rule_.rule_.right.steps, stack); verdict != Verdict::applies)
      return verdict;
    if (!make_node(stack.items[0])) return Verdict::unknown;
    result = stack.items[0].node;
    return Verdict::applies;
  }

 private:
  /// A node, or a small integer that is none yet.
  struct Item {
    Subject::Node node;
    std::int64_t number;
    bool is_number;
  };
  struct Stack {
    std::array<Item, most_steps> items;
    std::size_t size = 0;
  };

  /// Keeps the only match. True if there are several, of which the matcher knows the first, or one is in
  /// doubt.
  bool search(std::size_t next, bool is_sure) {
    for (; next < rule_.tests_.size(); ++next) {
      const Test& test = rule_.tests_[next];
      const Verdict verdict =
          test.source == Test::Source::attribute ? try_attribute(test, next) : try_node(test, next);
      if (verdict == Verdict::fails) return false;
      if (verdict == Verdict::unknown && test.repeats == none) return true;
      is_sure = is_sure && verdict == Verdict::applies;
      swaps_[next] = 0;
      if (test.demand != Test::Demand::either_order) continue;
      if (search(next + 1, is_sure)) return true;
      swaps_[next] = 1;
    }
    if (!is_sure || has_match_) return true;
    std::copy_n(nodes_.begin(), next, matched_.begin());
    return !(has_match_ = true);
  }

  Verdict try_node(const Test& test, std::size_t own) {
    const Subject::Node above = nodes_[test.from];
    const Subject::Node node = nodes_[own] =
        test.source == Test::Source::child ? subject_.child(above, test.index ^ swaps_[test.from]) : above;
    if (test.demand == Test::Demand::variable && test.kinds == matching::all_kinds && test.repeats == none)
      return Verdict::applies;
    if (!subject_.members(node).empty()) return Verdict::unknown;
    if (test.demand != Test::Demand::variable) {
      const bool fits = subject_.answers_to(node, test.pattern->source) &&
                        subject_.arity(node) == test.pattern->children.size();
      return fits ? Verdict::applies : Verdict::fails;
    }
    if (test.kinds != matching::all_kinds && ((matching::bit_of(kind_of(node)) & test.kinds) == 0 ||
                                              (test.pattern->only_leaves && subject_.arity(node) != 0)))
      return Verdict::fails;
    if (test.repeats == none || subject_.equal(nodes_[test.repeats], node)) return Verdict::applies;
    return !rule_.rule_.rule.laws.empty() && may_be_equal(nodes_[test.repeats], node, 3) ? Verdict::unknown
                                                                                         : Verdict::fails;
  }

  /// Its entry in `nodes_` is the node that has the attribute.
  Verdict try_attribute(const Test& test, std::size_t own) {
    nodes_[own] = nodes_[test.from];
    if (!subject_.members(nodes_[own]).empty()) return Verdict::unknown;
    const Term value = subject_.attribute(nodes_[own], test.attribute);
    if (!value || (matching::bit_of(value.kind()) & test.kinds) == 0) return Verdict::fails;
    if (value.arity() != 0 || value.has_attributes()) return Verdict::unknown;
    if (test.demand == Test::Demand::variable && test.repeats == none) return Verdict::applies;
    const Term wanted = test.repeats == none
                            ? test.pattern->source
                            : subject_.attribute(nodes_[test.repeats], rule_.tests_[test.repeats].attribute);
    return value == wanted ? Verdict::applies : Verdict::fails;
  }

  term::Kind kind_of(Subject::Node node) {
    std::uint32_t head = subject_.head(node);
    if (head == Subject::several_names) head = subject_.label(node).head();
    return head >= term::Symbol::first_id ? term::Kind::call : static_cast<term::Kind>(head);
  }

  /// Whether two nodes that are not the same could be equal by laws that have no unit. Comparing their
  /// canonical forms would cost their whole size.
  bool may_be_equal(Subject::Node left, Subject::Node right, int levels) {
    const std::uint32_t head = subject_.head(left);
    if (head == Subject::several_names || subject_.head(right) == Subject::several_names) return true;
    const std::size_t arity = subject_.arity(left);
    if (head != subject_.head(right) || arity == 0 || arity != subject_.arity(right) ||
        subject_.is_boundary(left) || subject_.is_boundary(right))
      return false;
    const Laws* laws = rule_.rule_.rule.laws_of(term::Symbol::from_id(head));
    if (levels == 0 || (laws != nullptr && laws->associative)) return true;
    const auto agree = [&](std::size_t swap) {
      for (std::size_t index = 0; index < arity; ++index) {
        const Subject::Node first = subject_.child(left, index);
        const Subject::Node second = subject_.child(right, index ^ swap);
        if (!subject_.equal(first, second) && !may_be_equal(first, second, levels - 1)) return false;
      }
      return true;
    };
    return agree(0) || (laws != nullptr && arity == 2 && agree(1));
  }

  static bool take_number(const Term& term, Item& item) {
    if (!term || !term.is(term::Kind::integer) || term.has_attributes()) return false;
    item = {0, term.as_integer(), true};
    return true;
  }
  bool make_number(Item& item) { return item.is_number || take_number(subject_.label(item.node), item); }
  bool make_node(Item& item) { return !item.is_number || make(Term::integer(item.number), {}, item); }
  bool make(const Term& label, std::span<const Subject::Node> children, Item& item) {
    const std::optional<Subject::Node> made = subject_.make(label, children);
    item = {made.value_or(0), 0, false};
    return made.has_value();
  }

  Verdict check(const Builder& comparison) {
    Stack stack;
    const Verdict verdict = evaluate(std::span(comparison.steps).first(comparison.steps.size() - 1), stack);
    if (verdict != Verdict::applies) return verdict;
    if (!make_number(stack.items[0]) || !make_number(stack.items[1])) return Verdict::unknown;
    const bool holds =
        comparison.steps.back().compares(stack.items[0].number, stack.items[1].number).value != 0;
    return holds ? Verdict::applies : Verdict::fails;
  }

  Verdict evaluate(std::span<const Builder::Step> steps, Stack& stack) {
    for (const Builder::Step& step : steps) {
      stack.size -= step.count;
      Item* operands = &stack.items[stack.size++];
      if (const Verdict verdict = combine(step, operands); verdict != Verdict::applies) return verdict;
    }
    return Verdict::applies;
  }

  /// Leaves the step's result in the place of its first operand.
  Verdict combine(const Builder::Step& step, Item* operands) try {
    Item& result = operands[0];
    bool is_done = false;
    if (step.action == Builder::Action::variable) {
      const std::uint8_t test = rule_.bound_by_[step.slot];
      result = {matched_[test], 0, false};
      is_done = !rule_.is_attribute(test) ||
                take_number(subject_.attribute(result.node, rule_.tests_[test].attribute), result);
    } else if (step.action == Builder::Action::integer) {
      is_done = take_number(step.source, result);
    } else if (step.action == Builder::Action::symbol) {
      std::array<Subject::Node, most_steps>
          children;  // NOLINT(*-member-init): only as many as are set are read
      for (std::size_t index = 0; index < step.count; ++index) {
        if (!make_node(operands[index])) return Verdict::unknown;
        children[index] = operands[index].node;
      }
      is_done = make(step.source, {children.data(), step.count}, result);
    } else if (step.action == Builder::Action::operation && make_number(result) &&
               make_number(operands[step.count - 1])) {
      const Term value = matching::compute(*step.operation, Term::integer(result.number),
                                           Term::integer(operands[step.count - 1].number));
      if (!value) return Verdict::fails;
      is_done = take_number(value, result);
    }
    return is_done ? Verdict::applies : Verdict::unknown;
  } catch (const matching::NumberTooLarge&) {
    return Verdict::unknown;
  }

  const DirectRule& rule_;
  Subject& subject_;
  /// For each test, the node that it has reached; and whether that node's operands are taken in the other
  /// order.
  std::array<Subject::Node, most_tests> nodes_;
  std::array<std::uint32_t, most_tests> swaps_;
  /// `nodes_`, as they were for the match.
  std::array<Subject::Node, most_tests> matched_;
  bool has_match_ = false;
};

DirectRule::Verdict DirectRule::apply(Subject& subject, Subject::Node node, Subject::Node& result) const {
  return Attempt(*this, subject, node).run(result);
}

}  // namespace hoist::pack::engine
