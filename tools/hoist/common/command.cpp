#include "common/command.hpp"

namespace hoist::cli {

Parameter& Command::flag(std::string names, bool& variable, std::string help) {
  Parameter& parameter = parameters.emplace_back();
  parameter.names = std::move(names);
  parameter.help = std::move(help);
  parameter.store = [&variable](const std::string&) {
    variable = true;
    return std::string();
  };
  parameter.is_flag = true;
  return parameter;
}

Command& Commands::add(std::string name, std::string summary, std::string example) {
  return all.emplace_back(Command{std::move(name), std::move(summary), std::move(example)});
}

}  // namespace hoist::cli
