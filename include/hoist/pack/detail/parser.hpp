#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "hoist/pack/syntax.hpp"
#include "hoist/support/diagnostic.hpp"
#include "hoist/term/parser.hpp"

namespace hoist::pack::detail {

inline constexpr std::size_t max_expression_depth = 200;

/// What is wrong with a file so far.
struct Errors {
  std::vector<support::Diagnostic> diagnostics;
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

/// These stop at the first token that cannot go on, and throw `InputError`. `into` keeps what was read.
[[nodiscard]] Term parse_term(term::Tokens& tokens, const term::ParseOptions& options);
void parse_expression(term::Tokens& tokens, const term::ParseOptions& options, Expression& into);
/// A text that is exactly one expression.
[[nodiscard]] Expression parse_expression(const support::SourcePtr& source);

}  // namespace hoist::pack::detail
