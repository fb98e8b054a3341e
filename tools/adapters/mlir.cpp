#include <hoist/mlir/module.hpp>

#include "adapter_command.hpp"

void hoist::cli::add_all_commands(Commands& commands) {
  add_adapter_command(commands,
                      {"mlir", "Applies a strategy to an MLIR module, as text or as bytecode.",
                       "hoist-mlir -p arith.hoist -s 'greedy(rules)' in.mlir -o out.mlir", graph::load_mlir});
}
