#pragma once

/// \file
/// What a trace says about its run as a whole: its first line, and its last.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hoist::trace {

/// The latest version. This release reads all up to it, and writes the earliest that can hold a run.
inline constexpr std::uint32_t format_version = 2;

/// A pack as a trace carries it.
struct PackText {
  /// A built-in name or a path.
  std::string name;
  /// The pack's text. It is absent for a built-in pack.
  std::optional<std::string> text = {};
  /// It was loaded by name, and not only imported.
  bool in_scope = true;
};

/// A function that the traced program gave to its packs. The trace holds its answers, not its code.
struct HostFunction {
  /// The name by which packs call it.
  std::string name;
  /// The fewest arguments that it takes.
  std::uint32_t min_arity = 1;
  /// The most arguments that it takes.
  std::uint32_t max_arity = 1;
};

/// What the first line of a trace says about its run.
struct Header {
  /// The strategy, as it was written.
  std::string strategy;
  /// The start of the input, for people.
  std::string input = {};
  /// The name of the codec that wrote the nodes; empty if they came from a printer.
  std::string codec = {};
  /// The packs that were loaded.
  std::vector<PackText> packs = {};
  /// Whether events carry times. Without them, the same run gives the same bytes.
  bool timed = false;
  /// Whether the calls that rules make are recorded, which needs version 2.
  bool has_calls = false;
  /// The C++ functions that the traced program gave to its packs.
  std::vector<HostFunction> functions = {};
};

/// How a traced run ended.
enum class RunOutcome : std::uint8_t {
  success,    ///< the strategy gave a program
  failure,    ///< the strategy did not apply
  stopped,    ///< by a limit, a cycle or cancellation
  abandoned,  ///< by an exception
  incomplete  ///< the trace has no end record
};

/// The outcome as one word.
[[nodiscard]] std::string_view to_string(RunOutcome outcome);

/// What one rule has added to an e-graph.
struct RuleGrowth {
  std::uint64_t applications = 0;  ///< the matches that made two classes one
  std::uint64_t nodes = 0;         ///< the e-nodes that it made
};

/// One iteration of a saturation.
struct IterationGrowth {
  std::uint64_t nodes = 0;                       ///< the e-nodes afterwards
  std::uint64_t classes = 0;                     ///< the e-classes afterwards
  std::map<std::string, RuleGrowth> rules = {};  ///< those that added something
};

/// How the e-graph of one saturation grew.
struct SaturationGrowth {
  std::uint64_t number = 0;                      ///< its place among those of the run, from 1
  std::string ending = {};                       ///< why it ended, in one word
  std::uint64_t nodes = 0;                       ///< the e-nodes at the end
  std::uint64_t classes = 0;                     ///< the e-classes at the end
  std::vector<IterationGrowth> iterations = {};  ///< in order
};

/// What the last line of a trace says about its run.
struct Ending {
  /// How the run ended.
  RunOutcome outcome = RunOutcome::incomplete;
  /// Why the run did not succeed.
  std::string message = {};
  /// How often each rule was tried.
  std::map<std::string, std::uint64_t> tried = {};
  /// How often rules called each strategy or function.
  std::map<std::string, std::uint64_t> called = {};
  /// How often each of those gave nothing.
  std::map<std::string, std::uint64_t> failed = {};
  /// The run's largest saturations, in order.
  std::vector<SaturationGrowth> saturations = {};
};

}  // namespace hoist::trace
