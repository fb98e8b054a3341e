#include "hoist/lower/executable.hpp"

#include <algorithm>
#include <cstring>
#include <random>
#include <stdexcept>
#include <utility>

#include "hoist/support/diagnostic.hpp"
#include "hoist/support/numbers.hpp"
#include "hoist/support/process.hpp"
#include "hoist/support/system.hpp"

namespace hoist::lower {
namespace {

using array::Size;
using support::InputError;

constexpr std::int64_t max_result_elements = std::int64_t{1} << 28;

// Its arguments are the bytes of the result, the sizes, the bytes of each input, and for how many seconds to
// repeat the call. The data comes and goes through the standard streams, and the best time follows the
// result.
constexpr std::string_view driver_start = R"(#include <stdio.h>
#include <stdlib.h>
#include <time.h>
static double hoist_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
static void* hoist_buffer(const char* size, FILE* from) {
  const size_t bytes = (size_t)atol(size);
  void* memory = malloc(bytes + !bytes);
  if (!memory || (from && fread(memory, 1, bytes, from) != bytes)) {
    fputs("out of memory\n", stderr);
    exit(1);
  }
  return memory;
}
)";

std::string driver_source(const array::Signature& signature) {
  std::string arguments = "hoist_data[0]";
  std::string body;
  std::size_t position = 2;
  for (std::size_t index = 0; index < signature.sizes.size(); ++index) {
    arguments += ", atol(hoist_argv[" + std::to_string(position++) + "])";
  }
  for (std::size_t index = 1; index <= signature.parameters.size(); ++index) {
    const std::string data = "hoist_data[" + std::to_string(index) + "]";
    body += "  " + data + " = hoist_buffer(hoist_argv[" + std::to_string(position++) + "], stdin);\n";
    arguments += ", " + data;
  }
  return std::string(driver_start) + "void* hoist_data[" + std::to_string(signature.parameters.size() + 1) +
         "];\nint main(int hoist_argc, char** hoist_argv) {\n  hoist_data[0] = hoist_buffer(hoist_argv[1], "
         "NULL);\n" +
         body + R"(  const double hoist_end = hoist_now() + atof(hoist_argv[hoist_argc - 1]);
  double hoist_best = 1e9;
  do {
    const double hoist_start = hoist_now();
    hoist_function()" +
         arguments + R"();
    const double hoist_took = hoist_now() - hoist_start;
    if (hoist_took < hoist_best) hoist_best = hoist_took;
  } while (hoist_now() < hoist_end);
  fwrite(hoist_data[0], 1, (size_t)atol(hoist_argv[1]), stdout);
  fwrite(&hoist_best, sizeof hoist_best, 1, stdout);
  return 0;
}
)";
}

std::vector<Size> tensor_shape(const array::Type& type) {
  std::vector<Size> shape = type.shape();
  if (type.innermost().is_pair()) shape.push_back(type.innermost().count());
  return shape;
}

array::Scalar first_scalar(const array::Type& type) {
  return type.is_scalar() ? type.scalar() : first_scalar(type.first());
}

/// The elements of a parameter's C array. A `real` is a double where another parameter holds doubles.
array::Scalar element_scalar(const array::Signature& signature, std::size_t position) {
  const array::Scalar scalar = first_scalar(signature.parameters[position].type);
  const auto has_doubles = [](const array::Parameter& one) {
    return first_scalar(one.type) == array::Scalar::f64;
  };
  const bool is_widened =
      scalar == array::Scalar::real && std::ranges::any_of(signature.parameters, has_doubles);
  return is_widened ? array::Scalar::f64 : scalar;
}

/// Drops dimensions of one element, from a shape that has more than `rank`, if that is below 2.
std::vector<std::int64_t> squeezed(std::vector<std::int64_t> shape, std::size_t rank) {
  while (rank < 2 && shape.size() > rank && std::ranges::count(shape, 1) != 0)
    shape.erase(std::ranges::find(shape, 1));
  return shape;
}

/// Gives a value to the one variable of `size` that has none, if some value makes it `length`. Sizes grow
/// with their variables, as a rule; where one does not, the check that follows refuses the input.
void solve(const Size& size, std::int64_t length, const std::vector<std::string>& variables,
           Size::Values& values) {
  if (size.evaluate(values)) return;
  for (const std::string& variable : variables) {
    if (!values.emplace(variable, 0).second) continue;
    const auto excess = [&](std::int64_t value) {
      values[variable] = value;
      return (size - length).numerator().evaluate(values);
    };
    if (!excess(1)) {
      values.erase(variable);
      continue;
    }
    std::int64_t low = 0;
    std::int64_t high = 1;
    while (high < INT32_MAX && excess(high) < 0) high *= 2;
    while (low < high) {
      const std::int64_t middle = (low + high) / 2;
      excess(middle) < 0 ? low = middle + 1 : high = middle;
    }
    values[variable] = low;
    return;
  }
}

std::string values_text(const Size::Values& values) {
  std::string text;
  for (const auto& [name, value] : values)
    text += (text.empty() ? "" : ", ") + name + " = " + std::to_string(value);
  return text;
}

void check_shape(const array::Parameter& parameter, const Input& input, const Size::Values& values) {
  const std::vector<Size> wanted = tensor_shape(parameter.type);
  const std::vector<std::int64_t> given = squeezed(input.tensor.shape, wanted.size());
  const auto fits = [&](const Size& size, std::int64_t length) { return size.evaluate(values) == length; };
  if (std::ranges::equal(wanted, given, fits)) return;
  std::string known;
  for (const Size& size : wanted) {
    const std::optional<std::int64_t> length = size.evaluate(values);
    known += "[" + (length ? std::to_string(*length) : size.to_string()) + "]";
  }
  const std::string type = parameter.type.to_string();
  throw InputError(input.name + " has the shape " + input.tensor.shape_text() + ", but the parameter '" +
                   parameter.name + "' has type " + type +
                   (type.starts_with(known) ? "" : ", which here is " + known));
}

void check_values(const array::Parameter& parameter, const Input& input) {
  const std::optional<std::size_t> misfit = first_misfit(input.tensor, first_scalar(parameter.type));
  if (!misfit) return;
  throw InputError(input.name + " holds " + support::shortest_text(input.tensor.values[*misfit]) +
                   ", but the parameter '" + parameter.name + "' has type " + parameter.type.to_string());
}

Size::Values solve_sizes(const array::Signature& signature, std::span<const Input> inputs) {
  Size::Values values;
  for (int round = 0; round < 2; ++round) {  // `[N * M]` may come before `[N]`
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      const std::vector<Size> wanted = tensor_shape(signature.parameters[index].type);
      const std::vector<std::int64_t> given = squeezed(inputs[index].tensor.shape, wanted.size());
      for (std::size_t axis = 0; wanted.size() == given.size() && axis < given.size(); ++axis) {
        solve(wanted[axis], given[axis], signature.sizes, values);
      }
    }
  }
  return values;
}

}  // namespace

Size::Values match_inputs(const array::Signature& signature, std::span<const Input> inputs) {
  if (inputs.size() != signature.parameters.size()) {
    std::string parameters;
    for (const array::Parameter& one : signature.parameters)
      parameters += " (" + one.name + " : " + one.type.to_string() + ")";
    throw InputError("the program needs " + std::to_string(signature.parameters.size()) + " inputs" +
                     parameters + ", but is given " + std::to_string(inputs.size()));
  }
  try {
    Size::Values values = solve_sizes(signature, inputs);
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      check_shape(signature.parameters[index], inputs[index], values);
      check_values(signature.parameters[index], inputs[index]);
    }
    for (const array::Requirement& requirement : signature.requirements) {
      if (!requirement.holds(values)) throw InputError(requirement.message + ", but " + values_text(values));
    }
    if (signature.result.count().evaluate(values).value_or(INT64_MAX) > max_result_elements) {
      throw InputError("the result, of type " + signature.result.to_string() + ", would have more than " +
                       std::to_string(max_result_elements) + " elements");
    }
    return values;
  } catch (const std::overflow_error& error) {
    throw InputError(error.what());
  }
}

std::vector<Input> sample_inputs(const array::Signature& signature, const Size::Values& sizes) {
  for (const auto& entry : sizes) {
    if (std::ranges::count(signature.sizes, entry.first) == 0)
      throw InputError("the program has no size '" + entry.first + "'");
  }
  for (const std::string& name : signature.sizes) {
    if (!sizes.contains(name)) throw InputError("the size '" + name + "' has no value");
  }
  std::mt19937 generator(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same data in every call
  std::vector<Input> inputs;
  for (const array::Parameter& parameter : signature.parameters) {
    Input& input = inputs.emplace_back(Input{parameter.name, {}});
    std::int64_t count = -1;
    try {
      for (const Size& length : tensor_shape(parameter.type))
        input.tensor.shape.push_back(length.evaluate(sizes).value_or(-1));
      count = parameter.type.count().evaluate(sizes).value_or(-1);
    } catch (const std::overflow_error& error) {
      throw InputError(error.what());
    }
    if (count < 0 || count > max_result_elements) {
      throw InputError("the parameter '" + parameter.name + "' of type " + parameter.type.to_string() +
                       " must have from 0 to " + std::to_string(max_result_elements) + " elements, but " +
                       values_text(sizes));
    }
    const bool is_real = is_floating(first_scalar(parameter.type));
    input.tensor.values.resize(static_cast<std::size_t>(count));
    for (double& value : input.tensor.values)
      value = is_real ? 0.25 + static_cast<double>(generator() % 1024) / 1024
                      : static_cast<double>(generator() % 2);
  }
  return inputs;
}

Executable::Executable(const Function& function, const std::vector<std::string>& flags)
    : Executable(function, flags, {}) {}

Executable::Executable(const Function& function, const std::vector<std::string>& flags,
                       const ProcessLimits& limits)
    : signature_(function.signature), output_(function.output) {
  std::vector<std::string> command = support::command_words(support::environment_value("CC"));
  if (command.empty()) command.emplace_back("cc");
  // The driver's headers may want the function's name. Calls through a volatile pointer cannot be merged.
  Function renamed = function;
  const loops::Node& definition = function.file.children().back();
  loops::Label label = definition.label();
  label.text = "hoist_kernel";
  renamed.file = function.file.with_child(function.file.children().size() - 1,
                                          loops::Node(label, definition.children()));
  const std::string source = generate_c(renamed, {}, warnings_) +
                             "static __typeof__(hoist_kernel)* volatile hoist_function = hoist_kernel;\n" +
                             driver_source(signature_);
  // A sequential program must build where OpenMP's library is not installed.
  const bool needs_openmp =
      source.find("omp parallel") != std::string::npos || source.find("<omp.h>") != std::string::npos;
  for (const std::string& flag : flags)
    command.push_back(flag == "-fopenmp" && !needs_openmp ? "-fopenmp-simd" : flag);
  command.insert(command.end(), {folder_.write("program.c", source), "-o", folder_.file("program"), "-lm"});
  const support::ProcessResult built =
      support::run_process(command, {.timeout_seconds = limits.seconds, .cancel = limits.cancel});
  if (built.stopped) throw InputError("the C compiler was stopped");
  if (!built.succeeded())
    throw InputError("'" + command.front() + "' could not build the generated C:\n" + built.err);
}

Tensor Executable::run(std::span<const Input> inputs) const { return measure(inputs, 0).result; }

Measurement Executable::measure(std::span<const Input> inputs, double seconds,
                                const ProcessLimits& limits) const {
  const Size::Values values = match_inputs(signature_, inputs);
  std::vector<std::int64_t> shape;
  for (const Size& length : tensor_shape(signature_.result))
    shape.push_back(length.evaluate(values).value_or(0));
  const std::int64_t bytes = signature_.result.count().evaluate(values).value_or(0) *
                             static_cast<std::int64_t>(scalar_bytes(output_));

  std::vector<std::string> command{folder_.file("program"), std::to_string(bytes)};
  for (const std::string& size : signature_.sizes)
    command.push_back(std::to_string(values.contains(size) ? values.at(size) : 0));
  support::ProcessOptions options{.timeout_seconds = limits.seconds, .cancel = limits.cancel};
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const std::string data = tensor_bytes(inputs[index].tensor, element_scalar(signature_, index));
    command.push_back(std::to_string(data.size()));
    options.input += data;
  }
  command.push_back(std::to_string(seconds));
  const support::ProcessResult ran = support::run_process(command, options);
  if (ran.stopped) throw InputError("the compiled program was stopped");
  Measurement measurement;
  if (!ran.succeeded() || ran.out.size() != static_cast<std::size_t>(bytes) + sizeof measurement.seconds) {
    throw InputError(
        {},
        "the compiled program ended with status " + std::to_string(ran.status) +
            (ran.err.empty() ? "" : ":\n" + ran.err),
        "an index out of range or an integer divided by zero can do that; 'hoist eval' says where");
  }
  const std::string_view data = std::string_view(ran.out).substr(0, static_cast<std::size_t>(bytes));
  measurement.result = tensor_from_bytes(std::move(shape), data, output_);
  std::memcpy(&measurement.seconds, &ran.out[data.size()], sizeof measurement.seconds);
  return measurement;
}

}  // namespace hoist::lower
