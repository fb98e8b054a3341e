#pragma once

// A backtracking search in continuation-passing style: each function matches its part, and calls `next`
// once for each way that it can, until `next` returns true. It then undoes what it bound.

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "hoist/match/detail/compiled_rule.hpp"
#include "hoist/match/detail/scratch.hpp"
#include "hoist/match/detail/theory.hpp"
#include "hoist/match/near_miss.hpp"

namespace hoist::pack::matching {

/// A borrowed `bool()`: the rest of the search.
class Next {
 public:
  template <class Callable>
  Next(const Callable& callable)  // NOLINT(google-explicit-constructor): stands for the lambda
      : callable_(&callable),
        call_([](const void* erased) { return (*static_cast<const Callable*>(erased))(); }) {}

  bool operator()() const { return call_(callable_); }

 private:
  const void* callable_;
  bool (*call_)(const void*);
};

/// The failure that a search met when it had come furthest.
struct Obstacle {
  NearMiss::Reason reason = NearMiss::Reason::shape;
  /// How many parts and conditions had been entered; 0 if nothing has failed.
  std::size_t progress = 0;
  /// Null for a condition that came to false or to nothing.
  const Pattern* pattern = nullptr;
  std::optional<std::size_t> condition;
  Term subject;
  /// `subject` is a sum, none of whose remaining operands would do.
  bool among_operands = false;
  /// For each variable, its value if it was bound; a run is a list.
  std::vector<Term> values;
  /// For each binder above `pattern`, the name of the one that it met.
  std::vector<term::Symbol> binder_names;
};

/// Whether the pattern's symbols are all there. Allocates nothing.
[[nodiscard]] bool may_match(const CompiledRule& rule, const Term& subject);

class Search {
 public:
  explicit Search(const CompiledRule& rule, Obstacle* obstacle = nullptr);

  /// Calls `found` for each match whose conditions hold, until it returns true. Variables get single
  /// operands before any gets a group, unless `in_one_pass`. Throws `GaveUp`.
  bool run(const Term& subject, Next found, bool in_one_pass = false);

  /// While `found` runs: the right side, with the operands around it that the pattern did not take.
  [[nodiscard]] Term result();
  /// While `found` runs: a variable's value, as `Match::bindings` has it.
  [[nodiscard]] Term value_of(std::size_t slot) const;

 private:
  friend class OperandSearch;

  /// The arguments of a call or an application, as a pattern's children see them.
  struct Arguments {
    const Term* head = nullptr;
    std::span<const Term> rest;

    [[nodiscard]] std::size_t size() const { return rest.size() + (head != nullptr ? 1 : 0); }
    const Term& operator[](std::size_t i) const {
      return head == nullptr ? rest[i] : i == 0 ? *head : rest[i - 1];
    }
  };

  /// Counts a part as entered while it lives.
  class Progress {
   public:
    explicit Progress(Search& search) : count_(++search.progress_) {}
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress() { --count_; }

   private:
    std::size_t& count_;
  };

  bool match(const Pattern& pattern, const Term& subject, Next next);
  bool match_node(const Pattern& pattern, const Term& subject, Next next);
  bool match_children(const Pattern& pattern, const Arguments& arguments, std::size_t child, Next next);
  bool match_with_runs(const Pattern& pattern, const Term& subject, const Arguments& arguments,
                       std::size_t child, std::size_t taken, Next next);
  bool bind(const Pattern& variable, const Term& subject, Next next);
  bool bind_run(const Pattern& run, std::span<const Term> elements, Next next);
  bool check_conditions(std::size_t first, Next next);
  bool holds(std::size_t condition);

  /// Whether `subject` uses no binder of the pattern but those that `variable` lists.
  [[nodiscard]] static bool in_scope(const Pattern& variable, const Term& subject);
  /// Always false.
  bool fail(NearMiss::Reason reason, const Pattern* pattern, const Term& subject,
            bool among_operands = false);

  const CompiledRule& rule_;
  Theory theory_;
  Scratch<Binding, 8> bindings_;
  Scratch<const Term*, 4> binders_;
  Obstacle* obstacle_;
  std::size_t progress_ = 0;
  /// The condition being checked.
  std::optional<std::size_t> condition_;
  bool groups_allowed_ = false;
  bool groups_skipped_ = false;
  /// If the root is an associative operator: its operands, and which of them the pattern took.
  std::span<const Term* const> root_operands_;
  std::span<const std::uint8_t> root_taken_;
};

}  // namespace hoist::pack::matching
