#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "hoist/pack/library.hpp"
#include "hoist/support/diagnostic.hpp"

namespace hoist::pack {

/// One error or warning about a pack.
struct Finding {
  /// Its kind, for tools: `failed-test`, `shadowed-rule`, … (docs/check.md lists them).
  std::string code;
  /// Its message, its place and its fix.
  support::Diagnostic diagnostic;
};

/// The options of `check`.
struct CheckOptions {
  /// The fuel of each test.
  std::uint64_t fuel = 1'000'000;
  /// The check stops soon after another thread sets this.
  const std::atomic<bool>* cancel = nullptr;
  /// The codes of warnings to leave out, beside those that the pack's comments allow.
  std::vector<std::string> allowed = {};
  /// Also warn of each rule and clause that the machine does not compile (see docs/engine.md).
  bool fast_path = false;
};

/// What `check` found.
struct CheckReport {
  /// The findings, in the order of the file. A failed test is an error; what the linter finds is a warning.
  std::vector<Finding> findings;
  /// The number of tests that held.
  std::size_t tests_passed = 0;
  /// The number of tests that did not hold.
  std::size_t tests_failed = 0;
};

/// Runs the tests of a loaded pack, and lints it. Throws `support::InputError` if one of its strategies
/// cannot be built.
///
/// \snippet reference/tools.cpp check
[[nodiscard]] CheckReport check(const Library& library, const Pack& pack, const CheckOptions& options = {});

/// Takes out what `options` or a `# hoist: allow` comment silences, which is never an error. `check` does so
/// itself; this is for findings that are added later.
void remove_allowed(const Pack& pack, const CheckOptions& options, std::vector<Finding>& findings);

}  // namespace hoist::pack
