#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "harness/harness.hpp"
#include "hoist/pack.hpp"

namespace hoist::test {

inline pack::Library library_of(std::string text, pack::Registry registry = {}) {
  pack::Library library(std::move(registry));
  library.load_text("p", std::move(text));
  return library;
}

/// The printed result, or "fails", or the message of a stop.
inline std::string rewritten(const pack::Library& library, std::string_view strategy,
                             std::string_view input) {
  const RewriteResult<Term> result = run(library.strategy(strategy), term::parse(input), {.fuel = 100'000});
  return result ? term::print(*result) : result.stopped() ? result.stop().message() : "fails";
}

/// `line:column: message (fix)`.
inline std::string summary_of(const support::Diagnostic& diagnostic) {
  const support::Place& place = diagnostic.place;
  return (place.source ? std::to_string(place.line()) + ":" + std::to_string(place.column()) + ": " : "") +
         diagnostic.message + (diagnostic.fix.empty() ? "" : " (" + diagnostic.fix + ")");
}

/// The errors that `action` throws, one a line.
template <class Action>
std::string errors_from(const Action& action) {
  std::string text;
  try {
    static_cast<void>(action());
  } catch (const support::InputError& error) {
    for (const support::Diagnostic& diagnostic : error.diagnostics()) {
      text += (text.empty() ? "" : "\n") + summary_of(diagnostic);
    }
  }
  return text;
}

inline std::string errors_of(const std::string& text) {
  return errors_from([&] { return library_of(text); });
}

}  // namespace hoist::test
