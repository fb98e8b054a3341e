#pragma once

#include <functional>
#include <string_view>

#include "compiled.hpp"
#include "placer.hpp"

namespace hoist::graph {

/// Makes single steps: applies rules at a value, pays for them and tells the observers.
class Rewriter {
 public:
  Rewriter(Editor& editor, const Vocabulary& vocabulary, Context& context)
      : editor_(editor), context_(context), subject_(editor, vocabulary), placer_(editor, subject_) {}

  /// Applies a choice of rules or a rule in C++. On success, `focus` becomes what has replaced it.
  Status apply(const Action& action, Value& focus);
  /// A step whose result is a node of the subject, made of values below `focus`.
  Status replace(Name rule, const support::Place& where, Value& focus, pack::Subject::Node result,
                 std::span<const Op> maybe_dead);
  /// `Placer::sketch`, with errors that name the rule.
  Value sketch(Name rule, const support::Place& place, Value root, pack::Subject::Node result,
               const Term& type);
  /// The step `eraseDead`, which spends no fuel.
  void erase_dead(std::span<const Op> ops);

  /// Called after each step, while `Editor::edits` describes it.
  std::function<void()> after_step;

  [[nodiscard]] GraphSubject& subject() { return subject_; }
  [[nodiscard]] Placer& placer() { return placer_; }
  /// Why the last rule that matched had no result that could be placed; or nothing.
  [[nodiscard]] std::string_view take_refusal() { return std::exchange(refusal_, {}); }

 private:
  bool prepare(const RuleChoice& choice, std::size_t rule, Value focus);
  bool place(Name rule, const support::Place& place, std::span<const Value> roots, pack::Subject::Node result,
             bool is_matched);
  Status apply_choice(const RuleChoice& choice, Value& focus);
  Status commit(Name rule, std::span<const std::string> strategies, Value& focus,
                std::span<const Op> maybe_dead = {});
  void report_misses(std::span<const Name> rules);
  void report_step(Name rule, std::span<const std::string> strategies, Op root, Value replacement);

  Editor& editor_;
  Context& context_;
  GraphSubject subject_;
  Placer placer_;
  std::string_view refusal_;
};

}  // namespace hoist::graph
