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

void print_proofs(const std::vector<std::pair<std::string, pack::Proof>>& proofs) {
  using Status = pack::Proof::Status;
  const auto with = [&](Status status) {
    return std::ranges::count(proofs, status, [](const auto& named) { return named.second.status; });
  };
  std::cout << "; " << with(Status::proved) << " of " << proofs.size() << " proved";
  if (with(Status::refuted) > 0) std::cout << ", " << with(Status::refuted) << " refuted";
  if (with(Status::unknown) > 0) std::cout << ", " << with(Status::unknown) << " unknown";
}

/// What the proofs are limited to, each limit once.
void print_limits(const std::vector<std::pair<std::string, pack::Proof>>& proofs) {
  std::map<std::string, std::vector<std::string>> names;
  for (const auto& [name, proof] : proofs) {
    if (proof.status == pack::Proof::Status::proved && !proof.reason.empty())
      names[proof.reason].push_back(name);
  }
  for (const auto& [limit, some] : names)
    std::cout << "  proved " << limit << ": " << some.front()
              << (some.size() > 1 ? " and " + std::to_string(some.size() - 1) + " more\n" : "\n");
}

}  // namespace

void PackReport::add(const std::vector<pack::RuleVerdict>& all) {
  using Status = pack::RuleVerdict::Status;
  verdicts.emplace();
  for (const pack::RuleVerdict& verdict : all) {
    verdicts->emplace_back(verdict.rule->name, verdict);
    if (verdict.status == Status::passed && verdict.left_out_because.empty()) continue;
    const char* code = verdict.status == Status::refuted  ? "unsound-rule"
                       : verdict.status == Status::passed ? "soundness-partial"
                                                          : "soundness-untested";
    check.findings.push_back({code, verdict.diagnostic()});
  }
}

void PackReport::add(const std::vector<pack::Proof>& all) {
  using Status = pack::Proof::Status;
  proofs.emplace();
  for (const pack::Proof& proof : all) {
    const support::Place& place = proof.statement.rule->place;
    proofs->emplace_back(proof.statement.rule->name, proof);
    if (proof.status == Status::refuted) {
      // `--sound` may have refuted it already.
      std::erase_if(check.findings, [&](const pack::Finding& earlier) {
        return earlier.code == "unsound-rule" && earlier.diagnostic.place.offset == place.offset;
      });
      support::Diagnostic diagnostic = proof.tested->diagnostic();
      if (!proof.suggestion.empty())
        diagnostic.fix = "it is proved with the further condition `" + proof.suggestion + "`" +
                         (diagnostic.fix.empty() ? "" : "; or, " + diagnostic.fix);
      check.findings.push_back({"unsound-rule", std::move(diagnostic)});
    } else if (proof.never_applies) {
      check.findings.push_back({"never-applies",
                                {support::Severity::warning, place,
                                 proof.statement.title() + " can never apply: " + proof.reason}});
    } else if (proof.status == Status::unknown) {
      const support::Severity severity =
          proof.tested->rewrites_syntax ? support::Severity::note : support::Severity::warning;
      check.findings.push_back({"unproved",
                                {severity,
                                 place,
                                 proof.statement.title() + " is not proved: " + proof.reason +
                                     "\n  on random inputs, " + proof.tested->message(),
                                 {},
                                 proof.tested->fix}});
    }
  }
}

void PackReport::add(const pack::Termination& outcome, const pack::Pack& checked) {
  termination = outcome;
  if (outcome.answer == pack::Termination::Answer::yes) return;
  const bool loops = outcome.answer == pack::Termination::Answer::no;
  support::Diagnostic diagnostic{loops ? support::Severity::error : support::Severity::warning};
  std::string names;
  for (const std::string& rule : outcome.rules) {
    names += (names.empty() ? "`" : ", `") + rule + "`";
    const auto found = std::ranges::find(checked.definitions, rule, &pack::Definition::name);
    if (found != checked.definitions.end() && !diagnostic.place.source) diagnostic.place = found->place;
  }
  diagnostic.message = loops ? "the rules do not terminate: this term comes back"
                             : "the rules may not terminate, because of " + names + ":";
  for (const std::string& line : outcome.lines) diagnostic.message += (loops ? "\n  " : " ") + line;
  check.findings.push_back({loops ? "does-not-terminate" : "termination-unknown", std::move(diagnostic)});
}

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
    std::size_t clauses = 0;
    std::size_t partly = 0;
    for (const auto& [name, verdict] : *report.verdicts) {
      if (verdict.status != Status::passed) continue;
      clauses += verdict.statement.clause != nullptr ? 1 : 0;
      partly += verdict.left_out_because.empty() ? 0 : 1;
    }
    std::cout << "; " << plural(with(Status::passed) - clauses, "rule");
    if (clauses > 0) std::cout << " and " << plural(clauses, "clause");
    std::cout << " passed on random inputs";
    if (partly > 0) std::cout << " (" << partly << " with instances left out)";
    if (with(Status::refuted) > 0) std::cout << ", " << with(Status::refuted) << " refuted";
    if (with(Status::untested) > 0) std::cout << ", " << with(Status::untested) << " untested";
  }
  if (report.proofs) print_proofs(*report.proofs);
  if (report.termination) std::cout << "; terminates: " << report.termination->answer_name();
  if (const std::size_t warnings = report.count(support::Severity::warning))
    std::cout << "; " << plural(warnings, "warning");
  std::cout << '\n';
  if (report.proofs) print_limits(*report.proofs);
  if (report.termination && report.termination->answer == pack::Termination::Answer::yes) {
    for (const std::string& line : report.termination->lines) std::cout << "  " << line << '\n';
  }
  std::cout << std::flush;  // before the next pack's findings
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
    if (report.proofs) {
      summary["proofs"] = summary["proofNotes"] = ReportJson::object();
      for (const auto& [rule, proof] : *report.proofs) {
        summary["proofs"][rule] = proof.status_name();
        if (!proof.reason.empty()) summary["proofNotes"][rule] = proof.reason;
      }
    }
    if (report.termination) {
      summary["terminates"] = report.termination->answer_name();
      summary["terminationNotes"] = report.termination->lines;
    }
    whole["packs"].push_back(std::move(summary));
  }
  std::cout << whole.dump(2, ' ', false, ReportJson::error_handler_t::replace) << '\n';
}

}  // namespace hoist::cli
