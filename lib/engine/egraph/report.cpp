#include "hoist/egraph/report.hpp"

#include <algorithm>
#include <array>
#include <functional>

namespace hoist::egraph {

std::string_view to_string(Ending ending) {
  constexpr std::array<std::string_view, 5> words{"saturated", "reached", "iterations", "nodes", "stopped"};
  return words[static_cast<std::size_t>(ending)];
}

std::vector<Growth> Report::by_rule() const {
  std::vector<Growth> totals;
  for (const Iteration& iteration : iterations) {
    for (const Growth& growth : iteration.rules) {
      auto total = std::ranges::find(totals, growth.rule, &Growth::rule);
      if (total == totals.end()) total = totals.insert(total, {growth.rule});
      total->applications += growth.applications;
      total->nodes += growth.nodes;
    }
  }
  std::ranges::stable_sort(totals, std::greater(), &Growth::nodes);
  return totals;
}

std::string Report::summary() const {
  constexpr std::array<const char*, 5> openings{
      "the rules had nothing more to add", "the sketch was reached", "the limit on iterations was reached",
      "the limit on nodes was reached", "the saturation was stopped"};
  std::string text = openings[static_cast<std::size_t>(ending)];
  text +=
      " after " + std::to_string(iterations.size()) + (iterations.size() == 1 ? " iteration" : " iterations");
  text += ", with " + std::to_string(nodes) + (nodes == 1 ? " e-node" : " e-nodes");
  if (!is_cut_short()) return text;

  constexpr std::size_t most_named = 4;
  const std::vector<Growth> totals = by_rule();
  std::uint64_t made = 0;
  for (const Growth& growth : totals) made += growth.nodes;
  for (std::size_t rank = 0; rank < std::min(totals.size(), most_named) && totals[rank].nodes != 0; ++rank) {
    const std::uint64_t percent = (200 * totals[rank].nodes + made) / (2 * made);
    if (percent == 0 && rank != 0) break;
    text.append(rank == 0 ? "; most were made by " : ", ").append(totals[rank].rule.text());
    text += " (" + std::to_string(percent) + "%)";
  }
  return text;
}

void Log::add(const Report& report) {
  last = report;
  largest.emplace(++count, report);
  if (largest.size() > most_kept)
    largest.erase(
        std::ranges::min_element(largest, {}, [](const auto& entry) { return entry.second.nodes; }));
}

}  // namespace hoist::egraph
