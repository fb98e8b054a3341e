#pragma once

#include <string>
#include <string_view>

#include "hoist/graph/graph.hpp"

namespace hoist::graph {

/// A file of some IR, parsed and verified.
class Module {
 public:
  virtual ~Module() = default;

  /// The adapter through which a `Pass` rewrites it.
  [[nodiscard]] virtual Ir& ir() = 0;
  /// Verifies it, and gives the bytes for a file of that name. Call it last. Throws `support::InputError`.
  [[nodiscard]] virtual std::string write(std::string_view file_name) = 0;
};

}  // namespace hoist::graph
