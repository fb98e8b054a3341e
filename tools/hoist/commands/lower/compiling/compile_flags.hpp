// What `hoist compile` and `hoist run` share: from a program and a strategy to loops.
#pragma once

#include <optional>
#include <string>

#include <hoist/lower/generate.hpp>

#include "common/pack_flags.hpp"
#include "common/run_flags.hpp"

namespace hoist::cli {

class CompileFlags {
 public:
  void add_to(Command& command);

  /// Checks the program, applies the strategy and then `lowerToC`, and lays out the loops. If the strategy
  /// fails or is stopped, says why, sets `status`, and gives nothing.
  std::optional<lower::Function> lower(const std::string& name, int& status);

 private:
  PackFlags packs_;
  InputFlags input_;
  RunFlags run_;
  std::optional<int> vector_bits_;
};

}  // namespace hoist::cli
