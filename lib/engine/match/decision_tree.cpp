#include "hoist/match/detail/decision_tree.hpp"

#include <algorithm>
#include <map>

namespace hoist::pack::engine {
namespace {

class TreeBuilder {
 public:
  TreeBuilder(std::span<const Skeleton> skeletons, const std::vector<bool>& is_certain,
              const Positions& positions, std::vector<Decision>& decisions)
      : skeletons_(skeletons),
        is_certain_(is_certain),
        positions_(positions),
        decisions_(decisions),
        copies_left_(1000 + 8 * skeletons.size()) {}

  std::uint32_t build() {
    std::vector<Row> rows;
    for (std::uint32_t rule = 0; rule < skeletons_.size(); ++rule) {
      rows.push_back({rule, {}});
      if (!skeletons_[rule].tests.empty()) rows.back().tests.push_back(skeletons_[rule].tests.data());
    }
    return decide(rows, DecisionTree::failure);
  }

 private:
  /// A rule that may still match, and the tests that it can make next.
  struct Row {
    std::uint32_t rule;
    std::vector<const Skeleton::Test*> tests;

    [[nodiscard]] const Skeleton::Test* test_of(std::uint32_t position) const {
      const auto found = std::ranges::find(tests, position, &Skeleton::Test::position);
      return found == tests.end() ? nullptr : *found;
    }
  };

  std::uint32_t add(Decision decision) {
    decisions_.push_back(std::move(decision));
    return static_cast<std::uint32_t>(decisions_.size() - 1);
  }

  std::uint32_t decide(std::span<const Row> rows, std::uint32_t on_failure) {
    std::size_t matched = 0;
    bool is_decided = false;
    while (!is_decided && matched < rows.size() && rows[matched].tests.empty()) {
      is_decided = is_certain_[rows[matched++].rule];
    }
    std::uint32_t next =
        is_decided || matched == rows.size() ? on_failure : test(rows.subspan(matched), on_failure);
    while (matched-- > 0)
      next = add({.kind = Decision::Kind::attempt, .next = next, .rule = rows[matched].rule});
    return next;
  }

  /// The position that the most rules at the front need, and their number.
  static std::pair<std::uint32_t, std::size_t> most_needed(std::span<const Row> rows) {
    constexpr std::size_t most_candidates = 16;
    std::pair<std::uint32_t, std::size_t> best{0, 0};
    const auto candidates = std::span(rows.front().tests);
    for (const Skeleton::Test* candidate : candidates.first(std::min(candidates.size(), most_candidates))) {
      std::size_t needing = 1;
      while (needing < rows.size() && rows[needing].test_of(candidate->position) != nullptr) ++needing;
      if (needing > best.second) best = {candidate->position, needing};
    }
    return best;
  }

  std::uint32_t test(std::span<const Row> rows, std::uint32_t on_failure) {
    const std::uint32_t position = most_needed(rows).first;
    std::vector<Decision::Case> cases;
    std::map<Shape, std::size_t> case_of;
    std::size_t indifferent = 0;
    for (const bool any_arity : {false, true}) {
      for (const Row& row : rows) {
        const Skeleton::Test* wanted = row.test_of(position);
        if (wanted == nullptr && any_arity) ++indifferent;
        if (wanted == nullptr || wanted->shape.any_arity != any_arity) continue;
        if (case_of.try_emplace(wanted->shape, cases.size()).second)
          cases.push_back({wanted->shape, wanted->pattern, 0});
      }
    }
    if (indifferent * cases.size() > copies_left_) return try_in_groups(rows, on_failure);
    copies_left_ -= indifferent * cases.size();

    std::vector<std::vector<Row>> branches(cases.size() + 1);
    for (const Row& row : rows) distribute(row, position, case_of, branches);
    for (std::size_t i = 0; i < cases.size(); ++i) cases[i].target = decide(branches[i], on_failure);
    const std::uint32_t otherwise = decide(branches.back(), on_failure);
    return add({.kind = Decision::Kind::test,
                .next = otherwise,
                .position = position,
                .place = positions_[position],
                .cases = std::move(cases)});
  }

  /// Puts a row in each branch where it may still match; the last branch is for all other shapes.
  void distribute(const Row& row, std::uint32_t position, const std::map<Shape, std::size_t>& case_of,
                  std::vector<std::vector<Row>>& branches) const {
    const Skeleton::Test* wanted = row.test_of(position);
    if (wanted == nullptr) {
      for (std::vector<Row>& branch : branches) branch.push_back(row);
      return;
    }
    Row rest = row;
    std::erase(rest.tests, wanted);
    for (const std::uint32_t child : wanted->children)
      rest.tests.push_back(&skeletons_[row.rule].tests[child]);
    if (!wanted->shape.any_arity) return branches[case_of.at(wanted->shape)].push_back(std::move(rest));
    for (auto same_head = case_of.lower_bound({wanted->shape.head});
         same_head != case_of.end() && same_head->first.head == wanted->shape.head; ++same_head) {
      branches[same_head->second].push_back(rest);
    }
  }

  /// Each group's rules all test one position, so that the first test copies none of them.
  std::uint32_t try_in_groups(std::span<const Row> rows, std::uint32_t on_failure) {
    std::vector<std::span<const Row>> groups;
    while (!rows.empty()) {
      groups.push_back(rows.first(std::max<std::size_t>(1, most_needed(rows).second)));
      rows = rows.subspan(groups.back().size());
    }
    std::uint32_t rest = decide(groups.back(), on_failure);
    for (std::size_t i = groups.size() - 1; i-- > 0;) {
      const std::uint32_t first = decide(groups[i], rest);
      rest = add({.kind = Decision::Kind::alternatives, .next = rest, .first = first});
    }
    return rest;
  }

  std::span<const Skeleton> skeletons_;
  const std::vector<bool>& is_certain_;
  const Positions& positions_;
  std::vector<Decision>& decisions_;
  std::size_t copies_left_;
};

}  // namespace

DecisionTree::DecisionTree(std::span<const Skeleton> skeletons, const std::vector<bool>& is_certain,
                           const Positions& positions) {
  root_ = TreeBuilder(skeletons, is_certain, positions, decisions_).build();
}

}  // namespace hoist::pack::engine
