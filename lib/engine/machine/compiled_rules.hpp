#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_set>
#include <vector>

#include "bytecode.hpp"
#include "direct_rule.hpp"
#include "hoist/machine/rule_set.hpp"
#include "hoist/match/detail/attempt.hpp"
#include "hoist/match/detail/decision_tree.hpp"
#include "hoist/match/detail/packed_tree.hpp"
#include "program.hpp"

namespace hoist::pack {
namespace engine {

/// A value that is made when it is first needed, by one thread. If making it throws, the next use tries
/// again.
template <class T>
class Lazy {
 public:
  template <class Make>
  const T& get(const Make& make) const {
    if (!is_made_.load(std::memory_order_acquire)) [[unlikely]] {
      const std::lock_guard lock(mutex_);
      if (!value_) value_ = make();
      is_made_.store(true, std::memory_order_release);
    }
    return *value_;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::atomic<bool> is_made_ = false;
  mutable std::unique_ptr<const T> value_;
};

/// What it takes to apply the rules once.
struct StepCode {
  DecisionTree tree;
  PackedTree packed;
  std::vector<matching::IndexedRule> rules;
};

/// What it takes to run them on the machine. Empty if they do not suit it.
struct MachineCode {
  std::unique_ptr<const Program> program;
  Bytecode bytecode;
};

struct LoadedModule {
  /// Null if there is none for these rules.
  const native::Module* module;
  std::vector<unsigned> head_numbers;

  [[nodiscard]] bool can_match() const { return module != nullptr && module->match != nullptr; }
};

/// The rules that suit the first-order machine, and lead only to others that do.
struct FirstOrderPart {
  std::optional<RuleSet> rules;
  Strategy<Term> innermost;
  /// The roots of all other rules.
  std::unordered_set<std::uint32_t> other_heads;

  /// Whether they are all the rules that normalising the term can come to.
  [[nodiscard]] bool covers(const Term& term) const;
};

/// Whether one of `entries` suits the first-order machine.
[[nodiscard]] bool suits_machine(const RuleSet::Compiled& rules, std::size_t index);
[[nodiscard]] std::vector<RuleSet::Entry> find_first_order_part(
    const RuleSet::Compiled& rules, std::unordered_set<std::uint32_t>& other_heads);

}  // namespace engine

struct RuleSet::Compiled {
  Compiled(std::vector<Entry> all_entries, Options given_options);

  [[nodiscard]] const engine::StepCode& step_code() const {
    return step_code_.get([this] { return make_step_code(); });
  }
  /// For programs that are no terms.
  [[nodiscard]] const std::vector<engine::DirectRule>& direct_rules() const;
  [[nodiscard]] const engine::MachineCode& machine_code() const;
  /// For rules that have no machine code of their own.
  [[nodiscard]] const engine::FirstOrderPart& first_order_part() const;
  /// Needs `options.native`.
  [[nodiscard]] const engine::LoadedModule& native_module() const;

  [[nodiscard]] Depth depth_for(std::uint32_t head) const {
    return head < depth_of_head.size() ? depth_of_head[head] : depth_of_any_head;
  }

  /// The rules as they were given.
  std::vector<Entry> written;
  std::vector<Name> written_names;
  Options options;
  /// Set if these are the first-order part of other rules.
  const Compiled* whole = nullptr;
  /// All that follows is of their variants: a rule with alternatives has one for each.
  std::vector<Entry> entries;
  std::vector<std::uint32_t> written_as;
  std::vector<Name> names;
  engine::Positions positions;
  std::vector<engine::Skeleton> skeletons;
  Properties properties{true, false, 0};
  /// By head; heads past the end have `depth_of_any_head`.
  std::vector<Depth> depth_of_head;
  Depth depth_of_any_head = 0;
  /// For a node on which the decision tree rules out every rule of unbounded depth.
  Depth bounded_depth = 0;

 private:
  [[nodiscard]] std::unique_ptr<const engine::StepCode> make_step_code() const;

  engine::Lazy<engine::StepCode> step_code_;
  engine::Lazy<std::vector<engine::DirectRule>> direct_rules_;
  engine::Lazy<engine::MachineCode> machine_code_;
  engine::Lazy<engine::FirstOrderPart> first_order_part_;
  engine::Lazy<engine::LoadedModule> native_module_;
};

}  // namespace hoist::pack
