#include <algorithm>
#include <iostream>

#include <hoist/support/diagnostic.hpp>

#include "commands/builtin/support/line_editor.hpp"
#include "commands/builtin/support/prompt_session.hpp"
#include "common/command.hpp"
#include "common/interrupt.hpp"

namespace hoist::cli {
namespace {

struct ReplArguments {
  std::vector<std::string> packs;
  std::uint64_t fuel = 10'000'000;
};

/// A line, joined with those that a final backslash draws in. Ctrl-C drops them all.
std::optional<std::string> read_entry(LineEditor& editor) {
  std::string entry;
  while (std::optional<std::string> line = editor.read(entry.empty() ? "hoist> " : "  ...> ")) {
    if (editor.line_was_cleared()) return "";
    if (line->starts_with("\xEF\xBB\xBF")) line->erase(0, 3);
    if (line->ends_with('\r')) line->pop_back();
    entry += *line;
    if (!entry.ends_with('\\')) return entry;
    entry.back() = '\n';
  }
  return entry.empty() ? std::nullopt : std::optional(entry);
}

int run_repl(const ReplArguments& arguments) {
  PromptSession session(arguments.packs, arguments.fuel);
  LineEditor editor([&session](const std::string& before) { return session.vocabulary(before); });
  if (editor.interactive()) std::cout << "Type 'help' for the commands, and Ctrl-D to leave.\n";
  int worst = exit_done;
  while (!session.finished()) {
    std::cout.flush();
    exit_on_interrupt();
    const std::optional<std::string> entry = read_entry(editor);
    if (!entry) break;
    if (editor.interactive()) cancel_flag();  // so that Ctrl-C keeps the session
    try {
      worst = std::max(worst, session.execute(*entry));
    } catch (const support::InputError& error) {
      std::cerr << error.what() << '\n';
      worst = std::max(worst, exit_bad_input);
    }
    if (cancel_flag().exchange(false) && !editor.interactive()) return exit_limit;
  }
  if (!editor.interactive()) return worst;
  if (!session.finished()) std::cout << '\n';
  return exit_done;
}

}  // namespace

void add_builtin_repl(Commands& commands) {
  Command& command = commands.add("repl", "Try rules and strategies at a prompt", "hoist repl -p my.hoist");
  auto& arguments = command.state<ReplArguments>();
  command.option("-p,--pack", arguments.packs, "A pack to load; the built-in ones are always in scope")
      .value_name("PACK");
  command.option("--fuel", arguments.fuel, "The fuel of each run (default 10000000)").value_name("N");
  command.run([&arguments] { return run_repl(arguments); });
}

}  // namespace hoist::cli
