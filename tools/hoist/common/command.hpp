// Describes subcommands without CLI11, whose header is slow to compile and which only main.cpp includes.
#pragma once

#include <atomic>
#include <charconv>
#include <concepts>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <hoist/support/numbers.hpp>

namespace hoist::cli {

inline constexpr int exit_done = 0;
/// The strategy failed, or a check did not hold.
inline constexpr int exit_failed = 1;
inline constexpr int exit_bad_input = 2;
/// A limit or a cycle.
inline constexpr int exit_limit = 3;

inline constexpr const char* more_fuel_advice = "if the run should be this long, give it more with --fuel";

/// From this call until `exit_on_interrupt()`, Ctrl-C only sets this flag, and a second one kills.
std::atomic<bool>& cancel_flag();

/// A positional argument, an option or a flag.
struct Parameter {
  Parameter& required() {
    is_required = true;
    return *this;
  }
  /// The word that stands for its value in `--help`.
  Parameter& value_name(std::string name) {
    placeholder = std::move(name);
    return *this;
  }
  /// Marks a file that the command writes. `--output` and the options that start with `--trace` need no mark.
  Parameter& output_file() {
    is_output = true;
    return *this;
  }
  Parameter& one_of(std::vector<std::string> values) {
    choices = std::move(values);
    return *this;
  }

  std::string names;
  std::string help;
  /// Stores one value. Returns what was expected instead, or nothing if the value is good.
  std::function<std::string(const std::string&)> store;
  std::string placeholder;
  std::vector<std::string> choices;
  bool is_flag = false;
  bool is_repeated = false;
  bool is_required = false;
  bool is_output = false;
};

namespace detail {

inline std::string store(const std::string& text, std::string& variable) {
  variable = text;
  return {};
}

template <class Number>
requires std::is_arithmetic_v<Number> std::string store(const std::string& text, Number& variable) {
  std::errc error{};
  if constexpr (std::floating_point<Number>) {
    if (text.find_first_of("nN") != std::string::npos) return "a finite number";
    double value = 0;
    error = support::parse_real(text, value);
    variable = static_cast<Number>(value);
  } else {
    const char* end = text.data() + text.size();
    const std::from_chars_result read = std::from_chars(text.data(), end, variable);
    error = read.ptr == end ? read.ec : std::errc::invalid_argument;
  }
  if (error == std::errc()) return {};
  if (error == std::errc::result_out_of_range) return "a number of smaller magnitude";
  if (std::floating_point<Number>) return "a number";
  return std::is_signed_v<Number> ? "a whole number" : "a whole number, 0 or more";
}

template <class Value>
std::string store(const std::string& text, std::optional<Value>& variable) {
  return store(text, variable.emplace());
}

template <class Value>
std::string store(const std::string& text, std::vector<Value>& variable) {
  return store(text, variable.emplace_back());
}

template <class Variable>
inline constexpr bool is_list = false;
template <class Value>
inline constexpr bool is_list<std::vector<Value>> = true;

}  // namespace detail

/// One subcommand. A variable is a string or a number, or an `optional` or a `vector` of either; it keeps
/// its value if the parameter is not given.
struct Command {
  /// Makes a `State` that lives as long as the command, to hold its variables.
  template <class State>
  State& state() {
    auto made = std::make_shared<State>();
    states.push_back(made);
    return *made;
  }

  /// `names` is like `-s,--strategy`. With a `vector`, the option may be repeated, with one value each time.
  template <class Variable>
  Parameter& option(std::string names, Variable& variable, std::string help) {
    Parameter& parameter = parameters.emplace_back();
    parameter.names = std::move(names);
    parameter.help = std::move(help);
    parameter.store = [&variable](const std::string& text) { return detail::store(text, variable); };
    parameter.is_repeated = detail::is_list<Variable>;
    return parameter;
  }

  /// `name` is like `FILE`. A `vector` takes all the remaining arguments.
  template <class Variable>
  Parameter& positional(std::string name, Variable& variable, std::string help) {
    return option(std::move(name), variable, std::move(help));
  }

  Parameter& flag(std::string names, bool& variable, std::string help);

  /// `function` returns the exit status, or throws `support::InputError`.
  void run(std::function<int()> function) { action = std::move(function); }

  std::string name;
  std::string summary;
  std::string example;
  std::list<Parameter> parameters;
  std::function<int()> action;
  std::vector<std::shared_ptr<void>> states;
};

struct Commands {
  /// `name` may be nested, as in `trace stats`. To describe the group, add `trace` too, with no `run`.
  Command& add(std::string name, std::string summary, std::string example);

  std::list<Command> all;
};

/// Generated by the build.
void add_all_commands(Commands& commands);

}  // namespace hoist::cli
