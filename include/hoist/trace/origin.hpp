#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <hoist/trace/trace.hpp>

namespace hoist::trace {

/// Where a subterm came from.
struct Origin {
  /// What a step did to the subterm.
  enum class Role : std::uint8_t {
    made,     ///< the step built it, or the subterm that the later steps made it of
    changed,  ///< the step rewrote a part of it
    moved     ///< the step took it over from what it rewrote
  };

  /// One step that had a part in the subterm.
  struct Link {
    /// The moment after a step or a reuse.
    Moment moment = 0;
    /// What the step did to it.
    Role role = Role::made;
  };

  /// The steps that had a part in it, the latest first.
  std::vector<Link> links;
  /// The subterm of the input that they lead back to.
  std::vector<std::uint32_t> input_path;
};

/// Follows the subterm at `path` in the program of `moment` back to the input. A part of a step's result
/// counts as taken over if the step's subterm had one like it, whatever its bound variables. Throws
/// `InputError` if there is no such path.
[[nodiscard]] Origin origin(Trace& trace, Moment moment, const std::vector<std::uint32_t>& path);

/// What `hoist trace origin` prints. Terms of more than `max_nodes` are abridged.
[[nodiscard]] std::string describe_origin(Trace& trace, Moment moment, const std::vector<std::uint32_t>& path,
                                          std::size_t max_nodes = 60);

}  // namespace hoist::trace
