#include <iostream>

#include <hoist/array/interpreter.hpp>

#include "common/pack_flags.hpp"
#include "common/progress.hpp"

namespace hoist::cli {
namespace {

struct EvalArguments {
  InputFlags input;
  std::uint64_t fuel = array::EvaluateOptions().max_steps;
};

int run_eval(const EvalArguments& arguments) {
  term::SourceMap places;
  const Term program = arguments.input.read(&places);
  try {
    print_result(with_progress("evaluating", [&] {
      return array::evaluate(program, {.places = &places, .max_steps = arguments.fuel});
    }));
  } catch (const array::OutOfSteps&) {
    std::cerr << "error: out of fuel: the program did not end within " << arguments.fuel << " steps\n";
    return exit_limit;
  }
  return exit_done;
}

}  // namespace

void add_array_eval(Commands& commands) {
  Command& command = commands.add("eval", "Interpret a closed array program, and print its value",
                                  "hoist eval -e 'slide(3, 1, pad(1, 1, [1, 2, 3]))'");
  auto& arguments = command.state<EvalArguments>();
  arguments.input.add_to(command);
  command.option("--fuel", arguments.fuel, "Stop after this many steps").value_name("N");
  command.run([&arguments] { return run_eval(arguments); });
}

}  // namespace hoist::cli
