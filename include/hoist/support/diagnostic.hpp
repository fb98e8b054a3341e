#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include <hoist/support/source.hpp>

namespace hoist::support {

enum class Severity { error, warning, note };

/// Another place that bears on a diagnostic.
struct Note {
  Place place;
  std::string message;
};

struct Diagnostic {
  Severity severity = Severity::error;
  Place place;
  std::string message;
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
  explicit InputError(std::string message);
  InputError(Place place, std::string message, std::string fix = {});
  explicit InputError(Diagnostic diagnostic);
  explicit InputError(std::vector<Diagnostic> diagnostics);

  [[nodiscard]] const std::vector<Diagnostic>& diagnostics() const noexcept { return diagnostics_; }

 private:
  std::vector<Diagnostic> diagnostics_;
};

}  // namespace hoist::support
