#pragma once

#include <optional>
#include <utility>

#include "changes.hpp"
#include "class_subject.hpp"
#include "explainer.hpp"
#include "hoist/core/context.hpp"
#include "hoist/match/detail/pattern.hpp"
#include "outline.hpp"

namespace hoist::egraph {

/// All that one saturation works on.
struct Egraph {
  Egraph(Context& run, bool explains, const Host* program)
      : context(run),
        explainer(explains ? std::make_optional<Explainer>(operators) : std::nullopt),
        host(program != nullptr
                 ? std::make_optional<HostNodes>(*program, operators, snapshot, representatives)
                 : std::nullopt),
        subject(graph, snapshot, representatives, explainer ? &*explainer : nullptr,
                host ? &*host : nullptr) {}
  Egraph(const Egraph&) = delete;
  Egraph& operator=(const Egraph&) = delete;

  /// Whether the graph may grow further. Only a rebuilt graph knows its size, so this may rebuild it.
  [[nodiscard]] bool has_room() {
    if (!is_full && graph.node_count() >= most_nodes) {
      graph.rebuild(pulse);
      // The margin keeps it from rebuilding for every few nodes.
      is_full = graph.node_count() >= most_nodes - most_nodes / 32;
    }
    return !is_full;
  }

  Context& context;
  Pulse pulse{context};
  Operators operators;
  Graph graph{operators};
  Snapshot snapshot;
  Representatives representatives{graph, snapshot};
  Changes changes{snapshot, representatives, pulse};
  std::optional<Explainer> explainer;
  std::optional<HostNodes> host;
  ClassSubject subject;

  /// If it is set, every right side goes through it.
  const Completion* complete = nullptr;
  std::size_t most_nodes = 0;
  bool is_full = false;
  /// The input has binders, whose variables the run's context knows nothing of.
  bool has_own_scopes = false;
};

/// Calls `visit`, until it returns false, with each node of the subject at which `pattern` may match. It
/// leaves out those where all that lies within `depth` levels last changed before `since`.
template <class Visit>
void for_each_start(const pack::matching::Pattern& pattern, std::uint32_t depth, Epoch since, Egraph& egraph,
                    const Visit& visit) {
  using Form = pack::matching::Pattern::Form;
  const bool has_head =
      pattern.form == Form::node || pattern.form == Form::operation || pattern.form == Form::ground;
  const std::uint32_t head = has_head ? head_met_by(pattern.source) : 0;
  const auto changes_within = [&](std::uint32_t levels) {
    return since == 0 ? std::span<const Epoch>() : egraph.changes.within(levels, Changes::Of::terms);
  };
  const std::span<const Epoch> of_class = changes_within(has_head ? 0 : depth);
  const std::span<const Epoch> below = changes_within(std::max(depth, 1U) - 1);
  for (const Member& member : egraph.snapshot.all()) {
    egraph.pulse.beat();
    if (has_head ? egraph.operators.form(member.op).head() != head
                 : &member != egraph.snapshot.members(member.owner).data())
      continue;
    if (since != 0 && of_class[member.owner] < since && egraph.changes.at(member, below) < since) continue;
    const ClassSubject::Attempt attempt(egraph.subject);
    if (!visit(has_head ? egraph.subject.at(member, depth) : egraph.subject.at(member.owner, depth))) return;
  }
}

}  // namespace hoist::egraph
