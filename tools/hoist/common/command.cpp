#include "common/command.hpp"

#include <csignal>

namespace hoist::cli {
namespace {

std::atomic<bool> interrupt_seen = false;

void on_interrupt(int number) {
  if (!interrupt_seen.exchange(true)) return;
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

std::atomic<bool>& cancel_flag() {
  std::signal(SIGINT, on_interrupt);
  return interrupt_seen;
}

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
