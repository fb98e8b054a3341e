#include <hoist/trace/detail/writer.hpp>

#include <algorithm>
#include <chrono>
#include <unordered_map>
#include <utility>
#include <vector>

#include <hoist/trace/detail/cursor.hpp>

#include "output.hpp"
#include "tries.hpp"

namespace hoist::trace::detail {

class Writer::State {
 public:
  struct Change {
    EventKind kind;
    Name rule = {};
    ChainId path = Chains::empty;
    NodeId before = 0;
    NodeId after = 0;
    std::uint64_t fresh_names = 0;
  };

  State(const std::string& path, bool unbuffered) : output(path, unbuffered, nodes) {}

  void start(Header header, NodeId input) {
    static constexpr std::size_t header_nodes = 100;
    header.input = nodes.print(input, {.max_nodes = header_nodes});
    timed_ = header.timed;
    program_ = Cursor(nodes, paths_, input);
    size_ = nodes.size(input);
    output.header(header);
    output.start(output.number_of(input), size_);
    started_ = true;
    restart_clock();
  }

  void leave() {
    strategies.pop_back();
    strategies_kept_ = std::min(strategies_kept_, strategies.size());
  }

  void pause_clock() {
    if (timed_)
      elapsed_ = static_cast<std::uint64_t>(std::chrono::nanoseconds(Clock::now() - since_).count());
  }

  NodeId go_to(Path path, const Reshaped& reshaped) {
    ChainId at = paths_.prefix(heard_path_, path.kept_since(std::exchange(heard_stamp_, path.stamp())));
    for (std::size_t level = paths_.length(at); level < path.size(); ++level) {
      if (const std::optional<FormId> form = reshaped ? program_.form_at(at) : std::nullopt) {
        if (const std::optional<NodeId> real = reshaped(level, *form)) edit(at, *real);
      }
      at = paths_.extend(at, static_cast<std::uint32_t>(path[level]));
    }
    heard_path_ = at;
    return program_.move_to(at) ? program_.focus() : IdTable::vacant;
  }

  void change(Change change) {
    change.path = heard_path_;
    if (!edit(change.path, change.before)) {
      // The path is not the program's. The end record's result makes up for the step.
      change.kind = EventKind::nested;
      change.path = written_path_;
    }
    apply(change);
    restart_clock();
  }

  void edit_at(std::span<const std::uint32_t> path, NodeId node) {
    ChainId at = Chains::empty;
    for (const std::uint32_t index : path) at = paths_.extend(at, index);
    edit(at, node);
  }

  NodeId program() {
    program_.move_to(Chains::empty);
    return program_.focus();
  }

  void nested(Name rule, NodeId before, NodeId after) {
    write({.kind = EventKind::nested, .rule = rule, .path = written_path_, .before = before, .after = after});
    restart_clock();
  }

  /// `count` is of the run's own events, which the edits between them go with.
  void undo(std::uint64_t count) {
    UndoRecord record;
    for (; count > 0 && !standing_.empty(); standing_.pop_back()) {
      const Standing& change = standing_.back();
      if (change.kind != EventKind::edit) --count;
      if (change.kind == EventKind::nested) continue;
      program_.move_to(change.path);
      program_.replace(change.before);
      size_ = change.size_before;
      ++record.count;
      if (change.kind == EventKind::step) {
        ++record.rules[std::string(change.rule.text())];
      } else {
        ++(change.kind == EventKind::reuse ? record.reuses : record.edits);
      }
    }
    record.size = size_;
    if (record.count > 0) output.undo(record);
  }

  void finish(RunOutcome outcome, const std::string& message, std::optional<NodeId> result) {
    if (!std::exchange(started_, false)) return;
    if (outcome == RunOutcome::failure) undo(UINT64_MAX);
    std::optional<std::uint32_t> number;
    if (result) {
      edit(Chains::empty, *result);
      number = output.number_of(*result);
    }
    Ending ending{.outcome = outcome, .message = message, .saturations = std::move(saturations)};
    ending.tried = tries.totals();
    for (const auto& [key, count] : calls) {
      ending.called[std::string(count.name.text())] = count.all;
      if (count.failed > 0) ending.failed[std::string(count.name.text())] = count.failed;
    }
    output.end(ending, number);
  }

  std::optional<std::uint32_t> number_of(std::optional<NodeId> node) {
    return node ? std::optional(output.number_of(*node)) : std::nullopt;
  }

  struct CallCount {
    Name name;
    std::uint64_t all = 0;
    std::uint64_t failed = 0;
  };

  Nodes nodes;
  Output output;
  std::vector<Name> strategies;
  Tries tries;
  std::unordered_map<const void*, CallCount> calls;
  std::vector<SaturationGrowth> saturations;

 private:
  using Clock = std::chrono::steady_clock;

  /// What it takes to undo a change.
  struct Standing {
    Name rule;
    ChainId path;
    NodeId before;
    std::uint64_t size_before : 56;
    EventKind kind : 8;
  };

  void restart_clock() {
    if (timed_) since_ = Clock::now();
  }

  /// Makes the copy hold `real` at `path`. False if it has no such path.
  bool edit(ChainId path, NodeId real) {
    if (!program_.move_to(path)) return false;
    if (program_.focus() != real) {
      apply({.kind = EventKind::edit, .path = path, .before = program_.focus(), .after = real});
    }
    return true;
  }

  /// Requires the copy's focus to be at the change's path.
  void apply(const Change& change) {
    standing_.push_back({change.rule, change.path, change.before, size_, change.kind});
    if (change.kind != EventKind::nested) {
      program_.replace(change.after);
      // A size that has saturated is lost until the root is replaced.
      if (size_ < max_size || change.path == Chains::empty) {
        size_ = std::min(max_size, size_ - nodes.size(change.before) + nodes.size(change.after));
      }
    }
    write(change);
  }

  void write(const Change& change) {
    const std::uint32_t fork = paths_.length(paths_.common(written_path_, change.path));
    // A strategy that was left and entered again stays open, so that a loop does not repeat its names.
    std::size_t kept = strategies_kept_;
    while (kept < std::min(strategies.size(), written_strategies_.size()) &&
           strategies[kept] == written_strategies_[kept]) {
      ++kept;
    }
    ChangeRecord& record = record_;
    record.kind = change.kind;
    record.rule = change.rule.text();
    record.up = paths_.length(written_path_) - fork;
    record.down.resize(paths_.length(change.path) - fork);
    for (ChainId at = change.path; paths_.length(at) > fork; at = paths_.parent(at))
      record.down[paths_.length(at) - fork - 1] = paths_.last(at);
    record.leave = static_cast<std::uint32_t>(written_strategies_.size() - kept);
    record.enter.clear();
    record.before = output.number_of(change.before);
    record.after = output.number_of(change.after);
    record.fresh_names = change.fresh_names;
    record.size = size_;
    record.nanoseconds = change.kind == EventKind::edit ? 0 : elapsed_;
    written_strategies_.resize(kept);
    for (; kept < strategies.size(); ++kept) {
      written_strategies_.push_back(strategies[kept]);
      record.enter.emplace_back(strategies[kept].text());
    }
    strategies_kept_ = kept;
    written_path_ = change.path;
    output.change(record);
  }

  Chains paths_;
  Cursor program_{nodes, paths_, 0};
  std::uint64_t size_ = 0;
  FlatArray<Standing> standing_;
  /// Used again for each change, with the memory that it has.
  ChangeRecord record_;
  ChainId heard_path_ = Chains::empty;
  std::uint64_t heard_stamp_ = 0;
  ChainId written_path_ = Chains::empty;
  std::vector<Name> written_strategies_;
  /// How many strategies have stayed open since the last record.
  std::size_t strategies_kept_ = 0;
  bool started_ = false;
  bool timed_ = false;
  Clock::time_point since_;
  std::uint64_t elapsed_ = 0;
};

Writer::Writer(const std::string& path, bool unbuffered)
    : state_(std::make_unique<State>(path, unbuffered)) {}
Writer::~Writer() = default;

Nodes& Writer::nodes() { return state_->nodes; }
const std::string& Writer::error() const { return state_->output.error(); }
void Writer::start(Header header, NodeId input) { state_->start(std::move(header), input); }
void Writer::enter(Name strategy) { state_->strategies.push_back(strategy); }
void Writer::leave() { state_->leave(); }
void Writer::edit(std::span<const std::uint32_t> path, NodeId node) { state_->edit_at(path, node); }
NodeId Writer::program() { return state_->program(); }
void Writer::pause_clock() { state_->pause_clock(); }
void Writer::undo(std::uint64_t count) { state_->undo(count); }
void Writer::nested(Name rule, NodeId before, NodeId after) { state_->nested(rule, before, after); }

void Writer::tried(Name rule, std::uint64_t times) { state_->tries.add(rule, times); }
void Writer::tried_each(std::span<const Name> rules) { state_->tries.add_each(rules); }

NodeId Writer::go_to(Path path, const Reshaped& reshaped) { return state_->go_to(path, reshaped); }

void Writer::change(Name rule, NodeId before, NodeId after, std::uint64_t fresh_names) {
  tried(rule, 1);
  state_->change({.kind = rule.empty() ? EventKind::reuse : EventKind::step,
                  .rule = rule,
                  .before = before,
                  .after = after,
                  .fresh_names = fresh_names});
}

void Writer::begin_call(CallKind kind, Name name, std::optional<NodeId> input, std::optional<NodeId> scope) {
  state_->output.begin_call({kind, name.text(), state_->number_of(input), state_->number_of(scope)});
}

void Writer::end_call(Status status, std::optional<NodeId> result, std::string_view reason) {
  const RunOutcome outcome = status == Status::failed    ? RunOutcome::failure
                             : status == Status::stopped ? RunOutcome::stopped
                                                         : RunOutcome::success;
  state_->output.end_call({outcome, state_->number_of(result), reason});
}

void Writer::count_call(Name name, bool failed) {
  State::CallCount& count = state_->calls.try_emplace(name.key(), State::CallCount{name}).first->second;
  ++count.all;
  if (failed) ++count.failed;
}

void Writer::note_saturations(std::vector<SaturationGrowth> saturations) {
  state_->saturations = std::move(saturations);
}

void Writer::finish(RunOutcome outcome, const std::string& message, std::optional<NodeId> result) {
  state_->finish(outcome, message, result);
}

}  // namespace hoist::trace::detail
