#include "hoist/mote/compiler.hpp"

#include <algorithm>

#include "c_variables.hpp"
#include "flow_graph.hpp"
#include "rules.hpp"

namespace hoist::mote {
namespace detail {
namespace {

namespace planner = loops::planner;

// Steps rather than seconds, so that one program always gives one file.
constexpr std::uint64_t steps_for_tightest = 100'000;
constexpr std::uint64_t steps_for_ram = 2'000'000;

/// The arena's size is a multiple of its alignment.
planner::Layout plan_arena(const std::vector<planner::Buffer>& buffers, int alignment,
                           std::optional<std::int64_t> ram) {
  planner::Layout layout = planner::plan(buffers, {.step_limit = steps_for_tightest});
  if (const std::int64_t capacity = ram.value_or(layout.bytes) / alignment * alignment;
      ram && layout.bytes > capacity) {
    planner::Layout second = planner::plan(
        buffers, {.capacity = capacity, .step_limit = capacity < layout.lower_bound ? 0 : steps_for_ram});
    second.lower_bound = layout.lower_bound = std::max(layout.lower_bound, second.lower_bound);
    if (second.bytes < layout.bytes) layout = second;
    layout.outcome = layout.lower_bound > capacity ? planner::Outcome::does_not_fit : second.outcome;
  }
  for (std::int64_t* bytes : {&layout.bytes, &layout.lower_bound})
    *bytes = (*bytes + alignment - 1) / alignment * alignment;
  return layout;
}

std::int64_t bytes_of_tables(const Program& program) {
  std::set<const Symbol*> tables;
  std::int64_t bytes = 0;
  for_each_part(program.root, [&](const Tree& part) {
    if (part->kind == Kind::variable && part->symbol->role == Role::table &&
        tables.insert(part->symbol).second)
      bytes += part->type.bytes();
  });
  return bytes;
}

Memory place_arrays(const Program& program, const Options& options, Arena& arena) {
  const FlowGraph graph = build_flow_graph(program);
  const Timeline timeline = find_lifetimes(graph);
  Memory memory{
      .constant_bytes = bytes_of_tables(program), .arrays = timeline.arrays, .phases = timeline.phases};
  std::vector<planner::Buffer> buffers;
  for (const auto& entry : graph.arrays) {
    const int alignment = entry.second.symbol->type.number()->bytes;
    Array& array = memory.arrays[buffers.size()];
    if (!options.share) array.live = {{0, std::ssize(timeline.points)}};
    buffers.push_back({array.live, array.bytes, alignment});
    arena.alignment = std::max(arena.alignment, alignment);
    memory.unshared_bytes += array.bytes;
  }
  memory.unshared_bytes = (memory.unshared_bytes + arena.alignment - 1) / arena.alignment * arena.alignment;

  const planner::Layout layout = plan_arena(buffers, arena.alignment, options.ram);
  memory.outcome = layout.outcome;
  memory.bytes = arena.bytes = layout.bytes;
  memory.lower_bound = layout.lower_bound;
  memory.peak = planner::peak(buffers);
  memory.peak_place = graph.points[timeline.points[static_cast<std::size_t>(memory.peak.time)]].place;
  for (const auto& entry : graph.arrays) {
    const std::size_t index = arena.offsets.size();
    arena.offsets[entry.first] = memory.arrays[index].offset = layout.offsets[index];
  }
  return memory;
}

}  // namespace
}  // namespace detail

Compilation compile(const Files& files, const Options& options) {
  const detail::Application application = detail::load_application(files);
  detail::Program program = detail::check(application);
  program.root = detail::rewrite_to_loops(program, options);
  detail::Arena arena;
  Memory memory = detail::place_arrays(program, options, arena);
  return {detail::generate_c(program, arena, options), std::move(memory), std::move(program.warnings)};
}

}  // namespace hoist::mote
