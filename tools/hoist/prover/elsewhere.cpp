#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "prover.hpp"

namespace hoist::cli {

Prover prover() {
  std::vector<std::string> words;
  std::ifstream command_line("/proc/self/cmdline");
  for (std::string word; std::getline(command_line, word, '\0');) words.push_back(word);
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  std::error_code error;
  const auto program = std::filesystem::read_symlink("/proc/self/exe", error).replace_filename("hoist-prove");
  if (!error) execv(program.c_str(), arguments.data());
  throw support::InputError(
      {}, "--prove and --terminates need the program " + program.string() + ", which is built with Z3",
      "install Z3 (on Debian, libz3-dev), and build hoist again with its component `prove`");
}

}  // namespace hoist::cli
