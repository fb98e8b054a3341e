#pragma once

#include <cstdint>
#include <vector>

#include "hoist/match/detail/compiled_rule.hpp"
#include "hoist/match/subject.hpp"

namespace hoist::pack::engine {

/// A back end for the usual rule on a program that is no term. It tests the left side on the subject's own
/// nodes, with both orders of a commutative operator, and builds a right side of symbols and arithmetic on
/// literals. What it cannot settle is left to `matching::apply`, which gives the same results.
class DirectRule {
 public:
  /// `rule` must outlive it.
  explicit DirectRule(const matching::CompiledRule& rule);

  enum class Verdict : std::uint8_t { fails, applies, unknown };
  /// Sets `result` if it applies.
  [[nodiscard]] Verdict apply(Subject& subject, Subject::Node node, Subject::Node& result) const;

 private:
  class Attempt;

  static constexpr std::size_t most_tests = 24;
  static constexpr std::size_t most_steps = 16;
  static constexpr std::uint8_t none = 255;

  /// Each test reaches a node, or the value of an attribute, from one that an earlier test has reached.
  struct Test {
    enum class Source : std::uint8_t { root, child, same, attribute };
    enum class Demand : std::uint8_t { variable, label, either_order };

    Source source = Source::root;
    Demand demand = Demand::variable;
    std::uint8_t from = 0;
    /// For a variable that is bound already, the test that has bound it.
    std::uint8_t repeats = none;
    std::uint32_t index = 0;
    term::Symbol attribute = {};
    std::uint32_t kinds = matching::all_kinds;
    const matching::Pattern* pattern = nullptr;
  };

  void add(const matching::Pattern& pattern, Test test);
  [[nodiscard]] bool is_attribute(std::uint8_t test) const {
    return tests_[test].source == Test::Source::attribute;
  }
  [[nodiscard]] bool can_run(const matching::Builder& builder) const;

  const matching::CompiledRule& rule_;
  std::vector<Test> tests_;
  /// For each variable, the test that binds it.
  std::vector<std::uint8_t> bound_by_;
  /// The tests are the whole match, and it can run the conditions and the right side. Else they only rule
  /// nodes out.
  bool is_whole_ = true;
};

}  // namespace hoist::pack::engine
