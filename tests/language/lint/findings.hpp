#pragma once

#include <doctest/doctest.h>

#include <string>
#include <string_view>

#include "hoist/lint/check.hpp"
#include "language/pack/helpers.hpp"

namespace hoist::test {

/// The findings of one kind, each with the lines of its notes.
inline std::string findings_of(std::string_view code, const std::string& text) {
  pack::Library library;
  const pack::Pack& loaded = library.load_text("p", text);
  std::string found;
  for (const pack::Finding& finding : pack::check(library, loaded).findings) {
    if (!code.empty() && finding.code != code) continue;
    if (finding.code != "failed-test") CHECK_FALSE(finding.diagnostic.fix.empty());
    support::Diagnostic shown = finding.diagnostic;
    shown.fix.clear();
    found += (found.empty() ? "" : "\n") + summary_of(shown);
    for (const support::Note& note : shown.notes) found += " [" + std::to_string(note.place.line()) + "]";
  }
  return found;
}

inline bool is_shadowed(const std::string& first, const std::string& second, const std::string& laws = "") {
  return !findings_of("shadowed-rule",
                      "rule a: " + first + "\nrule b: " + second + "\nstrategy s = a <+ b\n" + laws)
              .empty();
}

/// What the findings of one kind say to write, one a line.
inline std::string fixes_of(std::string_view code, const std::string& text) {
  pack::Library library;
  std::string fixes;
  for (const pack::Finding& finding : pack::check(library, library.load_text("p", text)).findings) {
    if (finding.code == code) fixes += (fixes.empty() ? "" : "\n") + finding.diagnostic.fix;
  }
  return fixes;
}

}  // namespace hoist::test
