#include "hoist/match/detail/packed_tree.hpp"

namespace hoist::pack::engine {

PackedTree::PackedTree(const DecisionTree& tree) {
  // A decision comes after all those that it leads to.
  std::vector<Link> links{failure};
  for (std::uint32_t at = 1; at < tree.size(); ++at) {
    const Decision& decision = tree[at];
    if (decision.kind == Decision::Kind::test) {
      links.push_back(add_test(decision, links));
    } else if (decision.kind == Decision::Kind::alternatives) {
      links.push_back(links[decision.first]);
    } else if (decision.next == DecisionTree::failure) {
      links.push_back(decision.rule | last_attempt);
    } else {
      links.push_back(static_cast<Link>(words_.size()));
      words_.insert(words_.end(), {attempt_kind, links[decision.next], decision.rule});
    }
  }
  root_ = links[tree.root()];
  const Decision& first = tree[tree.root()];
  if (first.kind != Decision::Kind::test || first.position != Positions::root) return;
  for (const Decision::Case& option : first.cases) {
    const Shape& shape = option.shape;
    if (shape.head < term::Symbol::first_id || shape.any_arity) continue;
    if (shape.head >= entrance_count_) entrances_.resize(entrance_count_ = shape.head + 1);
    entrances_[shape.head] = {static_cast<std::uint32_t>(shape.detail), links[option.target]};
  }
}

PackedTree::Link PackedTree::add_test(const Decision& test, const std::vector<Link>& links) {
  const auto start = static_cast<Link>(words_.size());
  const auto count = static_cast<std::uint32_t>(test.cases.size());
  const std::uint32_t slots = count <= few_cases ? count : 2 * count;
  words_.insert(words_.end(), {slots, links[test.next], test.position, test.place.parent, test.place.index});
  words_.resize(words_.size() + std::size_t{slots} * case_words, vacant);
  const auto words_of = [&](std::uint32_t slot) {
    return &words_[start + cases_word + std::size_t{slot} * case_words];
  };
  for (const Decision::Case& option : test.cases) {
    const Shape& shape = option.shape;
    std::uint32_t slot = slots <= few_cases ? 0 : slot_of(shape.head, shape.detail, slots);
    while (words_of(slot)[head_word] != vacant) slot = (slot + 1) % slots;
    std::uint32_t* words = words_of(slot);
    words[head_word] = shape.head | (shape.any_arity ? any_arity : 0);
    words[low_word] = static_cast<std::uint32_t>(shape.detail);
    words[high_word] = static_cast<std::uint32_t>(shape.detail >> 32U);
    words[target_word] = links[option.target];
    has_any_arity_ = has_any_arity_ || shape.any_arity;
  }
  return start;
}

}  // namespace hoist::pack::engine
