#include "hoist/loops/passes.hpp"

#include <algorithm>
#include <initializer_list>
#include <string_view>
#include <utility>

#include "rules.hpp"

namespace hoist::loops {
namespace {

using NodeStrategy = Strategy<Node>;

NodeStrategy named_rule(std::string_view name, const std::function<detail::Rewritten(const Node&)>& rewrite) {
  return rule<Node>(name, rewrite).pure();
}

NodeStrategy naming_rule(std::string_view name,
                         detail::Rewritten (*rewrite)(const Node&, const detail::FreshName&)) {
  return rule<Node>(name, [rewrite](const Node& node, Context& context) {
    const auto is_taken = [&](const std::string& candidate) {
      return any_node(node, [&](const Node& part) { return part.text() == candidate; });
    };
    return rewrite(node, [&](const std::string& stem) { return context.fresh(stem, is_taken); });
  });
}

// Taking and giving the erased type keeps to one instance of each combinator.

NodeStrategy everywhere(const NodeStrategy& step) { return allbu(NodeStrategy(repeat(step))); }
NodeStrategy outermost_only(const NodeStrategy& step) { return stoptd(step); }

NodeStrategy first_of(std::initializer_list<NodeStrategy> steps) {
  NodeStrategy all = *steps.begin();
  for (const NodeStrategy& step : std::span(steps).subspan(1)) all = choice(all, step);
  return all;
}

NodeStrategy in_turn(std::initializer_list<NodeStrategy> steps) {
  NodeStrategy all = *steps.begin();
  for (const NodeStrategy& step : std::span(steps).subspan(1)) all = seq(all, step);
  return all;
}

}  // namespace

NodeStrategy simplify() {
  return named("simplify", everywhere(first_of({
                               named_rule("collectTerms", detail::collect_terms),
                               named_rule("decideByRange", detail::decide_by_range),
                               named_rule("simplifyDivision", detail::simplify_division),
                               named_rule("joinDivision", detail::join_division),
                               named_rule("takeBranch", detail::take_branch),
                               named_rule("dropIdleStatement", detail::drop_idle_statement),
                               named_rule("flattenBlocks", detail::flatten_blocks),
                               named_rule("initializeDeclaration", detail::initialize_declaration),
                           })));
}

NodeStrategy optimize(int vector_bits) {
  const NodeStrategy tidy = simplify();
  return named("optimize", in_turn({
                               tidy,
                               outermost_only(named_rule("collapseParallel", detail::collapse_parallel)),
                               outermost_only(named_rule("specializeInterior", detail::specialize_interior)),
                               tidy,
                               everywhere(named_rule("unrollLoop", detail::unroll_loop)),
                               tidy,
                               everywhere(named_rule("vectorizeLoop",
                                                     [vector_bits](const Node& node) {
                                                       std::string obstacle;
                                                       return detail::vectorize_loop(node, vector_bits / 8,
                                                                                     obstacle);
                                                     })),
                               everywhere(first_of({named_rule("shuffleWindow", detail::shuffle_window),
                                                    named_rule("prefetchStreams", detail::prefetch_streams),
                                                    named_rule("updateInPlace", detail::update_in_place),
                                                    named_rule("placeBuffers", detail::place_buffers)})),
                               tidy,
                               everywhere(first_of({naming_rule("keepInRegisters", detail::keep_in_registers),
                                                    naming_rule("nameClamps", detail::name_clamps)})),
                               outermost_only(named_rule("markUnused", detail::mark_unused)),
                           }));
}

std::vector<std::string> vector_obstacles(const Node& optimized) {
  std::vector<std::string> obstacles;
  any_node(optimized, [&](const Node& node) {
    std::string obstacle;
    (void)detail::vectorize_loop(node, 64, obstacle);
    if (obstacle.empty()) return false;
    obstacle = "the loop over '" + node[0].text() + "' stays scalar: " + obstacle;
    if (std::ranges::count(obstacles, obstacle) == 0) obstacles.push_back(obstacle);
    return false;
  });
  return obstacles;
}

}  // namespace hoist::loops
