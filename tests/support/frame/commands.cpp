// Subcommands that exercise tools/hoist/main.cpp, in place of the real ones.
#include <csignal>
#include <iostream>
#include <new>

#include <hoist/support/source.hpp>

#include "common/command.hpp"

void hoist::cli::add_all_commands(Commands& commands) {
  struct Options {
    std::vector<std::string> files;
    std::vector<std::string> packs;
    std::string term;
    std::string mode;
    std::optional<unsigned> count;
    bool loud = false;
  };
  Command& echo = commands.add("group echo", "Prints its arguments", "hoist group echo a");
  auto& options = echo.state<Options>();
  echo.positional("FILE", options.files, "Files");
  echo.option("-p,--pack", options.packs, "Packs").value_name("PACK");
  echo.option("-e", options.term, "A term");
  echo.option("--mode", options.mode, "A mode").one_of({"fast", "slow"});
  echo.option("-n,--count", options.count, "A count");
  echo.flag("--loud", options.loud, "A flag");
  echo.run([&options] {
    for (const std::string& file : options.files) std::cout << "file=" << file << ' ';
    for (const std::string& pack : options.packs) std::cout << "pack=" << pack << ' ';
    std::cout << options.term << ' ' << options.count.value_or(9) << '\n';
    return options.loud ? exit_failed : exit_done;
  });

  Command& read = commands.add("read", "Prints a file", "hoist read -");
  auto& path = read.state<std::string>();
  read.positional("FILE", path, "A file").required();
  read.run([&path] {
    std::cout << support::read_source(path)->text;
    return exit_done;
  });

  commands.add("exhaust", "Runs out of memory", "").run([]() -> int { throw std::bad_alloc(); });
  commands.add("interrupt", "Gets Ctrl-C twice", "").run([] {
    const std::atomic<bool>& cancelled = cancel_flag();
    std::raise(SIGINT);
    std::cout << cancelled << std::flush;
    std::raise(SIGINT);
    return exit_done;
  });
}
