#pragma once

#include <map>
#include <string>
#include <vector>

#include <hoist/trace/trace.hpp>

namespace hoist::trace {

/// What the page says beyond the trace itself. `builtin::page_notes` finds it in the packs.
struct PageNotes {
  /// How a rule, a strategy or a function is written in its pack.
  struct Definition {
    /// Its declaration.
    std::string text;
    /// The `##` lines above it.
    std::string comment;
    /// `file:line:column`.
    std::string place;
  };
  /// What one pattern variable matched in one step.
  struct Binding {
    /// The moment just after the step.
    Moment moment = 0;
    /// The variable's name, with its `?`.
    std::string variable;
    /// The subterm that it matched.
    NodeId value = 0;
  };

  /// The definitions of the rules, strategies and functions, by the names that the trace has for them.
  std::map<std::string, Definition> definitions = {};
  /// The bindings, in the order of their steps.
  std::vector<Binding> bindings = {};
  /// Why a rule did not fire, by its name.
  std::map<std::string, std::string> answers = {};
};

/// The viewer: one HTML page that holds the trace and needs no network. Throws `InputError` if the events
/// do not fit together.
[[nodiscard]] std::string to_page(Trace& trace);
/// The same, with the definitions, bindings and answers of `notes`.
[[nodiscard]] std::string to_page(Trace& trace, const PageNotes& notes);

/// Chrome's trace-event JSON, which Perfetto opens: steps as slices inside their named strategies. Without
/// timings, each event lasts a microsecond.
[[nodiscard]] std::string to_chrome_json(const Trace& trace);

/// A Graphviz graph of one term, in which equal subterms are one node.
[[nodiscard]] std::string to_graphviz(const Nodes& nodes, NodeId root);

}  // namespace hoist::trace
