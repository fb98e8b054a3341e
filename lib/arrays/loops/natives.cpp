#include "natives.hpp"

#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "hoist/loops/natives.hpp"
#include "hoist/pack/registry.hpp"
#include "rules.hpp"

namespace hoist::loops {
namespace detail {
namespace {

using NativeRules = std::vector<std::pair<std::string_view, Strategy<Node>>>;

NativeRules native_rules(int vector_bits) {
  NativeRules rules;
  const auto add = [&](std::string_view name, const std::function<Rewritten(const Node&)>& rewrite) {
    rules.emplace_back(name, rule<Node>(name, rewrite).pure());
  };
  const auto add_naming = [&](std::string_view name,
                              const std::function<Rewritten(const Node&, const FreshName&)>& rewrite) {
    rules.emplace_back(name, rule<Node>(name, [rewrite](const Node& node, Context& context) {
                         const auto is_taken = [&](const std::string& candidate) {
                           return any_node(node, [&](const Node& part) { return part.text() == candidate; });
                         };
                         return rewrite(
                             node, [&](const std::string& stem) { return context.fresh(stem, is_taken); });
                       }));
  };
  add("collectTerms", collect_terms);
  add("decideByRange", decide_by_range);
  add("simplifyDivision", simplify_division);
  add("joinDivision", join_division);
  add("takeBranch", take_branch);
  add("dropIdleStatement", drop_idle_statement);
  add("flattenBlocks", flatten_blocks);
  add("initializeDeclaration", initialize_declaration);
  add("collapseParallel", collapse_parallel);
  add("specializeInterior", specialize_interior);
  add("unrollLoop", unroll_loop);
  add("vectorizeLoop", [vector_bits](const Node& node) {
    std::string obstacle;
    return vectorize_loop(node, vector_bits / 8, obstacle);
  });
  add("shuffleWindow", shuffle_window);
  add("prefetchStreams", prefetch_streams);
  add("placeBuffers", place_buffers);
  add("markUnused", mark_unused);
  add_naming("keepInRegisters", keep_in_registers);
  add_naming("expandScan", [vector_bits](const Node& node, const FreshName& fresh_name) {
    return expand_scan(node, vector_bits / 8, fresh_name);
  });
  add_naming("nameClamps", name_clamps);
  return rules;
}

}  // namespace

std::optional<Strategy<Node>> native_rule(std::string_view name, int vector_bits) {
  const NativeRules rules = native_rules(vector_bits);
  const auto found = std::ranges::find(rules, name, &NativeRules::value_type::first);
  return found == rules.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace detail

void register_natives(pack::Registry& registry) {
  const auto refuse = [](const Term& /*term*/) {
    return RewriteResult<Term>(
        because("this rule rewrites loops, not terms: give it to 'hoist compile --passes'"));
  };
  for (const auto& entry : detail::native_rules(0)) {
    registry.add_rule(std::string(entry.first), {},
                      [refuse](const pack::Arguments& arguments) -> Strategy<Term> {
                        return rule<Term>(arguments.name(), refuse).pure();
                      });
  }
}

}  // namespace hoist::loops
