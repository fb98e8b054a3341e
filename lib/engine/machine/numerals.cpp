#include "numerals.hpp"

#include <algorithm>
#include <optional>
#include <span>

#include "compiled_rules.hpp"
#include "preview.hpp"

namespace hoist::pack::engine {
namespace {

/// Pairs of a symbol with one argument and a leaf, with how often the rules use them together.
class NumeralVotes {
 public:
  struct Pair {
    const Term* successor;
    const Term* zero;
    std::size_t votes = 0;
  };

  /// A pair is a candidate if one test asks for either.
  void nominate(std::span<const Decision::Case> cases) {
    constexpr std::size_t most_cases = 8;
    if (cases.size() > most_cases) return;
    for (const Decision::Case& one : cases) {
      if (!one.pattern->is(term::Kind::call) || one.pattern->arity() != 1) continue;
      for (const Decision::Case& other : cases) {
        if (other.pattern->arity() != 0) continue;
        const auto [entry, is_new] = places_.try_emplace({one.shape.head, other.shape}, pairs_.size());
        if (is_new) pairs_.push_back({one.pattern, other.pattern});
        ++pairs_[entry->second].votes;
      }
    }
  }

  void count_uses(const Term& side) {
    std::vector<const Term*> pending{&side};
    while (!pending.empty()) {
      const Term& part = *pending.back();
      pending.pop_back();
      for (const Term& child : part.children()) pending.push_back(&child);
      if (part.arity() != 1 || part[0].arity() != 0) continue;
      const auto found = places_.find({part.head(), Shape::of(part[0])});
      if (found != places_.end()) ++pairs_[found->second].votes;
    }
  }

  [[nodiscard]] std::vector<Pair> ranked() && {
    std::ranges::stable_sort(pairs_, std::greater<>(), &Pair::votes);
    return std::move(pairs_);
  }

 private:
  std::vector<Pair> pairs_;
  std::map<std::pair<std::uint32_t, Shape>, std::size_t> places_;
};

bool is_plain_variable(const Term& pattern) { return pattern.is(term::Kind::meta); }

class LoopFinder {
 public:
  LoopFinder(const RuleSet::Compiled& rules, const Tags& tags) : rules_(rules), tags_(tags) {}

  /// `earlier` are the rules of the same function that are tried first.
  std::optional<CountingLoop> find(std::uint32_t index, std::span<const std::uint32_t> earlier) {
    const Rule& rule = *rules_.entries[index].rule;
    loop_ = {};
    loop_.wraps = is_successor(rule.right);
    const Term& call = loop_.wraps ? rule.right[0] : rule.right;
    if (!is_unconditional(index) || tags_.find(call) != tags_.find(rule.left)) return std::nullopt;
    bool tests_others = false;
    for (std::size_t i = 0; i < call.arity(); ++i) {
      const Term& before = rule.left[i];
      if (before == call[i]) {
        tests_others = tests_others || !is_plain_variable(before);
      } else if (is_plain_variable(call[i]) && is_successor(before) && before[0] == call[i]) {
        loop_.falling.push_back(i);
      } else if (is_plain_variable(before) && is_successor(call[i]) && call[i][0] == before) {
        loop_.rising.push_back(i);
      } else {
        return std::nullopt;
      }
    }
    const auto is_excluded = [&](std::uint32_t other) { return needs_no_successor(other); };
    const auto stays_out = [&](std::uint32_t other) { return is_excluded(other) || ignores_laps(other); };
    if (loop_.falling.empty() || !std::ranges::all_of(earlier, stays_out)) return std::nullopt;
    loop_.suits_entry =
        !loop_.wraps && loop_.rising.empty() && !tests_others && std::ranges::all_of(earlier, is_excluded);
    return loop_;
  }

 private:
  /// The first one that is seen is the loop's.
  bool is_successor(const Term& term) {
    const std::optional<std::uint32_t> tag = term.arity() == 1 ? tags_.find(term) : std::nullopt;
    if (!tag || !tags_.is_successor(*tag)) return false;
    if (loop_.successor == 0) loop_.successor = *tag;
    return loop_.successor == *tag;
  }

  [[nodiscard]] bool is_unconditional(std::uint32_t index) const {
    return rules_.entries[index].rule->conditions.empty() && rules_.skeletons[index].repeats.empty();
  }

  /// Whether a rule wants something other than a successor in a falling argument.
  bool needs_no_successor(std::uint32_t index) {
    const Term& left = rules_.entries[index].rule->left;
    return std::ranges::any_of(loop_.falling, [&](std::size_t i) {
      return is_first_order(left[i]) && !is_plain_variable(left[i]) && !is_successor(left[i]);
    });
  }

  /// Whether a rule that has failed on one lap does so on all.
  bool ignores_laps(std::uint32_t index) {
    const Term& left = rules_.entries[index].rule->left;
    const auto is_any = [&](std::size_t i) { return is_plain_variable(left[i]); };
    const auto is_any_successor = [&](std::size_t i) {
      return is_any(i) || (is_successor(left[i]) && is_plain_variable(left[i][0]));
    };
    return is_unconditional(index) && std::ranges::all_of(loop_.rising, is_any) &&
           std::ranges::all_of(loop_.falling, is_any_successor);
  }

  const RuleSet::Compiled& rules_;
  const Tags& tags_;
  CountingLoop loop_;
};

/// Finds where a chain of tests leads for each small numeral.
class CountTables {
 public:
  CountTables(Procedure& procedure, const Tags& tags)
      : code_(procedure.code), tags_(tags), preview_(code_), is_in_chain_(code_.size()) {}

  void insert() {
    for (std::size_t at = 0; at < code_.size(); ++at) {
      const Instruction& test = code_[at];
      if (is_in_chain_[at]) continue;
      if (test.operation == Operation::expect && tags_.is_successor(test.tag)) add_table(at, test.tag);
    }
    if (before_.empty()) return;
    std::vector<Instruction> code;
    for (std::size_t at = 0; at < code_.size(); ++at) {
      if (const auto added = before_.find(at); added != before_.end())
        code.insert(code.end(), added->second.begin(), added->second.end());
      code.push_back(std::move(code_[at]));
    }
    code_ = std::move(code);
  }

 private:
  using Operation = Instruction::Operation;
  using Known = Preview::Known;

  void add_table(std::size_t start, std::uint32_t successor) {
    constexpr std::size_t shortest_chain = 3;
    constexpr std::uint32_t greatest_entry = 255;
    const std::uint32_t subject = code_[start].operands[0];
    const Value zero = Tags::zero_of(successor);
    std::vector<std::size_t> tests;
    Known deepest{{subject, zero - greatest_entry}};
    preview_.follow(start, deepest, tests);
    if (deepest.size() <= shortest_chain) return;
    for (const std::size_t test : tests) is_in_chain_[test] = true;

    const std::uint32_t otherwise = new_label();
    std::vector<Instruction> added{
        {.operation = Operation::dispatch_count, .operands = {subject}, .value = zero},
        {.operation = Operation::jump, .label = otherwise}};
    for (std::uint32_t count = 0; count < deepest.size(); ++count) {
      Known known{{subject, zero - count}};
      const std::uint32_t landing = new_label();
      std::vector<Instruction>& there = before_[preview_.follow(start, known, tests)];
      there.insert(there.begin(), {.operation = Operation::label, .label = landing});
      added[0].targets.emplace_back(count, new_label());
      added.push_back({.operation = Operation::label, .label = added[0].targets.back().second});
      for (const auto& [slot, value] : known) {
        if (slot != subject || value != zero - count)
          added.push_back({.operation = Operation::constant, .result = slot, .value = value});
      }
      added.push_back({.operation = Operation::jump, .label = landing});
    }
    added.push_back({.operation = Operation::label, .label = otherwise});
    before_[start].insert(before_[start].end(), added.begin(), added.end());
  }

  std::uint32_t new_label() { return static_cast<std::uint32_t>(preview_.label_count() + labels_added_++); }

  std::vector<Instruction>& code_;
  const Tags& tags_;
  Preview preview_;
  std::size_t labels_added_ = 0;
  std::vector<bool> is_in_chain_;
  /// What is to go before each instruction.
  std::map<std::size_t, std::vector<Instruction>> before_;
};

}  // namespace

void choose_numerals(const RuleSet::Compiled& rules, Tags& tags) {
  NumeralVotes votes;
  const DecisionTree& tree = rules.step_code().tree;
  for (std::uint32_t at = 0; at < tree.size(); ++at) votes.nominate(tree[at].cases);
  for (const RuleSet::Entry& entry : rules.entries) {
    votes.count_uses(entry.rule->left);
    votes.count_uses(entry.rule->right);
  }
  for (const NumeralVotes::Pair& pair : std::move(votes).ranked()) {
    if (!tags.find(*pair.successor) && !tags.find(*pair.zero)) tags.add_numerals(*pair.successor, *pair.zero);
  }
}

std::vector<CountingLoops> find_counting_loops(const RuleSet::Compiled& rules, const Program& program) {
  std::vector<CountingLoops> loops(program.functions.size());
  std::vector<std::vector<std::uint32_t>> rules_of(program.functions.size());
  LoopFinder finder(rules, program.tags);
  for (std::uint32_t rule = 0; rule < rules.entries.size(); ++rule) {
    const std::uint32_t function =
        program.function_of(program.tags.find(rules.entries[rule].rule->left).value());
    if (auto loop = finder.find(rule, rules_of[function])) loops[function].emplace(rule, *std::move(loop));
    rules_of[function].push_back(rule);
  }
  return loops;
}

void dispatch_on_counts(Procedure& procedure, const Tags& tags) { CountTables(procedure, tags).insert(); }

}  // namespace hoist::pack::engine
