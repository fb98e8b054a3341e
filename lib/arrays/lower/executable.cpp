#include "hoist/lower/executable.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "hoist/support/diagnostic.hpp"
#include "hoist/support/process.hpp"
#include "hoist/support/system.hpp"

namespace hoist::lower {
namespace {

using array::Size;
using support::InputError;

constexpr std::int64_t max_result_elements = std::int64_t{1} << 28;

// Its arguments are the bytes of the result, the sizes, and the bytes of each input. The data comes and goes
// through the standard streams.
constexpr std::string_view driver_start = R"(#include <stdio.h>
#include <stdlib.h>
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

std::string driver_source(const loops::Node& definition, const array::Signature& signature) {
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
         body + "  " + definition.text() + "(" + arguments +
         ");\n  fwrite(hoist_data[0], 1, (size_t)atol(hoist_argv[1]), stdout);\n  return hoist_argc < "
         "2;\n}\n";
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
  const array::Scalar scalar = first_scalar(parameter.type);
  if (is_floating(scalar)) return;
  const double limit = scalar == array::Scalar::integer ? 0x1p63 : 0x1p31;
  const auto misfit = std::ranges::find_if(input.tensor.values, [&](double value) {
    return value != std::trunc(value) || value < -limit || value >= limit;
  });
  if (misfit == input.tensor.values.end()) return;
  throw InputError(input.name + " holds " + std::to_string(*misfit) + ", but the parameter '" +
                   parameter.name + "' has type " + parameter.type.to_string());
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

Executable::Executable(const Function& function, const std::vector<std::string>& flags)
    : signature_(function.signature), output_(function.output) {
  std::vector<std::string> command = support::command_words(support::environment_value("CC"));
  if (command.empty()) command.emplace_back("cc");
  const std::string source =
      generate_c(function) + driver_source(function.file.children().back(), signature_);
  // A sequential program must build where OpenMP's library is not installed.
  const bool needs_openmp =
      source.find("omp parallel") != std::string::npos || source.find("<omp.h>") != std::string::npos;
  for (const std::string& flag : flags)
    command.push_back(flag == "-fopenmp" && !needs_openmp ? "-fopenmp-simd" : flag);
  command.insert(command.end(), {folder_.write("program.c", source), "-o", folder_.file("program"), "-lm"});
  const support::ProcessResult built = support::run_process(command);
  if (!built.succeeded())
    throw InputError("'" + command.front() + "' could not build the generated C:\n" + built.err);
}

Tensor Executable::run(std::span<const Input> inputs) const {
  const Size::Values values = match_inputs(signature_, inputs);
  Tensor result;
  for (const Size& length : tensor_shape(signature_.result))
    result.shape.push_back(length.evaluate(values).value_or(0));
  const std::int64_t bytes =
      signature_.result.count().evaluate(values).value_or(0) * (output_ == array::Scalar::f64 ? 8 : 4);

  std::vector<std::string> command{folder_.file("program"), std::to_string(bytes)};
  for (const std::string& size : signature_.sizes)
    command.push_back(std::to_string(values.contains(size) ? values.at(size) : 0));
  support::ProcessOptions options;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const std::string data = to_bytes(inputs[index].tensor.values, element_scalar(signature_, index));
    command.push_back(std::to_string(data.size()));
    options.input += data;
  }
  const support::ProcessResult ran = support::run_process(command, options);
  if (!ran.succeeded() || std::ssize(ran.out) != bytes) {
    throw InputError(
        {},
        "the compiled program ended with status " + std::to_string(ran.status) +
            (ran.err.empty() ? "" : ":\n" + ran.err),
        "an index out of range or an integer divided by zero can do that; 'hoist eval' says where");
  }
  result.values = from_bytes(ran.out, output_);
  return result;
}

}  // namespace hoist::lower
