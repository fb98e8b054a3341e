#include "line_editor.hpp"

#include <editline/readline.h>
#include <unistd.h>

#include <clocale>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <iostream>
#include <utility>

#include <hoist/support/system.hpp>

namespace hoist::cli {
namespace {

constexpr int history_lines = 1000;

// libedit's callbacks take no argument of ours.
LineEditor* active_editor = nullptr;
volatile std::sig_atomic_t prompt_interrupted = 0;

std::string history_path() {
  const std::string folder = support::user_folder("XDG_STATE_HOME", ".local/state");
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  return error ? std::string() : folder + "/history";
}

}  // namespace

LineEditor::LineEditor(Vocabulary vocabulary)
    : vocabulary_(std::move(vocabulary)),
      interactive_(isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0) {
  if (!interactive_) return;
  active_editor = this;
  std::setlocale(LC_CTYPE, "");
  rl_readline_name = "hoist";
  rl_basic_word_break_characters = " \t(),;<+:=>";
  rl_attempted_completion_function = complete;
  using_history();
  stifle_history(history_lines);
  history_file_ = history_path();
  if (!history_file_.empty()) read_history(history_file_.c_str());
}

std::optional<std::string> LineEditor::read(const char* prompt) {
  std::cout.flush();
  std::string line;
  if (!interactive_) {
    if (!std::getline(std::cin, line)) return std::nullopt;
    return line;
  }
  // Without SA_RESTART, Ctrl-C ends libedit's wait for a key.
  struct sigaction clear_line {};
  clear_line.sa_handler = [](int) { prompt_interrupted = 1; };
  struct sigaction earlier_action {};
  prompt_interrupted = 0;
  sigaction(SIGINT, &clear_line, &earlier_action);
  char* typed = readline(prompt);
  sigaction(SIGINT, &earlier_action, nullptr);
  if (typed == nullptr) {
    if (!line_was_cleared()) return std::nullopt;
    std::cout << '\n';
    return line;
  }
  prompt_interrupted = 0;
  line = typed;
  std::free(typed);
  if (!line.empty()) {
    add_history(line.c_str());
    if (!history_file_.empty()) write_history(history_file_.c_str());
  }
  return line;
}

bool LineEditor::line_was_cleared() { return prompt_interrupted != 0; }

char** LineEditor::complete(const char* word, int start, int /*end*/) {
  LineEditor& editor = *active_editor;
  const std::string line = rl_line_buffer;
  editor.completions_ = editor.vocabulary_(line.substr(0, static_cast<std::size_t>(start)));
  rl_attempted_completion_over = editor.completions_.empty() ? 0 : 1;
  std::erase_if(editor.completions_, [&](const std::string& known) { return !known.starts_with(word); });
  return rl_completion_matches(word, next_completion);
}

char* LineEditor::next_completion(const char* /*word*/, int state) {
  const std::vector<std::string>& completions = active_editor->completions_;
  const auto index = static_cast<std::size_t>(state);
  return index < completions.size() ? strdup(completions[index].c_str()) : nullptr;
}

}  // namespace hoist::cli
