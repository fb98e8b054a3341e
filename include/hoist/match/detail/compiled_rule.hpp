#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "hoist/match/detail/builder.hpp"
#include "hoist/match/detail/pattern.hpp"

namespace hoist::pack::matching {

struct CompiledCondition {
  Builder value;
  std::optional<Pattern> pattern;
};

struct CompiledRule {
  /// `source` must outlive it. Throws `support::InputError`.
  explicit CompiledRule(const Rule& source);

  const Rule& rule;
  Variables variables;
  Pattern left;
  std::vector<CompiledCondition> conditions;
  Builder right;
  std::uint32_t binder_count = 0;
  bool has_units = false;

 private:
  void note_guard(std::size_t condition);
};

}  // namespace hoist::pack::matching
