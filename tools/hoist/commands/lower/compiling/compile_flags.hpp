// What `hoist compile` and `hoist run` share: from a program and a strategy to loops.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <hoist/array/target.hpp>
#include <hoist/lower/generate.hpp>

#include "common/pack_flags.hpp"
#include "common/run_flags.hpp"

namespace hoist::cli {

/// `--target` and `--vector-bits`.
class TargetFlags {
 public:
  void add_to(Command& command);

  [[nodiscard]] array::Target target() const;
  /// `packs.load()`, with strategies that read this target.
  [[nodiscard]] pack::Library load(const PackFlags& packs) const;

 private:
  std::optional<std::string> target_;
  std::optional<int> vector_bits_;
};

/// `strategy`, and then `lowerToC`.
[[nodiscard]] std::string then_lowered(const std::string& strategy);

void print_warnings(const std::vector<std::string>& warnings);

class CompileFlags {
 public:
  void add_to(Command& command);

  /// Checks the program, applies the strategy and then `lowerToC`, and lays out the loops. If the strategy
  /// fails or is stopped, says why, sets `status`, and gives nothing.
  std::optional<lower::Function> lower(const std::string& name, int& status, bool is_exact);

 private:
  PackFlags packs_;
  InputFlags input_;
  RunFlags run_;
  TargetFlags target_;
  std::optional<std::string> placement_;
  std::optional<std::string> passes_;
  std::string placement_trace_;
};

}  // namespace hoist::cli
