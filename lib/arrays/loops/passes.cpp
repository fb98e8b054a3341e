#include "hoist/loops/passes.hpp"

#include <algorithm>
#include <utility>

#include "hoist/loops/natives.hpp"
#include "hoist/pack/embed.hpp"
#include "mapping.hpp"
#include "natives.hpp"
#include "rules.hpp"

namespace hoist::loops {
namespace {

const pack::Library& own_library() {
  static const pack::Library library = [] {
    const std::pair<std::string_view, std::string_view> files[] = {
#include "loops_pack.inc"
    };
    pack::Registry registry;
    registry.add_pack("loops", std::string(files[0].second));
    register_natives(registry);
    return pack::Library(std::move(registry));
  }();
  return library;
}

}  // namespace

Strategy<Node> passes(const pack::Library& library, std::string_view expression, int vector_bits) {
  return pack::embed_with_natives(
      library, expression, detail::node_mapping(), [vector_bits](const pack::Plan& native) {
        return detail::native_rule(native.definition != nullptr ? native.definition->name : native.text,
                                   vector_bits);
      });
}

Strategy<Node> simplify() { return passes(own_library(), "simplifyLoops", 0); }

Strategy<Node> optimize(int vector_bits) { return passes(own_library(), "optimizeLoops", vector_bits); }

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
