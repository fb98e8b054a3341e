#include <hoist/trace/diff.hpp>

#include <algorithm>
#include <sstream>
#include <utility>

#include <hoist/trace/player.hpp>

#include "text.hpp"

namespace hoist::trace {
namespace {

constexpr std::size_t diff_print_nodes = 60;

/// One of two traces, with its nodes and paths also numbered in tables that both share.
struct ComparedTrace {
  ComparedTrace(Trace& source, Nodes& shared_nodes, Chains& shared_paths)
      : trace(source), paths{Chains::empty} {
    Player player(trace);
    input = player.program();
    player.go_to(trace.last);
    result = player.program();

    std::vector<FormId> forms;
    for (Form form : trace.nodes.forms()) {
      if (form.binder) form.binder->name.clear();
      forms.push_back(shared_nodes.add_form(std::move(form)));
    }
    std::vector<NodeId> children;
    for (NodeId node = 0; node < trace.nodes.count(); ++node) {
      children.clear();
      for (const NodeId child : trace.nodes.children(node)) children.push_back(nodes[child]);
      nodes.push_back(shared_nodes.add(forms[trace.nodes.form_id(node)], children));
    }
    for (ChainId path = 1; path < trace.paths.count(); ++path) {
      paths.push_back(shared_paths.extend(paths[trace.paths.parent(path)], trace.paths.last(path)));
    }
  }

  /// The moment after the next kept change, or 0.
  [[nodiscard]] Moment next_change(Moment moment) const {
    while (++moment <= trace.events.size()) {
      const Event& event = trace.event_before(moment);
      if (!event.undone && (event.kind == EventKind::step || event.kind == EventKind::reuse)) return moment;
    }
    return 0;
  }

  [[nodiscard]] std::string print_at(NodeId node, const std::vector<std::uint32_t>& path) const {
    std::vector<FormId> scope;
    for (const std::uint32_t index : path) {
      if (trace.nodes.binds(node, index)) scope.push_back(trace.nodes.form_id(node));
      node = trace.nodes.children(node)[index];
    }
    return trace.nodes.print(node, {.scope = scope, .max_nodes = diff_print_nodes});
  }

  Trace& trace;
  NodeId input = 0;
  NodeId result = 0;
  std::vector<NodeId> nodes;
  std::vector<ChainId> paths;
};

class TraceComparison {
 public:
  TraceComparison(Trace& left, Trace& right) : left_(left, nodes_, paths_), right_(right, nodes_, paths_) {}

  Difference run() {
    return {.inputs = mismatches(left_.input, right_.input),
            .parting = parting(),
            .results = mismatches(left_.result, right_.result),
            .outcomes_differ = left_.trace.ending.outcome != right_.trace.ending.outcome};
  }

 private:
  [[nodiscard]] bool same(const Event& left, const Event& right) const {
    return left.kind == right.kind && left_.trace.names[left.rule] == right_.trace.names[right.rule] &&
           left_.paths[left.path] == right_.paths[right.path] &&
           left_.nodes[left.before] == right_.nodes[right.before] &&
           left_.nodes[left.after] == right_.nodes[right.after];
  }

  [[nodiscard]] std::optional<Difference::Parting> parting() const {
    Difference::Parting at;
    do {
      at = {left_.next_change(at.left), right_.next_change(at.right)};
      if (at.left == 0 && at.right == 0) return std::nullopt;
    } while (at.left != 0 && at.right != 0 &&
             same(left_.trace.event_before(at.left), right_.trace.event_before(at.right)));
    return at;
  }

  std::vector<Mismatch> mismatches(NodeId left_root, NodeId right_root) {
    static constexpr std::size_t most = 10;
    struct Pair {
      NodeId left;
      NodeId right;
      ChainId path;
    };
    std::vector<Mismatch> found;
    std::vector<Pair> pending = {{left_.nodes[left_root], right_.nodes[right_root], Chains::empty}};
    while (!pending.empty() && found.size() < most) {
      const Pair pair = pending.back();
      pending.pop_back();
      if (pair.left == pair.right) continue;
      const auto left = nodes_.children(pair.left);
      const auto right = nodes_.children(pair.right);
      if (nodes_.form_id(pair.left) != nodes_.form_id(pair.right) || left.size() != right.size()) {
        const std::vector<std::uint32_t> path = paths_.values(pair.path);
        found.push_back({path, left_.print_at(left_root, path), right_.print_at(right_root, path)});
        continue;
      }
      for (auto index = static_cast<std::uint32_t>(left.size()); index-- > 0;) {
        pending.push_back({left[index], right[index], paths_.extend(pair.path, index)});
      }
    }
    return found;
  }

  Nodes nodes_;
  Chains paths_;
  ComparedTrace left_;
  ComparedTrace right_;
};

void print_mismatches(std::ostream& out, const char* what, const std::vector<Mismatch>& mismatches) {
  for (const Mismatch& mismatch : mismatches) {
    const auto tail =
        std::span(mismatch.path).last(std::min(mismatch.path.size(), detail::longest_path_shown));
    out << "the " << what << " differ at " << detail::path_text(tail, mismatch.path.size())
        << "\n  A: " << printable(mismatch.left) << "\n  B: " << printable(mismatch.right) << '\n';
  }
}

void print_parting_side(std::ostream& out, const char* side, Trace& trace, Moment moment) {
  out << "  " << side << ": ";
  if (moment == 0) {
    out << "ends after step " << trace.steps.size() << '\n';
    return;
  }
  const Event& event = trace.event_before(moment);
  Player player(trace);
  const PrintOptions options{.scope = player.scope_of(event), .max_nodes = diff_print_nodes};
  out << trace.describe(event) << "\n     - " << printable(trace.nodes.print(event.before, options))
      << "\n     + " << printable(trace.nodes.print(event.after, options)) << '\n';
}

}  // namespace

Difference diff(Trace& left, Trace& right) { return TraceComparison(left, right).run(); }

std::string to_text(const Difference& difference, Trace& left, Trace& right) {
  std::ostringstream out;
  if (difference.same()) return "the runs keep the same steps (" + std::to_string(left.steps.size()) + ")\n";
  out << "A: " << printable(left.file) << "\nB: " << printable(right.file) << '\n';
  print_mismatches(out, "inputs", difference.inputs);
  if (const auto& parting = difference.parting) {
    const Event& event =
        parting->left != 0 ? left.event_before(parting->left) : right.event_before(parting->right);
    out << "the runs part " << (event.is_kept_step() ? "at" : "after") << " step " << event.step << '\n';
    print_parting_side(out, "A", left, parting->left);
    print_parting_side(out, "B", right, parting->right);
  }
  if (difference.outcomes_differ) {
    out << "the outcomes differ\n  A: " << to_string(left.ending.outcome)
        << "\n  B: " << to_string(right.ending.outcome) << '\n';
  }
  print_mismatches(out, "results", difference.results);
  if (difference.results.empty()) out << "the results are equal\n";
  return out.str();
}

}  // namespace hoist::trace
