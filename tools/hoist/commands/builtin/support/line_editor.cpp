#include "line_editor.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <clocale>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <iostream>
#include <utility>

namespace hoist::cli {
namespace {

constexpr int history_lines = 1000;

// libedit's callbacks take no argument of ours.
LineEditor* active_editor = nullptr;

std::string history_path() {
  const char* state = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  std::filesystem::path folder;
  if (state != nullptr && *state != '\0') {
    folder = state;
  } else if (home != nullptr && *home != '\0') {
    folder = std::filesystem::path(home) / ".local/state";
  } else {
    return {};
  }
  std::error_code error;
  std::filesystem::create_directories(folder / "hoist", error);
  return error ? std::string() : (folder / "hoist/history").string();
}

}  // namespace

template <class T>
T* LineEditor::symbol(const char* name) const {
  return reinterpret_cast<T*>(dlsym(library_, name));
}

LineEditor::LineEditor(Vocabulary vocabulary)
    : vocabulary_(std::move(vocabulary)),
      interactive_(isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0) {
  if (!interactive_) return;
  for (const char* name : {"libedit.so.2", "libedit.so.0", "libedit.so"}) {
    if (library_ == nullptr) library_ = dlopen(name, RTLD_NOW);
  }
  if (library_ == nullptr) {
    std::cerr << "note: install libedit for line editing, history and completion\n";
    return;
  }
  active_editor = this;
  std::setlocale(LC_CTYPE, "");
  *symbol<const char*>("rl_readline_name") = "hoist";
  *symbol<const char*>("rl_basic_word_break_characters") = " \t(),;<+:=>";
  *symbol<decltype(&complete)>("rl_attempted_completion_function") = complete;
  symbol<void()>("using_history")();
  symbol<void(int)>("stifle_history")(history_lines);
  history_file_ = history_path();
  if (!history_file_.empty()) symbol<int(const char*)>("read_history")(history_file_.c_str());
}

std::optional<std::string> LineEditor::read(const char* prompt) {
  std::cout.flush();
  std::string line;
  if (library_ == nullptr) {
    if (interactive_) std::cout << prompt << std::flush;
    if (!std::getline(std::cin, line)) return std::nullopt;
    return line;
  }
  // Ctrl-C stops a run; at the prompt it must not end the session.
  struct sigaction earlier_action {};
  sigaction(SIGINT, nullptr, &earlier_action);
  std::signal(SIGINT, SIG_IGN);
  char* typed = symbol<char*(const char*)>("readline")(prompt);
  sigaction(SIGINT, &earlier_action, nullptr);
  if (typed == nullptr) return std::nullopt;
  line = typed;
  std::free(typed);
  if (!line.empty()) {
    symbol<int(const char*)>("add_history")(line.c_str());
    if (!history_file_.empty()) symbol<int(const char*)>("write_history")(history_file_.c_str());
  }
  return line;
}

char** LineEditor::complete(const char* word, int start, int /*end*/) {
  LineEditor& editor = *active_editor;
  const std::string line = *editor.symbol<char*>("rl_line_buffer");
  editor.completions_ = editor.vocabulary_(line.substr(0, static_cast<std::size_t>(start)));
  *editor.symbol<int>("rl_attempted_completion_over") = editor.completions_.empty() ? 0 : 1;
  std::erase_if(editor.completions_, [&](const std::string& known) { return !known.starts_with(word); });
  return editor.symbol<char**(const char*, decltype(&next_completion))>("rl_completion_matches")(
      word, next_completion);
}

char* LineEditor::next_completion(const char* /*word*/, int state) {
  const std::vector<std::string>& completions = active_editor->completions_;
  const auto index = static_cast<std::size_t>(state);
  return index < completions.size() ? strdup(completions[index].c_str()) : nullptr;
}

}  // namespace hoist::cli
