#pragma once

// Traces of runs over `Term` whose rules come from packs.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <hoist/builtin/term_codec.hpp>
#include <hoist/pack/library.hpp>
#include <hoist/trace/recorder.hpp>
#include <hoist/trace/verify.hpp>

namespace hoist::builtin {

/// What a trace of `library.strategy(strategy)` must carry to be verified anywhere.
[[nodiscard]] trace::RecordOptions record_options(const pack::Library& library, std::string_view strategy);

/// The packs that a trace carries, over the built-in packs and native rules of `registry`. Reads no file.
[[nodiscard]] pack::Library carried_packs(const trace::Header& header, pack::Registry registry);

/// Checks that each step is what the rule of that name in `library` gives.
[[nodiscard]] trace::Verdict verify(trace::Trace& trace, const pack::Library& library,
                                    const RunOptions& options = {});

struct WhyNotOptions {
  /// Look at the program after this step. By default: at the furthest that the run came, and at its input.
  std::optional<std::size_t> step = {};
  std::size_t max_places = 5;
  /// Limits for the rule's conditions.
  RunOptions run = {};
};

/// Says where a rule matches without having been applied, where it came nearest, best first, and which
/// steps took its place. Throws `support::InputError` if there is no such rule.
[[nodiscard]] std::string why_not(trace::Trace& trace, const pack::Library& library, std::string_view rule,
                                  const WhyNotOptions& options = {});

}  // namespace hoist::builtin
