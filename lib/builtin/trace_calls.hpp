#pragma once

// The calls that rules make: into a trace, and out of it again.

#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <hoist/builtin/replay.hpp>

namespace hoist::builtin::detail {

/// Sets `record_calls` and `functions`, if a rule of the strategy can make a call.
void record_calls(trace::RecordOptions& options, const pack::Library& library, std::string_view strategy);

/// A term without the attributes that only tell the nodes of a user's tree apart, such as `<data>`.
[[nodiscard]] Term without_marks(const Term& term);

/// What the host's functions answered in a run. In `RunOptions::state`, it answers for their stand-ins.
class RecordedAnswers {
 public:
  explicit RecordedAnswers(const trace::Trace& trace);

  /// From now on, the answers that this step got come first: a function may answer differently as a run goes
  /// on.
  void prefer_those_of(const trace::Event& step);
  /// A function of that name which answers from the run's `RecordedAnswers`.
  [[nodiscard]] static pack::Function stand_in(const trace::HostFunction& host);

 private:
  struct Answer {
    Term call;
    /// Null if it had no value.
    Term value;
  };

  /// Nothing if it is not known.
  std::optional<Term> find(const Term& call);

  const trace::Trace& trace_;
  std::unordered_map<trace::CallId, Answer> answers_;
  /// Nothing where two answers differ.
  std::unordered_map<Term, std::optional<Term>> by_call_;
  std::vector<const Answer*> preferred_;
};

}  // namespace hoist::builtin::detail
