#include <hoist/llvm/module.hpp>

#include "adapter_command.hpp"

void hoist::cli::add_all_commands(Commands& commands) {
  add_adapter_command(commands,
                      {"llvm", "Applies a strategy to a module of LLVM IR, as text or as bitcode.",
                       "hoist-llvm -p peepholes.hoist -s 'greedy(rules)' in.ll -o out.ll", graph::load_llvm});
}
