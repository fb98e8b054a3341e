// tools/viewer/src/origin.js follows the same rules.
#include <hoist/trace/origin.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <unordered_set>

#include <hoist/support/diagnostic.hpp>
#include <hoist/trace/player.hpp>

#include "shapes.hpp"
#include "text.hpp"

namespace hoist::trace {
namespace {

using Indices = std::vector<std::uint32_t>;

/// The nodes along a path, from the root. Shorter if the path leaves the term.
std::vector<NodeId> nodes_along(const Nodes& nodes, NodeId root, std::span<const std::uint32_t> path) {
  std::vector<NodeId> along = {root};
  for (const std::uint32_t index : path) {
    if (index >= nodes.children(along.back()).size()) break;
    along.push_back(nodes.children(along.back())[index]);
  }
  return along;
}

std::string whole_path_text(const Indices& path) {
  return detail::path_text(std::span(path).last(std::min(path.size(), detail::longest_path_shown)),
                           path.size());
}

class OriginFinder {
 public:
  OriginFinder(Trace& trace, Indices path) : trace_(trace), player_(trace), shapes_(trace.nodes) {
    found_.input_path = std::move(path);
  }

  Origin follow_from(Moment moment) {
    for (; moment > 0; moment = trace_.event_before(moment).previous) {
      const Event& event = trace_.event_before(moment);
      if (event.kind == EventKind::nested) continue;
      move_to(event.path);
      const bool is_inside = shared_ == focus().size() && at_.size() > shared_;
      if (!is_inside && shared_ < at_.size()) continue;
      if (event.kind == EventKind::edit) {
        if (!is_inside) undo_edit(event);
      } else {
        found_.links.push_back({moment, is_inside ? Origin::Role::changed : undo_step(event)});
      }
    }
    return std::move(found_);
  }

 private:
  /// The path of the subterm in the program that has been reached.
  Indices& focus() { return found_.input_path; }

  /// Costs the distance from the path before.
  void move_to(ChainId path) {
    const std::size_t fork = trace_.paths.length(trace_.paths.common(chain_, path));
    const Indices down = trace_.paths.values(path, fork);
    chain_ = path;
    at_.resize(fork);
    at_.insert(at_.end(), down.begin(), down.end());
    shared_ = std::min(shared_, fork);
    while (shared_ < std::min(at_.size(), focus().size()) && at_[shared_] == focus()[shared_]) ++shared_;
  }

  /// An edit only regroups children, and keeps the last ones last.
  void undo_edit(const Event& edit) {
    NodeId before = edit.before;
    NodeId after = edit.after;
    for (std::size_t level = at_.size(); level < focus().size(); ++level) {
      const auto old_children = trace_.nodes.children(before);
      const auto new_children = trace_.nodes.children(after);
      const std::size_t from_end = new_children.size() - focus()[level];
      if (focus()[level] >= new_children.size() || from_end > old_children.size())
        return focus().resize(level);
      after = new_children[focus()[level]];
      focus()[level] = static_cast<std::uint32_t>(old_children.size() - from_end);
      before = old_children[focus()[level]];
    }
  }

  Origin::Role undo_step(const Event& event) {
    if (event.kind == EventKind::reuse && find_twin(event)) return Origin::Role::moved;
    std::optional<NodeId> then = event.before;
    std::optional<NodeId> now = event.after;
    // The largest part around the subterm that was there before, in the same place if it can be.
    for (std::size_t level = at_.size(); now; ++level) {
      if (then && shapes_.of(*then) == shapes_.of(*now)) return Origin::Role::moved;
      if (const std::optional<Indices> place = place_of(*now, event.before)) {
        replace_in_focus(at_.size(), level, *place);
        return Origin::Role::moved;
      }
      if (level == focus().size()) break;
      now = child_of(*now, focus()[level]);
      if (then) then = child_of(*then, focus()[level]);
    }
    focus().resize(at_.size());
    return Origin::Role::made;
  }

  /// Goes on from the subterm whose result a reuse took, if that is still in the program.
  bool find_twin(const Event& reuse) {
    player_.go_to(reuse.previous);
    const std::optional<Indices> place = place_of(reuse.after, player_.program());
    if (!place) return false;
    replace_in_focus(0, at_.size(), *place);
    shared_ = 0;
    return true;
  }

  void replace_in_focus(std::size_t first, std::size_t end, const Indices& indices) {
    const auto at = [&](std::size_t level) { return focus().begin() + static_cast<std::ptrdiff_t>(level); };
    focus().insert(focus().erase(at(first), at(end)), indices.begin(), indices.end());
  }

  [[nodiscard]] std::optional<NodeId> child_of(NodeId node, std::uint32_t index) const {
    const auto children = trace_.nodes.children(node);
    return index < children.size() ? std::optional(children[index]) : std::nullopt;
  }

  /// The highest place under `root` that has the shape of `node`.
  std::optional<Indices> place_of(NodeId node, NodeId root) {
    struct Entry {
      NodeId node;
      std::size_t parent;
      std::uint32_t index;
    };
    std::vector<Entry> queue = {{root, 0, 0}};
    std::unordered_set<NodeId> seen;
    for (std::size_t next = 0; next < queue.size(); ++next) {
      if (shapes_.of(queue[next].node) == shapes_.of(node)) {
        Indices place;
        for (std::size_t at = next; at != 0; at = queue[at].parent) place.push_back(queue[at].index);
        std::ranges::reverse(place);
        return place;
      }
      const auto children = trace_.nodes.children(queue[next].node);
      for (std::uint32_t index = 0; index < children.size(); ++index) {
        if (trace_.nodes.size(children[index]) >= trace_.nodes.size(node) &&
            seen.insert(children[index]).second)
          queue.push_back({children[index], next, index});
      }
    }
    return std::nullopt;
  }

  Trace& trace_;
  Player player_;
  detail::Shapes shapes_;
  Origin found_;
  /// The path of the event in hand, and how many of its first indices the focus has too.
  ChainId chain_ = Chains::empty;
  Indices at_;
  std::size_t shared_ = 0;
};

/// `at 0.1: f(x)`. Throws if there is no such path.
std::string describe_subterm(Trace& trace, Moment moment, const Indices& path, std::size_t max_nodes) {
  Player player(trace);
  player.go_to(moment);
  const std::vector<NodeId> along = nodes_along(trace.nodes, player.program(), path);
  std::vector<FormId> scope;
  for (std::size_t level = 0; level + 1 < along.size(); ++level) {
    if (trace.nodes.binds(along[level], path[level])) scope.push_back(trace.nodes.form_id(along[level]));
  }
  const Indices reached(path.begin(), path.begin() + static_cast<std::ptrdiff_t>(along.size() - 1));
  std::string text = "at " + whole_path_text(reached) + ": " +
                     printable(trace.nodes.print(along.back(), {.scope = scope, .max_nodes = max_nodes}));
  if (reached.size() == path.size()) return text;
  throw support::InputError("the program has no path " + whole_path_text(path) +
                            ", since there is no child " + std::to_string(path[reached.size()]) + ' ' + text);
}

}  // namespace

Origin origin(Trace& trace, Moment moment, const std::vector<std::uint32_t>& path) {
  describe_subterm(trace, moment, path, 20);
  return OriginFinder(trace, path).follow_from(moment);
}

std::string describe_origin(Trace& trace, Moment moment, const std::vector<std::uint32_t>& path,
                            std::size_t max_nodes) {
  static constexpr std::array<const char*, 3> roles = {"made by ", "changed by ", "moved by "};
  std::string text = describe_subterm(trace, moment, path, max_nodes) + '\n';
  const Origin found = OriginFinder(trace, path).follow_from(moment);
  Player player(trace);
  for (const Origin::Link& link : found.links) {
    const Event& event = trace.event_before(link.moment);
    const PrintOptions print{.scope = player.scope_of(event), .max_nodes = max_nodes};
    text += std::string("  ") + roles.at(static_cast<std::size_t>(link.role)) + trace.describe(event);
    text += "\n    - " + printable(trace.nodes.print(event.before, print));
    text += "\n    + " + printable(trace.nodes.print(event.after, print)) + '\n';
  }
  return text + "from the input " + describe_subterm(trace, 0, found.input_path, max_nodes) + '\n';
}

}  // namespace hoist::trace
