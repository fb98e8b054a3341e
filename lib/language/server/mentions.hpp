#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hoist/pack/draft.hpp"

namespace hoist::server {

/// A name in a pack, and what it stands for.
struct Mention {
  enum class Kind : std::uint8_t {
    definition,  ///< a rule or a strategy
    function,    ///< a function or an analysis of a pack
    local,       ///< a parameter or a pattern variable
    pack,
    built_in  ///< a combinator, or what is written in C++ and not declared
  };

  Kind kind;
  support::Place place;
  /// Where it is first declared, by which two mentions are known to mean the same. Nowhere if it is
  /// `built_in`.
  support::Place declaration = {};
  /// At most one of these is set.
  const pack::Definition* definition = nullptr;
  const pack::Clause* first_clause = nullptr;
  const pack::Pack* pack = nullptr;
};

/// All the names of a draft's own pack that mean something, in the order of its text.
[[nodiscard]] std::vector<Mention> find_mentions(const pack::Draft& draft);

}  // namespace hoist::server
