#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include <hoist/support/source.hpp>

namespace hoist::support {

/// How serious a diagnostic is.
enum class Severity {
  error,    ///< the input cannot be used, or a check did not hold
  warning,  ///< the input can be used, but is probably wrong
  note,     ///< it only informs
};

/// Another place that bears on a diagnostic.
struct Note {
  /// The other place.
  Place place;
  /// What it has to do with the diagnostic.
  std::string message;
};

/// A message about a place in the user's input.
struct Diagnostic {
  /// How serious it is.
  Severity severity = Severity::error;
  /// What it is about. It may be nowhere.
  Place place;
  /// What is wrong.
  std::string message;
  /// Other places that bear on it.
  std::vector<Note> notes = {};
  /// What to do about it, if that is known.
  std::string fix = {};

  /// `file:line:column: error: message`, the line with a caret, the notes and the fix. Ends in a newline.
  [[nodiscard]] std::string render() const;
};

/// Input that cannot be used, or a file that cannot be read or written. `what()` is the rendered
/// diagnostics, without the last newline.
class InputError : public std::runtime_error {
 public:
  /// An error that has no place.
  explicit InputError(std::string message);
  /// An error at a place, perhaps with what to do about it.
  InputError(Place place, std::string message, std::string fix = {});
  /// An error with one diagnostic.
  explicit InputError(Diagnostic diagnostic);
  /// An error with several diagnostics, such as all those of a file.
  explicit InputError(std::vector<Diagnostic> diagnostics);

  /// The diagnostics, with their places.
  [[nodiscard]] const std::vector<Diagnostic>& diagnostics() const noexcept { return diagnostics_; }

 private:
  std::vector<Diagnostic> diagnostics_;
};

}  // namespace hoist::support
