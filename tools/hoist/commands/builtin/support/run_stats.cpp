#include "commands/builtin/support/run_stats.hpp"

#include <iostream>
#include <span>

#include <nlohmann/json.hpp>

namespace hoist::cli {
namespace {

using StatsJson = nlohmann::ordered_json;

StatsJson growth_json(std::span<const egraph::Growth> rules) {
  StatsJson json = StatsJson::object();
  for (const egraph::Growth& growth : rules)
    json[std::string(growth.rule.text())] = {{"applications", growth.applications}, {"nodes", growth.nodes}};
  return json;
}

}  // namespace

void warn_of_growth(const egraph::Log& log) {
  const egraph::Report* shown = log.last && log.last->is_cut_short() ? &*log.last : nullptr;
  for (const auto& [number, report] : log.largest) {
    if (shown == nullptr && report.is_cut_short()) shown = &report;
  }
  if (shown != nullptr) std::cerr << "note: " << shown->summary() << '\n';
}

void print_stats(const egraph::Log& log) {
  const egraph::Report report = log.last.value_or(egraph::Report());
  StatsJson json{{"enodes", report.nodes}, {"eclasses", report.classes}};
  if (log.last) {
    json["ending"] = to_string(report.ending);
    json["iterations"] = report.iterations.size();
    json["rules"] = growth_json(report.by_rule());
    json["growth"] = StatsJson::array();
    for (const egraph::Iteration& iteration : report.iterations)
      json["growth"].push_back({{"enodes", iteration.nodes},
                                {"eclasses", iteration.classes},
                                {"rules", growth_json(iteration.rules)}});
  }
  std::cerr << json.dump(-1, ' ', false, StatsJson::error_handler_t::replace) << '\n';
}

}  // namespace hoist::cli
