#include <hoist/onnx/module.hpp>

#include "adapter_command.hpp"

void hoist::cli::add_all_commands(Commands& commands) {
  add_adapter_command(commands, {"onnx", "Applies a strategy to an ONNX model.",
                                 "hoist-onnx -p onnx -s optimiseOnnx in.onnx -o out.onnx", graph::load_onnx});
}
