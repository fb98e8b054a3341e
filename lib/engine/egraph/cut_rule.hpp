#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "hoist/match/detail/compiled_rule.hpp"

namespace hoist::egraph {

/// Some of what a rule asks of a match, as a rule of its own over just the variables that it reads.
struct Premise {
  pack::Rule rule;
  std::optional<pack::matching::CompiledRule> compiled = {};
  /// For each operand of its left side, the slot of that variable in the whole rule.
  std::vector<std::uint32_t> inputs = {};
  /// How many holes it fills: they are the children of its result.
  std::uint32_t outputs = 0;
};

/// A rule with a plain left side, cut into premises for the general matcher, and a right side of symbols,
/// literals, variables and *holes*, which stand for the parts that must be worked out. Many matches agree in
/// the variables that a premise reads, and so can share its answer.
struct CutRule {
  /// A larger right side is not cut.
  static constexpr std::size_t largest_right = 1000;

  /// A part of the right side.
  struct Part {
    enum class Kind : std::uint8_t { variable, hole, node };
    Kind kind;
    /// A slot, or a place among those of its kind.
    std::uint32_t number;
  };
  struct Node {
    Term label;
    std::vector<Part> children;
  };

  /// No condition may have a pattern but a variable.
  explicit CutRule(const pack::matching::CompiledRule& whole);
  CutRule(const CutRule&) = delete;
  CutRule& operator=(const CutRule&) = delete;

  /// Whether this part of a side is a variable of which the rule asks nothing.
  [[nodiscard]] bool takes_anything(const Term& part) const;

  /// The slots that stand in a condition `?a != ?b`.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> distinct;
  /// In the order in which they are tried. Only the last has outputs.
  std::deque<Premise> premises;
  std::vector<Term> holes;
  /// Each comes after its children.
  std::vector<Node> nodes;
  Part result = {};

 private:
  [[nodiscard]] std::optional<std::uint32_t> slot_of(const Term& part) const;
  Part cut(const Term& part);
  void add_premise(std::vector<pack::Condition> conditions, std::span<const Term> outputs);
  void add_premise(Premise premise, std::span<const Term> operands, std::span<const Term> outputs);

  const pack::Rule& whole_;
  /// The named variables of the left side, and their slots.
  std::vector<std::pair<term::Symbol, std::uint32_t>> variables_;
  /// By slot.
  std::vector<bool> is_read_;
  std::unordered_map<Term, Part> parts_;
};

}  // namespace hoist::egraph
