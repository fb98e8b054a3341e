#include "hoist/graph/recorder.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace hoist::trace {

using graph::Change;
using graph::Op;

class Recorder<Change>::State {
 public:
  State(const std::string& path, RecordOptions given)
      : options(std::move(given)), writer(path, options.unbuffered) {}

  void start(graph::Ir& ir, std::string_view strategy) {
    std::vector<NodeId> listing;
    for (const Op op : ir.operations()) {
      if (std::string heading = ir.heading(op); !heading.empty())
        listing.push_back(text_node("", std::move(heading)));
      lines_[op] = {{static_cast<std::uint32_t>(listing.size())}, line_of(ir, op)};
      listing.push_back(lines_[op].node);
    }
    for (const std::string& rule : options.rules) writer.tried(Name(rule), 0);
    const FormId form =
        writer.nodes().add_form({.label = "graph", .data = std::move(source), .text = {"", "\n", ""}});
    writer.start({.strategy = options.strategy.empty() ? std::string(strategy) : options.strategy,
                  .codec = codec,
                  .packs = std::move(options.packs),
                  .timed = options.timings},
                 writer.nodes().add(form, listing));
  }

  void step(Name rule, const Change& change) {
    writer.pause_clock();
    graph::Ir& ir = *change.ir;
    step_starts_.push_back(history_.size());
    const std::unordered_set<Op> erased(change.erased.begin(), change.erased.end());
    const auto found = lines_.find(change.root);
    if (found == lines_.end()) return writer.nested(rule, text_node("", ""), text_node("", ""));
    const Line root = found->second;

    std::vector<Op> here(change.created.begin(), change.created.end());
    here.push_back(change.root);
    std::erase_if(here, [&](Op op) { return erased.contains(op); });
    std::vector<NodeId> nodes;
    set(change.root, {});
    for (const Op op : here) {
      Line line{root.path, line_of(ir, op)};
      if (here.size() > 1) line.path.push_back(static_cast<std::uint32_t>(nodes.size()));
      nodes.push_back(line.node);
      set(op, std::move(line));
    }
    const NodeId blank = text_node("", "");
    NodeId after = nodes.empty() ? blank : nodes.front();
    if (nodes.size() > 1)
      after = writer.nodes().add(writer.nodes().add_form({.label = "", .text = {"", "; ", ""}}), nodes);
    if (nodes.empty() && change.replacement) after = text_node("", ir.print(change.replacement));

    std::vector<hoist::detail::Level> levels;
    for (const std::uint32_t index : root.path) levels.push_back({nullptr, nullptr, index, ++stamp_, 0});
    writer.go_to(Path(levels), {});
    writer.change(rule, root.node, after, 0);
    if (nodes.empty()) writer.edit(root.path, blank);
    for (const Op op : change.erased) update(op, blank, false);
    for (const Op op : change.modified) {
      if (!erased.contains(op)) update(op, line_of(ir, op), true);
    }
  }

  void undo(std::uint64_t count) {
    const std::size_t kept = step_starts_[step_starts_.size() - count];
    step_starts_.resize(step_starts_.size() - count);
    for (; history_.size() > kept; history_.pop_back())
      put(history_.back().first, std::move(history_.back().second));
    writer.undo(count);
  }

  RecordOptions options;
  detail::Writer writer;
  std::string codec = "graph";
  std::string source;

 private:
  /// An operation with no line has an empty path.
  struct Line {
    std::vector<std::uint32_t> path;
    NodeId node = 0;
  };

  NodeId text_node(std::string label, std::string text) {
    return writer.nodes().add(writer.nodes().add_form({.label = std::move(label), .text = {std::move(text)}}),
                              {});
  }
  NodeId line_of(graph::Ir& ir, Op op) { return text_node(std::string(ir.name(op).name()), ir.print(op)); }

  void put(Op op, Line line) {
    if (line.path.empty()) {
      lines_.erase(op);
    } else {
      lines_[op] = std::move(line);
    }
  }
  void set(Op op, Line line) {
    history_.emplace_back(op, lines_[op]);
    put(op, std::move(line));
  }
  void update(Op op, NodeId node, bool stays) {
    const auto found = lines_.find(op);
    if (found == lines_.end()) return;
    writer.edit(found->second.path, node);
    set(op, stays ? Line{found->second.path, node} : Line{});
  }

  std::unordered_map<Op, Line> lines_;
  /// What `lines_` held before each change to it.
  std::vector<std::pair<Op, Line>> history_;
  std::vector<std::size_t> step_starts_;
  std::uint64_t stamp_ = 0;
};

Recorder<Change>::Recorder(const std::string& path, RecordOptions options)
    : state_(std::make_unique<State>(path, std::move(options))) {}
Recorder<Change>::~Recorder() = default;

void Recorder<Change>::set_source(std::string_view ir_name, std::string source) {
  state_->codec = "graph:" + std::string(ir_name);
  state_->source = std::move(source);
}

void Recorder<Change>::on_start(const Change& input, std::string_view strategy) {
  state_->start(*input.ir, strategy);
}

void Recorder<Change>::on_step(const Step<Change>& step) {
  state_->step(step.rule, step.after);
  if (!state_->writer.error().empty()) Context::current()->stop(StopReason::error, state_->writer.error());
}

void Recorder<Change>::on_miss(Name rule, Path /*path*/, const Change& /*node*/) {
  state_->writer.tried(rule, 1);
}
void Recorder<Change>::on_misses(std::span<const Name> rules, Path /*path*/, const Change& /*node*/) {
  state_->writer.tried_each(rules);
}
void Recorder<Change>::on_enter(Name strategy, Path /*path*/) { state_->writer.enter(strategy); }
void Recorder<Change>::on_leave(Name /*strategy*/, Status /*status*/) { state_->writer.leave(); }
void Recorder<Change>::on_undo(std::uint64_t count) { state_->undo(count); }

void Recorder<Change>::on_abandon() {
  state_->writer.finish(RunOutcome::abandoned, "an exception ended the run", std::nullopt);
}

void Recorder<Change>::on_finish(const RewriteResult<Change>& result) {
  detail::Writer& writer = state_->writer;
  if (result) {
    writer.finish(RunOutcome::success, "", writer.program());
  } else {
    writer.finish(result.failed() ? RunOutcome::failure : RunOutcome::stopped, result.failure().message(),
                  std::nullopt);
  }
  if (!writer.error().empty()) throw support::InputError(writer.error());
}

}  // namespace hoist::trace
