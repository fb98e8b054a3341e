#pragma once

#include <string>
#include <vector>

#include "node.hpp"

namespace hoist::mote::detail {

/// The bits of `Node::integer` in a `type` node.
inline constexpr std::int64_t const_type_bit = 1;
inline constexpr std::int64_t ring_type_bit = 2;

struct ImportSyntax {
  Tree name;
  bool is_include;  ///< Its names need no prefix.
};

struct FunctionSyntax {
  Tree name;
  bool is_flow = false;
  Trees parameters = {};
  Tree result = {};
  Tree body = {};
};

struct ModuleSyntax {
  std::vector<ImportSyntax> imports;
  Trees declarations;
  std::vector<FunctionSyntax> functions;
};

[[nodiscard]] ModuleSyntax parse_module(const support::SourcePtr& source);

/// The list in `pipeline.py`.
[[nodiscard]] Tree parse_pipeline(const support::SourcePtr& source);

}  // namespace hoist::mote::detail
