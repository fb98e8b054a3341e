#include "pack_report.hpp"

#include <algorithm>
#include <iostream>
#include <map>

#include <nlohmann/json.hpp>

namespace hoist::cli {
namespace {

using ReportJson = nlohmann::ordered_json;

std::string plural(std::size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

ReportJson placed_message(const support::Place& place, const std::string& message) {
  ReportJson entry = {{"message", message}};
  if (!place.source) return entry;
  const support::Place end{place.source, place.offset + place.length, 0};
  entry["file"] = place.source->name;
  entry["line"] = place.line();
  entry["column"] = place.column();
  entry["endLine"] = end.line();
  entry["endColumn"] = end.column();
  return entry;
}

ReportJson finding_json(const pack::Finding& finding) {
  const support::Diagnostic& diagnostic = finding.diagnostic;
  ReportJson entry = placed_message(diagnostic.place, diagnostic.message);
  entry["code"] = finding.code;
  entry["severity"] = diagnostic.severity == support::Severity::error     ? "error"
                      : diagnostic.severity == support::Severity::warning ? "warning"
                                                                          : "note";
  if (!diagnostic.fix.empty()) entry["fix"] = diagnostic.fix;
  entry["notes"] = ReportJson::array();
  for (const support::Note& note : diagnostic.notes)
    entry["notes"].push_back(placed_message(note.place, note.message));
  return entry;
}

/// Says how to silence each kind of warning that buries the others.
void print_floods(const PackReport& report) {
  constexpr std::size_t many = 20;
  std::map<std::string, std::size_t> counts;
  for (const pack::Finding& finding : report.check.findings) {
    if (finding.diagnostic.severity == support::Severity::warning) ++counts[finding.code];
  }
  for (const auto& [code, count] : counts) {
    if (count < many) continue;
    std::cerr << support::Diagnostic{.severity = support::Severity::note,
                                     .message =
                                         std::to_string(count) + " of these warnings are '" + code + "'",
                                     .fix = "to silence them, write '# hoist: allow-file " + code +
                                            "' in the pack"}
                     .render();
  }
}

}  // namespace

std::size_t PackReport::count(support::Severity severity) const {
  return std::ranges::count(check.findings, severity,
                            [](const pack::Finding& one) { return one.diagnostic.severity; });
}

void print_report(const PackReport& report) {
  for (const pack::Finding& finding : report.check.findings) std::cerr << finding.diagnostic.render();
  print_floods(report);
  if (!report.loaded) return;
  std::cout << report.name << ": " << plural(report.check.tests_passed, "test") << " passed";
  if (report.check.tests_failed > 0) std::cout << ", " << report.check.tests_failed << " failed";
  if (report.verdicts) {
    using Status = pack::RuleVerdict::Status;
    const auto with = [&](Status status) -> std::size_t {
      return std::ranges::count(*report.verdicts, status,
                                [](const auto& named) { return named.second.status; });
    };
    std::cout << "; " << plural(with(Status::passed), "rule") << " passed on random inputs";
    if (with(Status::refuted) > 0) std::cout << ", " << with(Status::refuted) << " refuted";
    if (with(Status::untested) > 0) std::cout << ", " << with(Status::untested) << " untested";
  }
  if (const std::size_t warnings = report.count(support::Severity::warning))
    std::cout << "; " << plural(warnings, "warning");
  std::cout << std::endl;  // before the next pack's findings
}

void print_reports_as_json(std::span<const PackReport> reports) {
  ReportJson whole = {{"findings", ReportJson::array()}, {"packs", ReportJson::array()}};
  for (const PackReport& report : reports) {
    for (const pack::Finding& finding : report.check.findings)
      whole["findings"].push_back(finding_json(finding));
    ReportJson summary = {{"name", report.name},
                          {"loaded", report.loaded},
                          {"testsPassed", report.check.tests_passed},
                          {"testsFailed", report.check.tests_failed}};
    if (report.verdicts) {
      summary["sound"] = ReportJson::object();
      for (const auto& [rule, verdict] : *report.verdicts) summary["sound"][rule] = verdict.status_name();
    }
    whole["packs"].push_back(std::move(summary));
  }
  std::cout << whole.dump(2, ' ', false, ReportJson::error_handler_t::replace) << '\n';
}

}  // namespace hoist::cli
