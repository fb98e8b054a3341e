#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "program.hpp"

namespace hoist::pack::engine {

/// Runs a procedure's tests ahead of time, on leaves and numerals.
class Preview {
 public:
  /// The values of some slots.
  using Known = std::map<std::uint32_t, Value>;

  explicit Preview(std::span<const Instruction> code);

  /// Goes on from `at` while the tests are of known slots, and returns where it stops. Adds what the tests
  /// bind to `known`, and their places to `tests`.
  std::size_t follow(std::size_t at, Known& known, std::vector<std::size_t>& tests) const;

  [[nodiscard]] std::size_t label_count() const { return places_.size(); }

 private:
  std::span<const Instruction> code_;
  /// Of each label.
  std::vector<std::size_t> places_;
};

}  // namespace hoist::pack::engine
