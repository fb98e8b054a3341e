#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "hoist/pack/library.hpp"
#include "hoist/support/diagnostic.hpp"

namespace hoist::pack {

struct Finding {
  /// Its kind, for tools: `failed-test`, `shadowed-rule`, … (docs/check.md lists them).
  std::string code;
  support::Diagnostic diagnostic;
};

struct CheckOptions {
  /// For each test.
  std::uint64_t fuel = 1'000'000;
  const std::atomic<bool>* cancel = nullptr;
};

struct CheckReport {
  /// In the order of the file. A failed test is an error; what the linter finds is a warning.
  std::vector<Finding> findings;
  std::size_t tests_passed = 0;
  std::size_t tests_failed = 0;
};

/// Runs the tests of a loaded pack, and lints it. Throws `support::InputError` if one of its strategies
/// cannot be built.
[[nodiscard]] CheckReport check(const Library& library, const Pack& pack, const CheckOptions& options = {});

}  // namespace hoist::pack
