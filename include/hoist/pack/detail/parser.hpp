#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "hoist/pack/syntax.hpp"
#include "hoist/support/diagnostic.hpp"
#include "hoist/term/tokens.hpp"

namespace hoist::pack::detail {

inline constexpr std::size_t max_expression_depth = 200;

/// What is wrong with a file so far.
struct Errors {
  std::vector<support::Diagnostic> diagnostics;
  /// Definitions that did not parse. A use of one is not another error.
  std::unordered_set<std::string> broken_names;
  /// An unknown name may belong to a pack that did not load.
  bool import_failed = false;

  void add(const support::InputError& error) {
    diagnostics.insert(diagnostics.end(), error.diagnostics().begin(), error.diagnostics().end());
  }
  void add(support::Place place, std::string message, std::string fix = {},
           std::vector<support::Note> notes = {}) {
    diagnostics.push_back(
        {support::Severity::error, std::move(place), std::move(message), std::move(notes), std::move(fix)});
  }
};

/// Fills `pack` from its source. After an error it goes on with the next declaration.
void parse_pack(Pack& pack, Errors& errors);

/// Stops at the first token that cannot go on with the expression. Throws `InputError`.
[[nodiscard]] Expression parse_expression(term::Tokens& tokens, std::span<const std::string> parameters);
/// A text that is exactly one expression.
[[nodiscard]] Expression parse_expression(const support::SourcePtr& source);

}  // namespace hoist::pack::detail
