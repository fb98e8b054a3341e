#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "cut_rule.hpp"
#include "egraph.hpp"

namespace hoist::egraph {

/// What a premise has come to, by the classes of the variables that it reads. An answer stands until one of
/// those classes has another smallest term or another fact. This is a cache: an answer may push another out.
class Answers {
 public:
  Answers(const Premise& premise, Egraph& egraph)
      : premise_(premise), egraph_(egraph), width_(first_input + premise.inputs.size() + premise.outputs) {}

  /// Whether the premise holds of a match. If so, the classes of its holes go to `outputs`. `changes` is
  /// `Changes::within(0, terms)`.
  [[nodiscard]] bool hold(const Id* row, std::span<const Epoch> changes, Id* outputs) {
    if (entries_.empty() || misses_ > capacity()) grow();
    Id* entry = entry_for([&](std::size_t input) { return row[premise_.inputs[input]]; });
    bool is_known = entry[epoch] != 0;
    const Id* next = entry + first_input;
    for (const std::uint32_t slot : premise_.inputs)
      is_known = is_known && *next++ == row[slot] && changes[row[slot]] <= entry[epoch];
    if (!is_known) ask(row, entry);
    for (std::size_t hole = 0; hole < premise_.outputs; ++hole)
      outputs[hole] = entry[width_ - premise_.outputs + hole];
    return entry[verdict] != 0;
  }
  /// Call it when the graph has given other ids to its newest classes.
  void forget_outputs() {
    if (premise_.outputs != 0) std::ranges::fill(entries_, 0);
  }

 private:
  /// The layout of an entry. The outputs come last.
  static constexpr std::size_t epoch = 0;
  static constexpr std::size_t verdict = 1;
  static constexpr std::size_t first_input = 2;

  [[nodiscard]] std::size_t capacity() const { return mask_ + 1; }
  template <class Input>
  Id* entry_for(const Input& input) {
    std::uint32_t hash = 0;
    for (std::size_t index = 0; index < premise_.inputs.size(); ++index)
      hash = static_cast<std::uint32_t>(Graph::hash_of(0, hash, input(index)) >> 32U);
    return &entries_[(hash & mask_) * width_];
  }
  void grow();
  void ask(const Id* row, Id* entry);

  const Premise& premise_;
  Egraph& egraph_;
  std::size_t width_;
  std::size_t mask_ = 63;
  /// Four for each since it last grew, so that most entries stay free.
  std::size_t misses_ = 0;
  std::vector<Id> entries_;
  std::vector<pack::Subject::Node> bindings_;
};

}  // namespace hoist::egraph
