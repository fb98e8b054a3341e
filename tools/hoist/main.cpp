#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <csignal>
#include <cstdio>
#include <iostream>
#include <new>

#include <hoist/support/diagnostic.hpp>
#include <hoist/support/input_guard.hpp>
#include <hoist/support/nearest_name.hpp>

#include "common/command.hpp"
#include "common/interrupt.hpp"
#include "common/named_files.hpp"

namespace hoist::cli {
namespace {

using support::InputError;

/// CLI11 splits an argument like `[a,b]` at its commas. A zero byte, which no argument can hold, hides the
/// closing bracket from it. The result is in reverse, as CLI11 wants it.
std::vector<std::string> shielded_arguments(int count, char** arguments) {
  std::vector<std::string> words;
  while (--count > 0) {
    std::string& word = words.emplace_back(arguments[count]);
    if (word.ends_with(']')) word += '\0';
  }
  return words;
}

std::string unshielded(const std::string& word) { return word.substr(0, word.find('\0')); }

void store_value(const Parameter& parameter, const std::string& value) {
  const std::vector<std::string>& choices = parameter.choices;
  const bool allowed = choices.empty() || std::find(choices.begin(), choices.end(), value) != choices.end();
  const std::string expected =
      allowed ? parameter.store(value) : "one of " + CLI::detail::join(choices, ", ");
  if (expected.empty()) return;
  const std::string name = parameter.names.substr(parameter.names.rfind(',') + 1);
  throw InputError(name + " takes " + expected + ", not '" + value + "'");
}

void declare(CLI::App& app, const Parameter& parameter, NamedFiles& files) {
  if (parameter.is_flag) {
    app.add_flag_callback(
        parameter.names, [&parameter] { parameter.store({}); }, parameter.help);
    return;
  }
  const CLI::callback_t store_all = [&parameter, &files](const CLI::results_t& values) {
    for (const std::string& value : values) {
      store_value(parameter, unshielded(value));
      files.add(parameter, unshielded(value));
    }
    return true;
  };
  CLI::Option* option = app.add_option(parameter.names, store_all, parameter.help);
  option->required(parameter.is_required);
  if (!parameter.choices.empty()) {
    option->type_name(CLI::detail::join(parameter.choices, "|"));
  } else if (option->nonpositional()) {
    option->type_name(parameter.placeholder.empty() ? "VALUE" : parameter.placeholder);
  }
  if (!parameter.is_repeated) return;
  option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  if (!option->nonpositional()) option->expected(1, -1)->allow_extra_args();
}

std::vector<std::string> subcommand_names(const CLI::App& app) {
  std::vector<std::string> names;
  for (const CLI::App* child : app.get_subcommands({})) names.push_back(child->get_name());
  return names;
}

void declare(CLI::App& root, const Command& command, const Command*& chosen, NamedFiles& files) {
  CLI::App* app = &root;
  for (const std::string& word : CLI::detail::split(command.name, ' ')) {
    if (word == root.get_name()) continue;
    const std::vector<std::string> known = subcommand_names(*app);
    const bool exists = std::find(known.begin(), known.end(), word) != known.end();
    app = exists ? app->get_subcommand(word) : app->add_subcommand(word)->footer("");
  }
  app->description(command.summary);
  if (!command.example.empty()) app->footer("Example:\n  " + command.example);
  for (const Parameter& parameter : command.parameters) declare(*app, parameter, files);
  if (!command.action) return;
  app->callback([&chosen, &command] {
    if (chosen == nullptr) chosen = &command;
  });
}

/// Explains a command line that names no command, or that does not fit the one it names.
int report_usage(const CLI::App& root, const std::string& problem) {
  const CLI::App* app = &root;
  std::string path = root.get_name();
  while (!app->get_subcommands().empty()) {
    app = app->get_subcommands().front();
    path += ' ' + app->get_name();
  }
  const std::string see_help = "see '" + path + " --help'";
  const std::vector<std::string> extras = app->remaining();
  if (extras.empty() && problem.empty()) {
    std::cerr << root.help();
    return exit_bad_input;
  }
  if (extras.empty()) throw InputError({}, problem, see_help);

  const std::string word = unshielded(extras.front());
  std::vector<std::string> known = subcommand_names(*app);
  const char* kind = word.size() > 1 && word[0] == '-' ? "unknown option '"
                     : known.empty()                   ? "unexpected argument '"
                                                       : "unknown command '";
  for (const CLI::Option* option : app->get_options()) {
    for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
  }
  const std::string suggestion = support::did_you_mean(word, known);
  throw InputError({}, kind + word + "'", suggestion.empty() ? see_help : suggestion);
}

int dispatch(int count, char** arguments) {
  Commands commands;
  add_all_commands(commands);
  // An adapter's program, such as hoist-llvm, is one command under its own name.
  const bool is_adapter = commands.all.size() == 1 && commands.all.front().name.starts_with("hoist-");
  const std::string name = is_adapter ? commands.all.front().name : "hoist";

  CLI::App app("Rewrites programs with rules and strategies, and traces every step.", name);
  app.set_version_flag("--version", "hoist " HOIST_VERSION);
  app.require_subcommand(0, 1);
  app.footer(
      "Example:\n  hoist rewrite -s 'topdown(mapFusion)' -e 'map(g, map(f, xs))' --trace t.jsonl\n\n"
      "Exit status: 0 done, 1 the strategy or a check failed, 2 bad input, 3 a limit or a cycle.");
  const Command* chosen = nullptr;
  NamedFiles files;
  for (const Command& command : commands.all) declare(app, command, chosen, files);
  try {
    app.parse(shielded_arguments(count, arguments));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    return report_usage(app, error.what());
  }
  files.check();
  return chosen != nullptr ? chosen->action() : report_usage(app, "");
}

int dispatch_and_report(int count, char** arguments) {
  try {
    return dispatch(count, arguments);
  } catch (const InputError& error) {
    std::cerr << error.what() << '\n';
    return exit_bad_input;
  } catch (const std::bad_alloc&) {
    std::cerr << "error: out of memory\n";
    return exit_limit;
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return exit_bad_input;
  }
}

}  // namespace
}  // namespace hoist::cli

int main(int count, char** arguments) {
  // End quietly on a closed pipe even if our parent ignores the signal; report a file size limit as an error.
  std::signal(SIGPIPE, SIG_DFL);
  std::signal(SIGXFSZ, SIG_IGN);
  hoist::support::protect_inputs();
  hoist::cli::exit_on_interrupt();
  const int status = hoist::cli::dispatch_and_report(count, arguments);
  if (!std::cout.flush() || std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    std::cerr << "error: cannot write to standard output\n";
    return hoist::cli::exit_bad_input;
  }
  return status;
}
