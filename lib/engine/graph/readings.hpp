#pragma once

#include <array>
#include <cstdint>

#include "hoist/graph/graph.hpp"

namespace hoist::graph {

/// What the matcher asks of a value again and again. None of it changes while the value lives.
struct Reading {
  Value value;
  Op op;
  Term literal;
  std::uint32_t head = 0;
  std::uint32_t arity = 0;
};

/// The readings of some recent values.
class Readings {
 public:
  /// The place for a value's reading, which may hold another's.
  Reading& place_of(Value value) { return all_[(value.id * 0x9E3779B97F4A7C15ULL) >> (64U - bits)]; }

  /// Call it before an operation is erased, since its address may be used again.
  void forget(Ir& ir, Op op) {
    for (std::size_t i = ir.result_count(op); i-- > 0;) place_of(ir.result(op, i)).value = {};
  }

 private:
  static constexpr unsigned bits = 9;
  std::array<Reading, 1U << bits> all_;
};

}  // namespace hoist::graph
