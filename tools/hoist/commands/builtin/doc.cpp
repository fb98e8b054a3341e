#include <iostream>

#include <hoist/builtin.hpp>
#include <hoist/lint/document.hpp>

#include "common/command.hpp"

namespace hoist::cli {
namespace {

int print_builtin_reference(const pack::Library& library) {
  std::cout << "# The built-in packs\n\nThis is what `hoist doc` prints, from the comments and tests in "
               "`strategies/`.\n\n";
  for (const pack::Pack* one : library.packs())
    std::cout << "- [" << one->name << "](#" << one->name << ")\n";
  for (const pack::Pack* one : library.packs()) std::cout << '\n' << pack::document(*one, 2);
  return exit_done;
}

int run_doc(const std::vector<std::string>& names) {
  pack::Library library(builtin::registry());
  if (names.empty()) return print_builtin_reference(library);
  std::vector<const pack::Pack*> packs;
  packs.reserve(names.size());
  for (const std::string& name : names) packs.push_back(&library.load(name));
  for (const pack::Pack* one : packs) std::cout << (one == packs.front() ? "" : "\n") << pack::document(*one);
  return exit_done;
}

}  // namespace

void add_builtin_doc(Commands& commands) {
  Command& command = commands.add("doc", "Print a pack's reference in Markdown, from its comments and tests",
                                  "hoist doc fusion");
  auto& names = command.state<std::vector<std::string>>();
  command.positional("PACK", names, "Built-in packs or .hoist files; with none, all the built-in packs");
  command.run([&names] { return run_doc(names); });
}

}  // namespace hoist::cli
