#pragma once

/// \file
/// Traces whose rules come from packs: of runs over `Term`, or over your own tree with a `MappedCodec`.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <hoist/builtin/term_codec.hpp>
#include <hoist/pack/library.hpp>
#include <hoist/trace/export.hpp>
#include <hoist/trace/recorder.hpp>
#include <hoist/trace/verify.hpp>

namespace hoist::builtin {

/// What a trace of `library.strategy(strategy)` must carry to be verified anywhere.
[[nodiscard]] trace::RecordOptions record_options(const pack::Library& library, std::string_view strategy);

/// Whether the nodes of a trace can be read as terms, which all the functions below need.
[[nodiscard]] bool has_terms(const trace::Header& header);

/// The packs that a trace carries, over the built-in packs and native rules of `registry`. Reads no file.
/// A function that `registry` lacks answers from the trace.
[[nodiscard]] pack::Library carried_packs(const trace::Header& header, pack::Registry registry);
/// The same without some rules, as for `LibraryOptions::without`.
[[nodiscard]] pack::Library carried_packs(const trace::Header& header, pack::Registry registry,
                                          std::vector<std::string> without);

/// Checks that each step is what the rule of that name in `library` gives.
[[nodiscard]] trace::Verdict verify(trace::Trace& trace, const pack::Library& library,
                                    const RunOptions& limits = {});

/// The options of `why_not`.
struct WhyNotOptions {
  /// Look at the program after this step. By default: at the furthest that the run came, and at its input.
  std::optional<std::size_t> step = {};
  /// The most places to list.
  std::size_t max_places = 5;
  /// Limits for the rule's conditions.
  RunOptions run = {};
};

/// Says where a rule matches without having been applied, where it came nearest, best first, and which
/// steps took its place. Throws `support::InputError` if there is no such rule.
[[nodiscard]] std::string why_not(trace::Trace& trace, const pack::Library& library, std::string_view rule,
                                  const WhyNotOptions& options = {});

/// How a rule, a strategy or a function that a trace names is written, if a pack has it.
[[nodiscard]] std::optional<trace::PageNotes::Definition> definition_of(const pack::Library& library,
                                                                        const std::string& name);

/// The definitions of all that the trace names, and the bindings of its steps, which it adds to the trace's
/// nodes. `options` limit the conditions of each step.
[[nodiscard]] trace::PageNotes page_notes(trace::Trace& trace, const pack::Library& library,
                                          const RunOptions& options = {});

}  // namespace hoist::builtin
