#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "hoist/graph/pass.hpp"
#include "hoist/trace/recorder.hpp"

namespace hoist::trace {

/// Writes a run over a graph. The trace's program is a listing of the operations: a step replaces the line
/// of its root, and edits then bring the other lines up to date.
template <>
class Recorder<graph::Change> final : public Observer<graph::Change> {
 public:
  /// Creates or empties the file. Throws `support::InputError`.
  explicit Recorder(const std::string& path, RecordOptions options = {});
  ~Recorder() override;

  /// Names the IR, and keeps what it takes to load the input again as the `data` of the listing's form.
  void set_source(std::string_view ir_name, std::string source);

  void on_start(const graph::Change& input, std::string_view strategy) override;
  void on_step(const Step<graph::Change>& step) override;
  [[nodiscard]] bool wants_misses() const override { return true; }
  void on_miss(Name rule, Path path, const graph::Change& node) override;
  void on_misses(std::span<const Name> rules, Path path, const graph::Change& node) override;
  void on_enter(Name strategy, Path path) override;
  void on_leave(Name strategy, Status status) override;
  void on_undo(std::uint64_t count) override;
  void on_abandon() override;
  void on_finish(const RewriteResult<graph::Change>& result) override;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace hoist::trace
