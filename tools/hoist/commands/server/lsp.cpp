#include <iostream>

#include <hoist/server/serve.hpp>

#ifdef HOIST_HAS_BUILTIN
#include <hoist/builtin.hpp>
#endif

#include "common/command.hpp"

namespace hoist::cli {

void add_server_lsp(Commands& commands) {
  Command& command =
      commands.add("lsp", "Serve an editor of packs, on standard input and output", "hoist lsp");
  command.flag("--stdio", command.state<bool>(), "Changes nothing; some editors pass it");
  command.run([] {
#ifdef HOIST_HAS_BUILTIN
    const pack::Registry registry = builtin::registry();
#else
    const pack::Registry registry;
#endif
    // With a buffer of its own, the stream can tell whether more edits are waiting.
    std::ios::sync_with_stdio(false);
    return server::serve(std::cin, std::cout, registry) ? exit_done : exit_failed;
  });
}

}  // namespace hoist::cli
