#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace hoist::cli {

/// Reads lines from standard input: on a terminal with libedit's editing, history and completion. At most one
/// may live at a time.
class LineEditor {
 public:
  /// The words that may follow `before` on a line. With none, file names are completed.
  using Vocabulary = std::function<std::vector<std::string>(const std::string& before)>;

  explicit LineEditor(Vocabulary vocabulary);

  /// Nothing at the end of the input. The prompt is shown only on a terminal.
  [[nodiscard]] std::optional<std::string> read(const char* prompt);
  /// Whether Ctrl-C ended the last line, which is then empty.
  [[nodiscard]] static bool line_was_cleared();
  [[nodiscard]] bool interactive() const { return interactive_; }

 private:
  static char** complete(const char* word, int start, int end);
  static char* next_completion(const char* word, int state);

  Vocabulary vocabulary_;
  bool interactive_;
  std::string history_file_;
  std::vector<std::string> completions_;
};

}  // namespace hoist::cli
