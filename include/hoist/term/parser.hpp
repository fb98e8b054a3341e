#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "hoist/support/source.hpp"
#include "hoist/term/term.hpp"
#include "hoist/term/tokens.hpp"

namespace hoist::term {

/// Where each parsed node was written. The parser shares no nodes, so each has one place.
class SourceMap {
 public:
  /// Notes where a node was written.
  void record(const Term& term, support::Place place);
  /// Where this very node was written, if that was recorded.
  [[nodiscard]] std::optional<support::Place> find(const Term& term) const;

 private:
  // Holding the term keeps its address from being used again.
  std::unordered_map<const void*, std::pair<Term, support::Place>> places_;
};

/// The options of `parse`.
struct ParseOptions {
  /// Accept `?x`, `?xs...`, `?b[x]`, `?` and every `Form`.
  bool patterns = false;
  /// If it is given, it is told where each node was written.
  SourceMap* places = nullptr;
  /// The names of the binders around the text, outermost first.
  std::span<const std::string> scope = {};
  /// Accept `$(e)`, even without `patterns`.
  bool computed = false;
};

/// Reads one term, and stops at the first token that cannot go on with it. Throws `InputError`.
///
/// From tight to loose: a call and attributes, the prefixes `- ! ?m @` (`neg`, `not`), `* / %` (`mul`, `div`,
/// `mod`), `+ -` (`add`, `sub`), `== != < <= > >=` (`eq`, `ne`, `lt`, `le`, `gt`, `ge`), `&&` (`and`), `||`
/// (`or`), `|>`, `|`. A `fun` or `let` reaches as far as it can.
/// A minus directly on a number is part of the literal.
[[nodiscard]] Term parse(Tokens& tokens, const ParseOptions& options = {});

/// Reads a text that is exactly one term.
[[nodiscard]] Term parse(std::shared_ptr<const support::Source> source, const ParseOptions& options = {});
/// The same, for a text that has no name.
[[nodiscard]] Term parse(std::string_view text, const ParseOptions& options = {});

/// `parse`, with pattern variables allowed.
[[nodiscard]] Term parse_pattern(std::string_view text);

}  // namespace hoist::term
