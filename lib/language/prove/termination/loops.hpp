#pragma once

#include <functional>
#include <optional>

#include "hoist/prove/termination.hpp"
#include "system.hpp"

namespace hoist::pack::ordering {

/// Composes the rules that have no conditions, until a left side leads to a term that holds an instance of
/// it.
[[nodiscard]] std::optional<Termination> loop_by_narrowing(const System& system, std::size_t most_tries,
                                                           const std::function<bool()>& must_stop);

/// Runs the rules themselves, from instances of their left sides and from `seeds`, until a term comes back.
[[nodiscard]] std::optional<Termination> loop_by_running(std::span<const std::shared_ptr<const Rule>> rules,
                                                         std::span<const Term> seeds, bool integers_only,
                                                         const std::function<bool()>& must_stop);

}  // namespace hoist::pack::ordering
