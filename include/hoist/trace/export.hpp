#pragma once

#include <string>

#include <hoist/trace/trace.hpp>

namespace hoist::trace {

/// The viewer: one HTML page that holds the trace and needs no network. Throws `InputError` if the events
/// do not fit together.
[[nodiscard]] std::string to_page(Trace& trace);

/// Chrome's trace-event JSON, which Perfetto opens: steps as slices inside their named strategies. Without
/// timings, each event lasts a microsecond.
[[nodiscard]] std::string to_chrome_json(const Trace& trace);

/// A Graphviz graph of one term, in which equal subterms are one node.
[[nodiscard]] std::string to_graphviz(const Nodes& nodes, NodeId root);

}  // namespace hoist::trace
