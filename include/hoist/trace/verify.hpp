#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <hoist/core/run.hpp>
#include <hoist/core/strategy.hpp>
#include <hoist/trace/codec.hpp>
#include <hoist/trace/player.hpp>
#include <hoist/trace/trace.hpp>

namespace hoist::trace {

/// What `verify` found.
struct Verdict {
  /// The events that were found right, undone ones included.
  std::size_t checked = 0;
  /// The first thing that is wrong, with its line and step; empty if nothing is.
  std::string problem = {};
  /// The steps among those checked whose rule was not at hand, so that only their place was checked.
  std::size_t without_rule = 0;

  /// Whether nothing is wrong.
  explicit operator bool() const { return problem.empty(); }
};

/// Checks what needs no rules: that each event fits the program, that each reuse repeats a rewrite made
/// earlier, and that the events lead to the recorded result. Where a parent can take another shape with a new
/// child, as a `Term` can, a reuse needs the codec: call the `verify` that takes rules.
[[nodiscard]] Verdict verify(Trace& trace);

namespace detail {

/// What is wrong with a step or an edit that fits the player's program; empty if nothing is.
using EventCheck = std::function<std::string(const Event&, Player&)>;
/// A node as the program's type builds it: with `f` in the place of `g`, `g(x)` may become another kind of
/// node.
using Rebuilt = std::function<NodeId(NodeId)>;
Verdict verify_events(Trace& trace, const EventCheck& check, const Rebuilt& rebuilt = {});

/// Applies a rule below its ancestors, and gives only the new subterm.
template <class P>
struct UnderAncestors : StrategyBase<UnderAncestors<P>, P> {
  const Strategy<P>* rule;
  std::vector<Ancestor<P>> ancestors;
  std::uint64_t fresh_names;

  Outcome<P> apply(const P& node, Context& context) const {
    struct Ascent {
      Context& context;
      std::size_t levels = 0;
      ~Ascent() {
        for (; levels > 0; --levels) hoist::detail::ascend<P>(context);
      }
    } ascent{context};
    for (const Ancestor<P>& ancestor : ancestors) {
      hoist::detail::descend(context, ancestor.node, ancestor.index);
      ++ascent.levels;
    }
    hoist::detail::state_of(context).fresh_names = fresh_names;
    return rule->apply(node, context);
  }
  [[nodiscard]] Properties properties() const { return {}; }
  void describe(Description& out) const { rule->describe(out); }
};

template <class P>
Traversal<P>& traversal_in(const RunOptions& options) {
  if constexpr (std::is_empty_v<Traversal<P>>) {
    return hoist::detail::stateless_traversal<P>;
  } else {
    for (const StateRef& object : options.state) {
      if (auto* found = object.get<Traversal<P>>()) return *found;
    }
    hoist::detail::misuse("hoist: to replay a trace, pass the Traversal in RunOptions::state\n");
  }
}

}  // namespace detail

/// Applies `rule` where `event` happened, in the program as it then was. Gives the new subterm.
template <HasCodec P>
[[nodiscard]] RewriteResult<P> replay(const Strategy<P>& rule, const Event& event, Trace& trace,
                                      Player& player, Decoder<P>& decoder, const RunOptions& options = {}) {
  detail::UnderAncestors<P> placed{{}, &rule, {}, event.fresh_names};
  if (rule.properties().reads_context && player.fits(event)) {
    NodeId node = player.program();
    for (const std::uint32_t index : trace.paths.values(event.path)) {
      const P& parent = decoder.decode(node);
      // A parent that is built in another shape has lost leading children.
      const std::size_t lost =
          trace.nodes.children(node).size() - detail::traversal_in<P>(options).arity(parent);
      if (index >= lost) placed.ancestors.push_back({parent, index - lost});
      node = trace.nodes.children(node)[index];
    }
  }
  return hoist::run(placed, decoder.decode(event.before), options);
}

/// Also checks that each step is what its rule gives. `find_rule` is asked once for each name.
///
/// A search may take a rule's second match, or go by a rule backwards. For a step that is not its rule's
/// first result, `find_step(name, after)` may give a strategy that gives `after` just where the step is
/// right.
template <HasCodec P>
[[nodiscard]] Verdict verify(
    Trace& trace, const std::function<std::optional<Strategy<P>>(const std::string&)>& find_rule,
    const RunOptions& options = {},
    const std::function<std::optional<Strategy<P>>(const std::string&, const P&)>& find_step = {}) {
  Traversal<P>& traversal = detail::traversal_in<P>(options);
  Decoder<P> decoder(trace.nodes, traversal);
  Encoder<P> encoder(trace.nodes, traversal);
  std::unordered_map<std::uint32_t, std::optional<Strategy<P>>> rules;

  const auto is = [&](const P& program, NodeId node) {
    if constexpr (HasEquality<P>) {
      return static_cast<bool>(traversal.equal(program, decoder.decode(node)));
    } else {
      return encoder.encode(program) == node;
    }
  };
  const auto check = [&](const Event& event, Player& player) -> std::string {
    // An arena would gain nothing, since it keeps its nodes.
    if constexpr (std::is_empty_v<Traversal<P>>) decoder.trim();
    if (event.kind == EventKind::edit) {
      return is(decoder.decode(event.before), event.after) ? "" : "the program changed without a rule";
    }
    const auto [entry, is_new] = rules.try_emplace(event.rule);
    std::optional<Strategy<P>>& rule = entry->second;
    if (is_new) rule = find_rule(trace.names[event.rule]);
    const auto is_other_step = [&] {
      const std::optional<Strategy<P>> step =
          find_step ? find_step(trace.names[event.rule], decoder.decode(event.after)) : std::nullopt;
      return step ? std::optional(replay(*step, event, trace, player, decoder, options).changed())
                  : std::nullopt;
    };
    if (!rule) {
      const std::optional<bool> is_right = is_other_step();
      return !is_right   ? "there is no such rule"
             : *is_right ? ""
                         : "the rule does not lead back from the step's result";
    }

    const RewriteResult<P> result = replay(*rule, event, trace, player, decoder, options);
    if (result.changed() && is(*result, event.after)) return "";
    if (!result.stopped() && is_other_step().value_or(false)) return "";
    const auto text = [&](NodeId node) {
      return printable(trace.nodes.print(node, {.scope = player.scope_of(event), .max_nodes = 200}));
    };
    if (result.stopped()) return "the rule was stopped: " + printable(result.failure().message());
    if (!result.changed()) return "the rule does not apply to " + text(event.before);
    return "the rule gives another result\n  on:       " + text(event.before) +
           "\n  recorded: " + text(event.after) + "\n  it gives: " + text(encoder.encode(*result));
  };
  return detail::verify_events(trace, check,
                               [&](NodeId node) { return encoder.encode(decoder.decode(node)); });
}

}  // namespace hoist::trace
