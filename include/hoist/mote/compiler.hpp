#pragma once

/// \file
/// Compiles a MotePy application to C99 in which all arrays share one static arena.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <hoist/core/failure.hpp>
#include <hoist/core/options.hpp>
#include <hoist/planner/planner.hpp>
#include <hoist/support/diagnostic.hpp>

namespace hoist::mote {

/// Gives a file of the application (`pipeline.py`, `config.json`, `MODULE.py`), or null if there is none.
using Files = std::function<support::SourcePtr(const std::string& name)>;

/// The files of a folder. Throws `InputError` unless it holds a `pipeline.py`.
[[nodiscard]] Files folder(const std::string& path);

/// The options of `compile`.
struct Options {
  /// How often `main` runs the pipeline; by default, for ever.
  std::optional<std::uint64_t> passes = std::nullopt;
  /// Whether the C has a `main`, beside `setup` and `loop`.
  bool with_main = true;
  /// If false, each array has bytes of its own.
  bool share = true;
  /// If false, each array operator stores its result.
  bool fuse = true;
  /// The most bytes that the arena may take: see `Memory::outcome`.
  std::optional<std::int64_t> ram = std::nullopt;
  /// Gives the limits and observers of the rewriting, once the application is known to be well typed.
  /// To trace it, record a `mote::Tree` (`hoist/mote/tree.hpp`).
  std::function<RunOptions()> start_run = nullptr;
};

/// An array in the arena.
struct Array {
  std::string name;  ///< `module.array` or `module.function.array`
  /// Its type, as MotePy writes it.
  std::string type;
  /// Where it was declared.
  support::Place place;
  /// Where it starts in the arena, in bytes.
  std::int64_t offset = 0;
  /// Its size.
  std::int64_t bytes = 0;
  /// The times at which it needs its bytes.
  std::vector<loops::planner::Interval> live;
  bool kept = false;  ///< It keeps its contents between passes.
};

/// The setup, or a stage, as a stretch of the time over which lifetimes are given.
struct Phase {
  /// What the report calls it.
  std::string name;
  /// The times that it covers.
  loops::planner::Interval time;
};

/// How the application's arrays are laid out.
struct Memory {
  /// Whether the arena fits in `Options::ram`.
  loops::planner::Outcome outcome = loops::planner::Outcome::fits;
  std::int64_t bytes = 0;  ///< The size of the arena.
  /// The size that the arena would have without sharing.
  std::int64_t unshared_bytes = 0;
  /// No arena can be smaller than this.
  std::int64_t lower_bound = 0;
  std::int64_t constant_bytes = 0;  ///< Constant arrays, which need no RAM.
  /// The arrays in the arena.
  std::vector<Array> arrays;
  /// The setup and the stages, in order of time.
  std::vector<Phase> phases;
  loops::planner::Peak peak;  ///< Its indices are into `arrays`.
  /// The place in the source at which the most bytes are live.
  support::Place peak_place;
};

/// What `compile` gives.
struct Compilation {
  /// The whole C file.
  std::string c_source;
  /// The layout of its arrays.
  Memory memory;
  /// What is doubtful in the application, but no error.
  std::vector<support::Diagnostic> warnings;
};

/// A limit of `Options::start_run` ended the rewriting.
struct Stopped : std::runtime_error {
  /// The error for this stop.
  explicit Stopped(Stop why) : std::runtime_error("the rewriting was stopped"), stop(std::move(why)) {}
  /// The limit that was met, and the rules that were firing.
  Stop stop;
};

/// Compiles an application. Throws `support::InputError`, with the place, at the first error; or `Stopped`.
///
/// \snippet reference/tools.cpp mote
[[nodiscard]] Compilation compile(const Files& files, const Options& options = {});

/// The totals, then a table of the arrays.
[[nodiscard]] std::string report(const Memory& memory);

/// An SVG picture of the arena over time.
[[nodiscard]] std::string draw_map(const Memory& memory);

/// The error for an arena over `ram` bytes, with a note for each array that is live at the peak.
[[nodiscard]] support::Diagnostic explain_overflow(const Memory& memory, std::int64_t ram);

}  // namespace hoist::mote
