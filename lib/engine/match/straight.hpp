#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "build.hpp"

namespace hoist::pack::matching {

/// Whether a node passes a variable's test.
template <class Nodes>
bool passes_test(const Pattern& variable, const typename Nodes::Node& subject, Nodes& nodes) {
  if (variable.only_leaves && nodes.arity(subject) != 0) return false;
  if (variable.kinds != all_kinds) return (bit_of(nodes.kind(subject)) & variable.kinds) != 0;
  if (variable.predicate == nullptr) return true;
  typename Nodes::Node argument = subject;
  return is_truth(nodes, call_function(*variable.predicate, nodes, {&argument, 1}, false), true);
}

/// Whether a pattern is a variable that asks nothing of its node.
inline bool only_names(const Pattern& pattern, const CompiledRule& rule) {
  return pattern.form == Pattern::Form::variable && !pattern.is_decorated() &&
         rule.variables[pattern.slot].kinds == all_kinds;
}

/// The short way through a rule that `is_straight`: with nothing to go back to, it needs no continuations and
/// undoes nothing. `Search` gives the same results.
template <class Nodes>
class Straight {
 public:
  using Node = typename Nodes::Node;

  // NOLINTNEXTLINE(*-member-init): only as many bindings are set as the rule has
  Straight(const CompiledRule& rule, Nodes& nodes) : rule_(rule), nodes_(nodes), theory_(rule.rule, nodes) {}
  Straight(const Straight&) = delete;
  Straight& operator=(const Straight&) = delete;
  ~Straight() { std::destroy_n(held_.nodes.data(), held_count_); }

  /// Whether it has met an e-class, which only the search can match.
  [[nodiscard]] bool needs_search() const { return needs_search_; }

  bool match(const Pattern& pattern, const Node& subject) {
    if (pattern.form == Pattern::Form::variable) {
      if (pattern.has_test() && !passes_test(pattern, subject, nodes_)) return false;
      const std::uint32_t kinds = rule_.variables[pattern.slot].kinds;
      if ((kinds != all_kinds && (bit_of(nodes_.kind(subject)) & kinds) == 0) || !bind(pattern.slot, subject))
        return false;
    } else {
      if ((needs_search_ = nodes_.has_members(subject))) return false;
      if (!nodes_.answers_to(subject, pattern.source) || nodes_.arity(subject) != pattern.children.size())
        return false;
      for (const Pattern& child : pattern.children) {
        if (!match(child, nodes_.child(subject, child.position))) return false;
      }
      if (on_terms && pattern.twin != no_slot) bind(pattern.twin, subject);
    }
    return (pattern.aliases.empty() && pattern.attributes.empty()) || match_around(pattern, subject);
  }

  /// False if the variable is bound already, to another node.
  bool bind(std::uint32_t slot, const Node& value) {
    if ((bound_ >> slot & 1U) != 0) return theory_.equal(*bindings_.all[slot].first, value);
    bound_ |= 1U << slot;
    new (&bindings_.all[slot]) Binding<Node>{on_terms ? &value : &hold(value), 1, true};
    return true;
  }

  /// The right side, if the conditions hold.
  [[nodiscard]] Node finish() {
    for (const CompiledCondition& condition : rule_.conditions) {
      if (!condition.tests_kind && !holds(condition)) return {};
    }
    return build(rule_.right).result();
  }

 private:
  static constexpr bool on_terms = std::is_same_v<Node, Term>;

  Build<Nodes> build(const Builder& builder) { return {builder, theory_, bindings_.all.data(), nullptr}; }

  const Node& hold(Node value) { return *new (&held_.nodes[held_count_++]) Node(std::move(value)); }

  bool match_around(const Pattern& pattern, const Node& subject) {
    for (std::size_t index = 0; index < pattern.attributes.size(); ++index) {
      const Node& value = nodes_.attribute(subject, pattern.attribute_names[index]);
      if (!value || !match(pattern.attributes[index], value)) return false;
    }
    return std::ranges::all_of(pattern.aliases, [&](const Pattern& alias) { return match(alias, subject); });
  }

  bool holds(const CompiledCondition& condition) {
    if (!condition.pattern) return build(condition.value).is_true();
    const Node& value = hold(build(condition.value).result());
    const Pattern& pattern = *condition.pattern;
    const bool matches =
        value && (only_names(pattern, rule_) ? bind(pattern.slot, value) : match(pattern, value));
    if (CallListener* listener = condition.is_negated ? CallListener::active() : nullptr)
      listener->on_negation();
    return !needs_search_ && matches != condition.is_negated;
  }

  // Setting up whole arrays would cost more than most attempts do.
  union Bindings {
    Bindings() {}  // NOLINT(modernize-use-equals-default)
    std::array<Binding<Node>, CompiledRule::most_straight_variables> all;
  };
  union Held {
    Held() {}   // NOLINT(modernize-use-equals-default)
    ~Held() {}  // NOLINT(modernize-use-equals-default)
    std::array<Node, CompiledRule::most_straight_variables> nodes;
  };

  const CompiledRule& rule_;
  Nodes& nodes_;
  Theory<Nodes> theory_;
  std::uint32_t bound_ = 0;
  std::uint32_t held_count_ = 0;
  bool needs_search_ = false;
  Bindings bindings_;
  Held held_;
};

}  // namespace hoist::pack::matching
