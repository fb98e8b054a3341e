#pragma once

// The records of a trace file, checked one at a time. docs/trace.schema.json describes the same.

#include <cstdint>
#include <iosfwd>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <hoist/trace/trace.hpp>

namespace hoist::trace::detail {

/// A step, a reuse, an edit or a nested step. Nodes are numbered as in the file.
struct ChangeRecord {
  EventKind kind = EventKind::step;
  std::string_view rule;
  std::uint32_t up = 0;
  std::vector<std::uint32_t> down;
  std::uint32_t leave = 0;
  std::vector<std::string> enter;
  std::uint32_t before = 0;
  std::uint32_t after = 0;
  std::uint64_t fresh_names = 0;
  std::uint64_t size = 0;
  std::uint64_t nanoseconds = 0;
  std::uint64_t line = 0;
};

/// It repeats what it takes back, so that counting needs no memory of the steps.
struct UndoRecord {
  std::uint64_t count = 0;
  std::map<std::string, std::uint64_t> rules;
  std::uint64_t reuses = 0;
  std::uint64_t edits = 0;
  std::uint64_t size = 0;
  std::uint64_t line = 0;
};

struct CallRecord {
  CallKind kind = CallKind::rule;
  std::string_view name;
  std::optional<std::uint32_t> input = {};
  std::optional<std::uint32_t> scope = {};
  /// How many calls are open around it.
  std::uint32_t depth = 0;
  std::uint64_t line = 0;
};

/// Ends the last call that is open.
struct ReturnRecord {
  /// `success`, `failure` or `stopped`.
  RunOutcome outcome = RunOutcome::success;
  std::optional<std::uint32_t> result = {};
  std::string_view reason = {};
};

/// Every form, node, depth and count that it is given has been checked to be in range.
class RecordSink {
 public:
  virtual ~RecordSink() = default;
  virtual void form(const Form& /*form*/) {}
  virtual void node(std::uint32_t /*form*/, std::span<const std::uint32_t> /*children*/) {}
  virtual void start(std::uint32_t program, std::uint64_t size) = 0;
  virtual void change(const ChangeRecord& record) = 0;
  virtual void undo(const UndoRecord& record) = 0;
  virtual void begin_call(const CallRecord& record) = 0;
  virtual void end_call(const ReturnRecord& record) = 0;
  virtual void result(std::uint32_t /*program*/) {}
};

struct RunSummary {
  Header header;
  Ending ending;
  std::string warning;
};

RunSummary read_records(std::istream& stream, const std::string& name, RecordSink& sink);

}  // namespace hoist::trace::detail
