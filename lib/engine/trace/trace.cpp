#include <hoist/trace/trace.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <istream>
#include <map>
#include <utility>

#include <hoist/support/diagnostic.hpp>

#include "lines.hpp"
#include "records.hpp"
#include "text.hpp"

namespace hoist::trace {
namespace {

/// From the numbers in a file to ids. They differ only after the file has repeated a node.
class Renumbering {
 public:
  void push_back(NodeId id) {
    if (id == unchanged_ && rest_.empty()) {
      ++unchanged_;
    } else {
      rest_.push_back(id);
    }
  }
  NodeId operator[](std::uint32_t number) const {
    return number < unchanged_ ? number : rest_[number - unchanged_];
  }

 private:
  std::uint32_t unchanged_ = 0;
  std::vector<NodeId> rest_;
};

class TraceLoader final : public detail::RecordSink {
 public:
  explicit TraceLoader(Trace& trace) : trace_(trace) {}

  void form(const Form& form) override { forms_.push_back(trace_.nodes.add_form(form)); }

  void node(std::uint32_t form, std::span<const std::uint32_t> children) override {
    children_.clear();
    for (const std::uint32_t child : children) children_.push_back(nodes_[child]);
    nodes_.push_back(trace_.nodes.add(forms_[form], children_));
  }

  void start(std::uint32_t program, std::uint64_t /*size*/) override { trace_.input = nodes_[program]; }
  void result(std::uint32_t program) override { trace_.result = nodes_[program]; }

  void change(const detail::ChangeRecord& record) override {
    path_ = trace_.paths.prefix(path_, trace_.paths.length(path_) - record.up);
    for (const std::uint32_t index : record.down) path_ = trace_.paths.extend(path_, index);
    stack_ = trace_.stacks.prefix(stack_, trace_.stacks.length(stack_) - record.leave);
    for (const std::string& name : record.enter) stack_ = trace_.stacks.extend(stack_, intern(name));
    trace_.events.push_back({.kind = record.kind,
                             .rule = intern(record.rule),
                             .path = path_,
                             .strategies = stack_,
                             .before = nodes_[record.before],
                             .after = nodes_[record.after],
                             .previous = trace_.last,
                             .fresh_names = record.fresh_names,
                             .size = record.size,
                             .nanoseconds = record.nanoseconds,
                             .line = record.line});
    if (record.kind != EventKind::nested) trace_.last = static_cast<Moment>(trace_.events.size());
    if (record.kind == EventKind::step && !awaiting_.empty()) claim_calls(trace_.events.back());
  }

  void begin_call(const detail::CallRecord& record) override {
    open_.push_back(static_cast<CallId>(trace_.calls.size()));
    trace_.calls.push_back({.kind = record.kind,
                            .name = intern(record.name),
                            .reason = intern(""),
                            .depth = record.depth,
                            .input = id_of(record.input),
                            .scope = id_of(record.scope),
                            .events_before = static_cast<Moment>(trace_.events.size()),
                            .line = record.line});
  }

  void end_call(const detail::ReturnRecord& record) override {
    Call& call = trace_.calls[open_.back()];
    call.finished = record.outcome != RunOutcome::stopped;
    call.succeeded = record.outcome == RunOutcome::success;
    call.result = id_of(record.result);
    call.reason = intern(record.reason);
    call.end = static_cast<CallId>(trace_.calls.size());
    if (call.depth == 0 && call.succeeded) awaiting_[{call.name, call.input}] = open_.back();
    open_.pop_back();
  }

  /// For a trace that was cut off.
  void end_open_calls() {
    while (!open_.empty()) end_call({.outcome = RunOutcome::stopped});
  }

  void undo(const detail::UndoRecord& record) override {
    for (std::uint64_t left = record.count; left > 0; --left) {
      Event& event = trace_.events[trace_.last - 1];
      event.undone = true;
      trace_.last = event.previous;
    }
  }

 private:
  [[nodiscard]] std::optional<NodeId> id_of(std::optional<std::uint32_t> number) const {
    return number ? std::optional(nodes_[*number]) : std::nullopt;
  }

  /// A step need not follow its calls at once: `best` reports the steps of a candidate when it has chosen.
  void claim_calls(Event& step) {
    auto found = awaiting_.find({step.rule, step.before});
    if (found == awaiting_.end()) found = awaiting_.find({step.rule, std::nullopt});
    if (found == awaiting_.end()) return;
    step.call = found->second;
    trace_.calls[found->second].is_step = true;
    awaiting_.erase(found);
  }

  /// The index of `name` in the trace's names, to which it is added if new.
  std::uint32_t intern(std::string_view name) {
    std::vector<std::string>& names = trace_.names;
    const auto fresh = static_cast<std::uint32_t>(names.size());
    const std::uint32_t id = name_table_.intern(std::hash<std::string_view>()(name), fresh,
                                                [&](std::uint32_t known) { return names[known] == name; });
    if (id == fresh) names.emplace_back(name);
    return id;
  }

  Trace& trace_;
  Renumbering forms_;
  Renumbering nodes_;
  std::vector<NodeId> children_;
  detail::IdTable name_table_;
  ChainId path_ = Chains::empty;
  ChainId stack_ = Chains::empty;
  std::vector<CallId> open_;
  /// The roots that succeeded and are no step yet, by rule and input.
  std::map<std::pair<std::uint32_t, std::optional<NodeId>>, CallId> awaiting_;
};

}  // namespace

std::string_view to_string(EventKind kind) {
  static constexpr std::array<std::string_view, 4> names = {"step", "reuse", "edit", "nested"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string_view to_string(CallKind kind) {
  static constexpr std::array<std::string_view, 5> names = {"rule", "strategy", "function", "analysis",
                                                            "host"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string_view to_string(RunOutcome outcome) {
  static constexpr std::array<std::string_view, 5> names = {"success", "failure", "stopped", "abandoned",
                                                            "incomplete"};
  return names.at(static_cast<std::size_t>(outcome));
}

std::string_view without_arguments(std::string_view rule) {
  const std::size_t open = rule.find('(');
  return open > 0 && rule.ends_with(')') ? rule.substr(0, open) : rule;
}

Moment Trace::after_step(std::size_t number) const {
  if (number > steps.size()) {
    throw support::InputError(file + " has no step " + std::to_string(number) + ": the last is " +
                              std::to_string(steps.size()));
  }
  if (number == 0) return 0;
  return number == steps.size() ? last : event_before(steps[number]).previous;
}

std::string Trace::path_text(ChainId path) const {
  const std::size_t depth = paths.length(path);
  return detail::path_text(paths.values(path, depth - std::min(depth, detail::longest_path_shown)), depth);
}

std::string Trace::describe(const Event& event) const {
  const std::string rule = printable(names[event.rule]);
  const std::string place = " at " + path_text(event.path);
  if (event.is_kept_step()) return "step " + std::to_string(event.step) + ": " + rule + place;
  const std::string heading = (event.undone ? "undone " : "") + std::string(to_string(event.kind)) +
                              (event.kind == EventKind::nested ? " step" : "") + " (line " +
                              std::to_string(event.line) + ')';
  if (event.kind == EventKind::nested) return heading + ": " + rule;
  return heading + (rule.empty() ? "" : ": " + rule) + place;
}

std::string Trace::describe(const Call& call, std::size_t max_nodes) const {
  std::vector<FormId> scope;
  for (std::optional<NodeId> link = call.scope; link;) {
    scope.push_back(nodes.form_id(*link));
    link = nodes.children(*link).empty() ? std::nullopt : std::optional(nodes.children(*link).front());
  }
  std::ranges::reverse(scope);
  const auto text_of = [&](std::optional<NodeId> node) {
    return node ? nodes.print(*node, {.scope = scope, .max_nodes = max_nodes}) : std::string("a node");
  };
  std::string text = text_of(call.input);
  if (call.kind == CallKind::rule) {
    text = names[call.name] + (call.succeeded ? ": " + text + " => " + text_of(call.result)
                                              : (call.finished ? " fails on " : " was stopped on ") + text);
  } else if (call.succeeded) {
    text += " = " + text_of(call.result);
  } else {
    text += !call.finished ? " was stopped" : call.kind == CallKind::strategy ? " fails" : " has no value";
  }
  return printable(names[call.reason].empty() ? text : text + ": " + names[call.reason]);
}

Trace read(std::istream& stream, const std::string& name) {
  Trace trace;
  trace.file = name;
  TraceLoader loader(trace);
  detail::RunSummary summary = detail::read_records(stream, name, loader);
  loader.end_open_calls();
  trace.header = std::move(summary.header);
  trace.ending = std::move(summary.ending);
  trace.warning = std::move(summary.warning);
  trace.steps.reserve(trace.events.size());
  Moment moment = 0;
  for (Event& event : trace.events) {
    ++moment;
    if (event.is_kept_step()) trace.steps.push_back(moment);
    event.step = static_cast<std::uint32_t>(trace.steps.size());
  }
  return trace;
}

Trace read(const std::string& path) { return read(*detail::open_input(path), path); }

}  // namespace hoist::trace
