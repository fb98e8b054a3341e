#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hoist/machine/rule_set.hpp"

namespace hoist::pack::engine {

struct GeneratedModule {
  /// C++ that defines `const Module module`, for a namespace of its own after `native_interface_text()`.
  /// It holds numbers only: none of the user's text, and nothing that differs between processes.
  std::string definitions;
  /// For `Matching::head_numbers`.
  std::vector<unsigned> head_numbers;
};

[[nodiscard]] GeneratedModule generate_module(const RuleSet::Compiled& rules);

[[nodiscard]] std::string_view native_interface_text();

}  // namespace hoist::pack::engine
