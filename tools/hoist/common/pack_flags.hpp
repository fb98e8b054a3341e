// What the commands that apply packs to a term share: `-p`, `-s`, INPUT and `-e`, and their reports.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <hoist/pack/library.hpp>
#include <hoist/term/parser.hpp>

#include "common/command.hpp"

namespace hoist::cli {

/// `-p PACK`, any number of times, and `-s STRATEGY`.
class PackFlags {
 public:
  /// Returns `-s`, so that a command may require it.
  Parameter& add_to(Command& command);

  /// The built-in registry, with the packs loaded. Reports the errors of all of them at once.
  [[nodiscard]] pack::Library load(pack::LibraryOptions options = {}) const;

  std::vector<std::string> packs;
  /// What a command sets before parsing is the default.
  std::string strategy;
};

/// INPUT, which is a file or `-`, or else `-e TERM`.
class InputFlags {
 public:
  void add_to(Command& command);

  [[nodiscard]] support::SourcePtr source() const;
  [[nodiscard]] Term read(term::SourceMap* places = nullptr) const;

 private:
  std::optional<std::string> file_;
  std::optional<std::string> text_;
};

/// Prints a term to standard output: on one line, unless that is a terminal.
void print_result(const Term& term);

/// For a result that is no success: prints why, with the nearest miss unless a rule gave a reason, and
/// returns the exit status.
int report_failure(const RewriteResult<Term>& result, const pack::Library& library,
                   const std::string& strategy, const Term& input, const RunOptions& limits);

}  // namespace hoist::cli
