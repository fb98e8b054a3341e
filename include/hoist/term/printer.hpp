#pragma once

#include <cstddef>
#include <iosfwd>
#include <span>
#include <string>

#include "hoist/term/term.hpp"

namespace hoist::term {

/// The options of `print`.
struct PrintOptions {
  /// The names of the binders around the term, outermost first. Other loose variables print as `$0`.
  std::span<const std::string> scope = {};
  /// Break and indent lines that are longer than this; 0 keeps to one line.
  std::size_t width = 0;
  /// Stop, with `...`, after about this many bytes; 0 prints all.
  std::size_t limit = 0;
  /// Name shared subterms with `let` when the unfolded term is far larger than its distinct nodes.
  bool name_shared = true;
};

/// Text that parses back to an equal term (with `let`s added, if shared subterms were named). A bound
/// variable keeps its name unless that would hide a symbol or another variable.
[[nodiscard]] std::string print(const Term& term, const PrintOptions& options = {});

/// A parameter's type as it is written: `[M][K]f32`.
[[nodiscard]] std::string print_type(const Term& type);

}  // namespace hoist::term

namespace hoist {
/// Writes `term::print(term)`.
std::ostream& operator<<(std::ostream& stream, const Term& term);
}  // namespace hoist
