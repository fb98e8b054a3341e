// The outcome of checking a pack, and its two printed forms.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <hoist/lint/check.hpp>
#include <hoist/prove/prove.hpp>
#include <hoist/prove/termination.hpp>
#include <hoist/verify/sound.hpp>

namespace hoist::cli {

struct PackReport {
  std::string name;
  /// If not, the findings are the errors that kept it from loading.
  bool loaded = false;
  pack::CheckReport check = {};
  /// With `--sound`: each rule's name and verdict.
  std::optional<std::vector<std::pair<std::string, pack::RuleVerdict>>> verdicts = {};
  /// With `--prove`, the same.
  std::optional<std::vector<std::pair<std::string, pack::Proof>>> proofs = {};
  std::optional<pack::Termination> termination = {};

  /// Each keeps an outcome, and adds its findings.
  void add(const std::vector<pack::RuleVerdict>& all);
  void add(const std::vector<pack::Proof>& all);
  void add(const pack::Termination& outcome, const pack::Pack& checked);

  [[nodiscard]] std::size_t count(support::Severity severity) const;
};

/// The findings go to standard error, and a line that sums them up to standard output.
void print_report(const PackReport& report);
void print_reports_as_json(std::span<const PackReport> reports);

}  // namespace hoist::cli
