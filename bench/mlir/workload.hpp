#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace mlir {
class Operation;
}

namespace bench {

/// A module of about `operations` operations of `arith`, in functions of about `function_size`. Half of its
/// phrases are matches of the rules or near misses. It has nothing that MLIR's driver folds by itself.
std::string random_module(std::size_t operations, std::size_t function_size);

/// What two results are compared by. It leaves out the order of operations, and whether constants are shared.
struct Digest {
  std::size_t operations = 0;
  std::uint64_t hash = 0;

  friend bool operator==(const Digest&, const Digest&) = default;
};
Digest digest_of(mlir::Operation& module);

}  // namespace bench
