#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "hoist/mote/compiler.hpp"
#include "parser.hpp"

namespace hoist::mote::detail {

/// One place in the pipeline. A function may have several.
struct StageSyntax {
  std::string module;
  const FunctionSyntax* function;
  Place place;
  /// The later stages that `next` may select, in the order written.
  std::vector<std::size_t> successors = {};
};

/// The parsed files of an application.
struct Application {
  std::map<std::string, ModuleSyntax> modules;
  /// In the order of the pipeline, each after those that it imports.
  std::vector<std::string> module_order;
  std::vector<StageSyntax> stages;
  /// As they follow `#include`.
  std::vector<std::string> headers;
};

[[nodiscard]] Application load_application(const Files& files);

/// The headers that `config.json` names.
[[nodiscard]] std::vector<std::string> read_config(const support::SourcePtr& source);

}  // namespace hoist::mote::detail
