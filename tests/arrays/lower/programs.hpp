// Runs array programs both ways: by the interpreter, and as C under the sanitizers.
#pragma once

#include <doctest/doctest.h>

#include <cmath>
#include <random>
#include <string>
#include <vector>

#include <hoist/array/interpreter.hpp>
#include <hoist/array/target.hpp>
#include <hoist/builtin.hpp>
#include <hoist/lower/executable.hpp>
#include <hoist/pack/library.hpp>

#include "harness/harness.hpp"

namespace programs {

using hoist::Term;
using hoist::lower::Input;
using Shape = std::vector<std::int64_t>;

inline hoist::pack::Library library_for(std::string_view target) {
  hoist::pack::Registry registry = hoist::builtin::registry();
  hoist::array::set_target(registry, hoist::array::Target::parse(target));
  return hoist::pack::Library(registry);
}

/// The same on every machine.
inline const hoist::pack::Library& library() {
  static const hoist::pack::Library packs = library_for("avx512");
  return packs;
}

inline Term example(const std::string& name) {
  return hoist::term::parse(
      hoist::support::read_source(hoist::test::source_path("examples/arrays/" + name + ".term")));
}

inline Term rewritten(const std::string& strategy, const Term& program) {
  const hoist::RewriteResult<Term> result = library().strategy(strategy)(program);
  REQUIRE_MESSAGE(static_cast<bool>(result), (result ? "" : result.failure().message()));
  return *result;
}

inline hoist::lower::Function lowered(const std::string& strategy, const Term& program) {
  return hoist::lower::to_loops(rewritten(strategy + " ; lowerToC", program), "kernel");
}

inline std::string c_text(const std::string& strategy, std::string_view program) {
  return hoist::lower::generate_c(lowered(strategy, hoist::term::parse(program)));
}

/// For the machine's baseline, whose vectors are narrower than those in the code.
inline hoist::lower::Executable checked(const hoist::lower::Function& function) {
  return hoist::lower::Executable(function, {"-fopenmp", "-fsanitize=address,undefined",
                                             "-fno-sanitize-recover=all", "-Wall", "-Wextra", "-Werror"});
}

/// Small whole numbers, so that sums and products are exact in any order.
inline Input random_input(const Shape& shape) {
  static std::mt19937 generator(3);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the tests are seeded
  std::int64_t count = 1;
  for (const std::int64_t length : shape) count *= length;
  Input input{"input", {shape, std::vector<double>(static_cast<std::size_t>(count))}};
  for (double& value : input.tensor.values) value = static_cast<double>(generator() % 9) - 4;
  return input;
}

inline Term literal(std::span<const double> values, std::span<const std::int64_t> shape) {
  if (shape.empty()) {
    const double value = values.front();
    return std::isfinite(value) && value == std::trunc(value) ? Term::integer(std::llround(value))
                                                              : Term::real(value);
  }
  std::vector<Term> elements;
  const std::size_t stride = values.size() / static_cast<std::size_t>(shape.front());
  for (std::size_t at = 0; at < values.size(); at += stride)
    elements.push_back(literal(values.subspan(at, stride), shape.subspan(1)));
  return Term::list(elements);
}

inline void flatten(const Term& value, std::vector<double>& numbers) {
  if (value.is(Term::Kind::real)) numbers.push_back(value.as_real());
  if (value.is(Term::Kind::integer)) numbers.push_back(static_cast<double>(value.as_integer()));
  if (value.is_symbol()) numbers.push_back(value.name() == "true" ? 1 : 0);
  for (const Term& part : value.children()) flatten(part, numbers);
}

inline std::vector<double> interpreted(const Term& program, const std::vector<Input>& inputs) {
  std::vector<Term> arguments;
  arguments.reserve(inputs.size());
  for (const Input& input : inputs) arguments.push_back(literal(input.tensor.values, input.tensor.shape));
  std::vector<double> numbers;
  flatten(hoist::array::evaluate(Term::apply(program, arguments)), numbers);
  return numbers;
}

inline bool are_close(const std::vector<double>& left, const std::vector<double>& right) {
  return std::ranges::equal(left, right, [](double one, double other) {
    return std::abs(one - other) <= 1e-5 * (1 + std::abs(other));
  });
}

/// The C that `strategy` gives agrees with the interpreter on the program as written, for each list of
/// shapes.
inline void check_agreement(const std::string& strategy, const Term& program,
                            const std::vector<std::vector<Shape>>& trials) {
  CAPTURE(strategy);
  CAPTURE(program);
  const hoist::lower::Executable executable = checked(lowered(strategy, program));
  for (const std::vector<Shape>& shapes : trials) {
    std::vector<Input> inputs;
    inputs.reserve(shapes.size());
    for (const Shape& shape : shapes) inputs.push_back(random_input(shape));
    CHECK(are_close(executable.run(inputs).values, interpreted(program, inputs)));
  }
}

inline std::size_t count_of(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

}  // namespace programs
