#include <algorithm>
#include <cctype>
#include <filesystem>

#include "common/command.hpp"
#include "common/interrupt.hpp"
#include "hoist/builtin.hpp"
#include "hoist/pack/library.hpp"
#include "hoist/pack/native.hpp"
#include "hoist/support/files.hpp"

namespace hoist::cli {
namespace {

struct GenerateOptions {
  std::string pack;
  std::string output = "-";
  std::string header;
  std::string depfile;
  std::string name;
  std::vector<std::string> strategies;
};

/// All that a user of the pack can run without giving arguments.
std::vector<std::string> plain_strategies(const pack::Pack& pack) {
  std::vector<std::string> names;
  bool has_rules = false;
  for (const pack::Definition& definition : pack.definitions) {
    if (!definition.parameters.empty() || definition.native) continue;
    if (definition.is_rule()) {
      has_rules = true;
    } else {
      names.push_back(definition.name);
    }
  }
  if (has_rules) names.emplace_back("rules");
  return names;
}

std::string function_name_for(const pack::Pack& pack) {
  std::string name = "load_" + pack.name;
  for (char& letter : name) letter = std::isalnum(static_cast<unsigned char>(letter)) != 0 ? letter : '_';
  return name;
}

std::string path_for_make(const std::string& path) {
  std::string escaped;
  for (const char letter : std::filesystem::absolute(path).string()) {
    if (letter == ' ' || letter == '#') escaped += '\\';
    escaped.append(letter == '$' ? 2 : 1, letter);
  }
  return escaped;
}

std::string dependencies_of(const pack::Pack& root, const std::string& output) {
  std::string text = path_for_make(output) + ':';
  std::vector<const pack::Pack*> packs{&root};
  for (std::size_t i = 0; i < packs.size(); ++i) {
    if (!packs[i]->builtin) text += ' ' + path_for_make(packs[i]->source->name);
    for (const pack::Import& import : packs[i]->imports) {
      if (std::ranges::find(packs, import.pack) == packs.end()) packs.push_back(import.pack);
    }
  }
  return text + '\n';
}

int run_generate(const GenerateOptions& options) {
  pack::Library library(builtin::registry());
  const pack::Pack& pack = library.load(options.pack);
  const std::string name = options.name.empty() ? function_name_for(pack) : options.name;
  std::vector<std::string> strategies = plain_strategies(pack);
  strategies.insert(strategies.end(), options.strategies.begin(), options.strategies.end());
  write_output(options.output, pack::generate_source(library, strategies, name));
  if (!options.header.empty()) write_output(options.header, pack::generate_header(name));
  if (!options.depfile.empty()) write_output(options.depfile, dependencies_of(pack, options.output));
  return exit_done;
}

}  // namespace

void add_builtin_generate(Commands& commands) {
  Command& command =
      commands.add("generate", "Write a pack as C++, so that a program ships its rules compiled",
                   "hoist generate simplify.hoist -o simplify.cpp --header simplify.hpp");
  auto& options = command.state<GenerateOptions>();
  command.positional("PACK", options.pack, "A built-in pack's name, or a path").required();
  command.option("-o,--output", options.output, "The C++ file (default: standard output)").value_name("F");
  command.option("--header", options.header, "Also write a header that declares the function")
      .value_name("F")
      .output_file();
  command.option("--depfile", options.depfile, "Also write the files that were read, for Make or Ninja")
      .value_name("F")
      .output_file();
  command.option("--name", options.name, "The function that loads the pack (default: load_PACK)")
      .value_name("NAME");
  command
      .option("-s,--strategy", options.strategies,
              "Compile this expression too, beside the pack's own strategies")
      .value_name("STRATEGY");
  command.run([&options] { return run_generate(options); });
}

}  // namespace hoist::cli
