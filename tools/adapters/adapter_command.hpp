#pragma once

#include <memory>
#include <string>

#include <hoist/graph/module.hpp>

#include "common/command.hpp"

namespace hoist::cli {

struct Adapter {
  /// The command is `hoist-NAME`.
  std::string name;
  std::string summary;
  std::string example;
  std::unique_ptr<graph::Module> (*load)(const std::string& file_name, std::string bytes);
};

void add_adapter_command(Commands& commands, Adapter adapter);

}  // namespace hoist::cli
