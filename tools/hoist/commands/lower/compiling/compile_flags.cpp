#include "compile_flags.hpp"

#include <exception>
#include <iostream>
#include <utility>
#include <vector>

#include <hoist/builtin.hpp>
#include <hoist/builtin/replay.hpp>
#include <hoist/lint/meanings.hpp>
#include <hoist/support/diagnostic.hpp>

#include "common/interrupt.hpp"
#include "common/memory_watch.hpp"
#include "common/run_progress.hpp"

namespace hoist::cli {

void TargetFlags::add_to(Command& command) {
  command
      .option("--target", target_,
              "The processor to schedule for, such as avx2 or avx512,l2=2M,threads=8 (default: "
              "$HOIST_TARGET, or this machine)")
      .value_name("TARGET");
  command.option("--vector-bits", vector_bits_, "The widest vectors to use (default: the target's)")
      .one_of({"128", "256", "512"});
}

array::Target TargetFlags::target() const {
  array::Target target = target_ ? array::Target::parse(*target_) : array::Target::from_environment();
  target.vector_bits = vector_bits_.value_or(target.vector_bits);
  return target;
}

pack::Library TargetFlags::load(const PackFlags& packs) const {
  if (!target_ && !vector_bits_) return packs.load();
  pack::Registry registry = builtin::registry();
  array::set_target(registry, target());
  pack::Library library(std::move(registry));
  for (const std::string& name : packs.packs) library.load(name);
  return library;
}

std::string then_lowered(const std::string& strategy) {
  const bool has_comment = strategy.find('#') != std::string::npos;
  return "(" + strategy + (has_comment ? "\n" : "") + ") ; lowering.lowerToC";
}

void print_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings)
    std::cerr << support::Diagnostic{support::Severity::warning, {}, warning}.render();
}

void CompileFlags::add_to(Command& command) {
  packs_.strategy = "id";
  packs_.add_to(command);
  input_.add_to(command);
  run_.add_to(command);
  target_.add_to(command);
  command
      .option("--placement", placement_,
              "The strategy that marks work as shared, hoisted or in place (default: placeWork)")
      .value_name("STRATEGY");
  command.option("--passes", passes_, "The strategy that is applied to the loops (default: optimizeLoops)")
      .value_name("STRATEGY");
  command.option("--trace-placement", placement_trace_, "Write a trace of the placement").value_name("FILE");
}

std::optional<lower::Function> CompileFlags::lower(const std::string& name, int& status, bool is_exact) {
  const int vector_bits = target_.target().vector_bits;
  const pack::Library library = target_.load(packs_);
  (void)library.strategy(packs_.strategy);  // so that an error points into the text that the user wrote
  lower::LayoutOptions layout{.is_exact = is_exact, .run = {.cancel = &cancel_flag()}};
  if (placement_) layout.placement = library.strategy(*placement_);
  std::optional<Strategy<loops::Node>> passes;
  if (passes_) passes = loops::passes(library, *passes_, vector_bits);
  const std::string expression = then_lowered(packs_.strategy);
  term::SourceMap places;
  const Term program = input_.read(&places);

  // The program may use symbols that only its rules give a meaning, so its error can wait.
  std::optional<array::Type> written_type;
  std::exception_ptr written_error;
  try {
    const Progress progress("checking the types");
    written_type = array::infer(program, &places).result;
  } catch (const support::InputError& error) {
    if (!error.diagnostics().front().message.starts_with("unknown name")) throw;
    written_error = std::current_exception();
  }

  const MemoryWatch memory;
  const RewriteResult<Term> result = [&] {
    const Strategy<Term> strategy = library.strategy(expression);
    const RunOptions options = run_.start<Term>(run_.tracing() ? builtin::record_options(library, expression)
                                                               : trace::RecordOptions{});
    const Progress progress = run_progress(run_.shown("rewriting"), options);
    return memory.run(strategy, program, options);
  }();
  if (result.failed() && written_error && result.failure().reason().empty())
    std::rethrow_exception(written_error);
  if (!result) {
    status = result.stopped() ? report_stop(result.stop())
                              : report_failure(result, library, packs_.strategy, program, run_.limits());
    return std::nullopt;
  }

  exit_on_interrupt();
  for (const support::Diagnostic& warning :
       pack::other_meanings(library, packs_.strategy, std::vector{program, *result}))
    std::cerr << warning.render();
  const Progress progress("laying out the loops");
  const std::string blame = "the strategy '" + packs_.strategy + "' ";
  array::Type type;
  try {
    type = array::infer(*result).result;
  } catch (const support::InputError& error) {
    const std::string& message = error.diagnostics().front().message;
    if (written_error && message.starts_with("unknown name")) std::rethrow_exception(written_error);
    throw support::InputError({}, blame + "left a program that is ill typed: " + message,
                              "see that program with 'hoist rewrite'");
  }
  if (written_type && !common_type(type, *written_type)) {
    throw support::InputError(blame + "changed the result's type from " + written_type->to_string() + " to " +
                              type.to_string());
  }
  std::optional<trace::Recorder<Term>> recorder;
  if (!placement_trace_.empty()) {
    layout.run.observers.push_back(&recorder.emplace(
        placement_trace_, builtin::record_options(library, placement_.value_or("placement.placeWork"))));
  }
  lower::Function function = lower::lay_out(*result, name, layout);
  function.passes = passes;
  function.vector_bits = vector_bits;
  return function;
}

}  // namespace hoist::cli
