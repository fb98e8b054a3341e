#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "program.hpp"

namespace hoist::mote::detail {

using PointId = std::uint32_t;

/// A moment in the setup or in a pass. Its arrays are those of the arena, never parameters.
struct Point {
  Place place;
  std::vector<PointId> successors = {};
  std::vector<const Symbol*> reads = {};
  /// Partly written, or passed on: they need their room here, but not their contents.
  std::vector<const Symbol*> touches = {};
  /// From here on, this array is all written before it is read.
  const Symbol* renews = nullptr;
  /// For `next`: the index into `FlowGraph::entries` that the stage will go on to.
  std::optional<std::size_t> selects = {};
  bool ends_stage = false;
};

/// The whole application, with each call spelt out, and each stage once for each way to bind its arrays.
/// Points are numbered in the order of the text.
struct FlowGraph {
  struct ArrayFacts {
    const Symbol* symbol;
    std::string name;
    bool is_known_to_c = false;
  };

  std::vector<Point> points;
  /// Where the stages start. The first is the start of a pass.
  std::vector<PointId> entries;
  std::vector<Phase> phases;                 ///< As runs of points.
  std::map<std::size_t, ArrayFacts> arrays;  ///< By `Symbol::id`.
};

[[nodiscard]] FlowGraph build_flow_graph(const Program& program);

struct Timeline {
  std::vector<Array> arrays;  ///< In the order of `FlowGraph::arrays`, with no offsets yet.
  std::vector<Phase> phases;
  std::vector<PointId> points;  ///< Where the program is at each time.
};

[[nodiscard]] Timeline find_lifetimes(const FlowGraph& graph);

}  // namespace hoist::mote::detail
