#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "representatives.hpp"

namespace hoist::egraph {

/// When something last changed near each class of a snapshot. A match whose surroundings have not changed
/// since its rule last ran need not be found again.
class Changes {
 public:
  /// What counts as a change.
  enum class Of : std::uint8_t {
    /// A class has got a member, or a member has got other children.
    members,
    /// Also: a class has got another smallest term, or a class of that term has got another fact.
    terms,
  };

  Changes(const Snapshot& snapshot, const Representatives& representatives, Pulse& pulse)
      : snapshot_(snapshot), representatives_(representatives), pulse_(pulse) {}

  /// Call it when the snapshot or a fact has changed.
  void forget() { levels_ = {}; }

  /// For each class, the latest change that a pattern of that many levels can see there.
  [[nodiscard]] std::span<const Epoch> within(std::uint32_t levels, Of what);

  /// The same for a pattern at one member. `below` is for one level less.
  [[nodiscard]] Epoch at(const Member& member, std::span<const Epoch> below) const {
    Epoch latest = member.stamp;
    for (const Id child : snapshot_.children(member)) latest = std::max(latest, below[child]);
    return latest;
  }

 private:
  [[nodiscard]] LargeVector<Epoch> of_smallest_terms() const;

  const Snapshot& snapshot_;
  const Representatives& representatives_;
  Pulse& pulse_;
  std::array<std::vector<LargeVector<Epoch>>, 2> levels_;
};

}  // namespace hoist::egraph
