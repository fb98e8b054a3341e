#pragma once

#include <optional>
#include <set>
#include <string>

#include "hoist/pack/syntax.hpp"
#include "hoist/verify/sound.hpp"

namespace hoist::pack::proving {

/// What the solver has made of one statement, apart from the claims that it assumed.
struct Outcome {
  enum class Kind : char { proved = 'p', unknown = 'u', never_applies = 'n' };

  Kind kind = Kind::unknown;
  /// As in `Proof`.
  std::string reason = {};
  std::set<std::string> claims = {};
};

/// Outcomes by content: the statement, all the meanings, functions, samples and laws that it can see, the
/// time limit, and the program that proved it. A folder that cannot be written only makes it forget.
class Cache {
 public:
  Cache(std::string folder, const Pack& pack, double seconds);

  [[nodiscard]] std::optional<Outcome> find(const Statement& statement) const;
  void keep(const Statement& statement, const Outcome& outcome) const;

 private:
  [[nodiscard]] std::string path_of(const Statement& statement) const;

  std::string folder_;
  std::string context_;
};

}  // namespace hoist::pack::proving
