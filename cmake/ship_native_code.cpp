// ship_native_code OUTPUT PACK STRATEGY...
//
// Writes the C++ for some strategies of a built-in pack, while hoist is being built. `hoist generate` cannot,
// since the command is made of the built-in packs.

#include <cstdio>
#include <exception>
#include <string>
#include <vector>

#include "hoist/pack/library.hpp"
#include "hoist/pack/native.hpp"
#include "hoist/support/files.hpp"

int main(int argc, char** argv) try {
  if (argc < 4) {
    std::fputs("usage: ship_native_code OUTPUT PACK STRATEGY...\n", stderr);
    return 2;
  }
  hoist::pack::Library library;
  library.load(argv[2]);
  const std::vector<std::string> strategies(argv + 3, argv + argc);
  hoist::support::write_file_whole(
      argv[1], hoist::pack::detail::generate_native_code(library, strategies, "hoist_shipped_native_code"));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
