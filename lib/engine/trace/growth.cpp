#include "growth.hpp"

#include <algorithm>
#include <functional>
#include <iomanip>
#include <ostream>

#include <hoist/trace/trace.hpp>

#include "json.hpp"

namespace hoist::trace::detail {
namespace {

std::vector<std::pair<std::string, RuleGrowth>> most_nodes_first(
    const std::map<std::string, RuleGrowth>& rules) {
  std::vector<std::pair<std::string, RuleGrowth>> sorted(rules.begin(), rules.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& rule) { return rule.second.nodes; });
  return sorted;
}

void append_iteration(std::string& out, const IterationGrowth& iteration) {
  append_number(out += R"({"enodes":)", iteration.nodes);
  append_number(out += R"(,"eclasses":)", iteration.classes);
  const auto append_rule = [&](const std::pair<const std::string, RuleGrowth>& rule) {
    append_number(out += json_string(rule.first) + R"(:{"applications":)", rule.second.applications);
    append_number(out += R"(,"nodes":)", rule.second.nodes);
    out += '}';
  };
  append_list(out += R"(,"rules":)", iteration.rules, append_rule, '{', '}');
  out += '}';
}

void print_by_rule(std::ostream& out, const SaturationGrowth& saturation) {
  const auto totals = totals_by_rule(saturation);
  std::size_t width = 9;
  for (const auto& [name, growth] : totals) width = std::clamp<std::size_t>(name.size(), width, 60);
  const auto row = [&](const std::string& name, const auto& applications, const auto& nodes) {
    out << std::left << std::setw(static_cast<int>(width)) << name << std::right << ' ' << std::setw(10)
        << applications << ' ' << std::setw(10) << nodes << '\n';
  };
  if (!totals.empty()) row("rule", "applied", "new nodes");
  for (const auto& [name, growth] : totals) row(printable(name), growth.applications, growth.nodes);
}

void print_by_iteration(std::ostream& out, const SaturationGrowth& saturation) {
  constexpr std::size_t most_named = 4;
  if (!saturation.iterations.empty()) out << "iteration    e-nodes  e-classes  new nodes by rule\n";
  std::size_t number = 0;
  for (const IterationGrowth& iteration : saturation.iterations) {
    out << std::left << std::setw(9) << ++number << std::right << ' ' << std::setw(10) << iteration.nodes
        << ' ' << std::setw(10) << iteration.classes;
    const auto rules = most_nodes_first(iteration.rules);
    for (std::size_t rank = 0; rank < std::min(rules.size(), most_named); ++rank)
      out << (rank == 0 ? "  " : ", ") << printable(rules[rank].first) << ' ' << rules[rank].second.nodes;
    if (rules.size() > most_named) out << ", and " << rules.size() - most_named << " more";
    out << '\n';
  }
}

}  // namespace

std::vector<std::pair<std::string, RuleGrowth>> totals_by_rule(const SaturationGrowth& saturation) {
  std::map<std::string, RuleGrowth> totals;
  for (const IterationGrowth& iteration : saturation.iterations) {
    for (const auto& [name, growth] : iteration.rules) {
      totals[name].applications += growth.applications;
      totals[name].nodes += growth.nodes;
    }
  }
  return most_nodes_first(totals);
}

void append_saturations(std::string& out, std::span<const SaturationGrowth> saturations) {
  if (saturations.empty()) return;
  append_list(out += R"(,"saturations":)", saturations, [&](const SaturationGrowth& saturation) {
    append_number(out += R"({"number":)", saturation.number);
    out += R"(,"ending":)" + json_string(saturation.ending);
    append_number(out += R"(,"enodes":)", saturation.nodes);
    append_number(out += R"(,"eclasses":)", saturation.classes);
    append_list(out += R"(,"growth":)", saturation.iterations,
                [&](const IterationGrowth& iteration) { append_iteration(out, iteration); });
    out += '}';
  });
}

void print_growth(std::ostream& out, const SaturationGrowth& saturation) {
  const bool is_limit = saturation.ending == "iterations" || saturation.ending == "nodes";
  out << "\nsaturation " << saturation.number << ": " << (is_limit ? "at the limit on " : "")
      << printable(saturation.ending) << ", with " << saturation.nodes << " e-nodes in " << saturation.classes
      << " e-classes\n";
  print_by_rule(out, saturation);
  print_by_iteration(out, saturation);
}

}  // namespace hoist::trace::detail
