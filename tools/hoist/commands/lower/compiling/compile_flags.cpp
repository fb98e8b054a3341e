#include "compile_flags.hpp"

#include <exception>
#include <iostream>
#include <vector>

#include <hoist/builtin/replay.hpp>
#include <hoist/lint/meanings.hpp>
#include <hoist/support/diagnostic.hpp>

#include "common/interrupt.hpp"
#include "common/memory_watch.hpp"
#include "common/run_progress.hpp"

namespace hoist::cli {

void CompileFlags::add_to(Command& command) {
  packs_.strategy = "id";
  packs_.add_to(command);
  input_.add_to(command);
  run_.add_to(command);
  command.option("--vector-bits", vector_bits_, "The widest vectors to use (default: this machine's)")
      .one_of({"128", "256", "512"});
}

std::optional<lower::Function> CompileFlags::lower(const std::string& name, int& status) {
  const pack::Library library = packs_.load();
  (void)library.strategy(packs_.strategy);  // so that an error points into the text that the user wrote
  const bool has_comment = packs_.strategy.find('#') != std::string::npos;
  const std::string expression = "(" + packs_.strategy + (has_comment ? "\n" : "") + ") ; lowering.lowerToC";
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

  MemoryWatch memory;
  const RewriteResult<Term> result = [&] {
    const Strategy<Term> strategy = library.strategy(expression);
    const RunOptions options = memory.explaining(run_.start<Term>(
        run_.tracing() ? builtin::record_options(library, expression) : trace::RecordOptions{}));
    const Progress progress = run_progress(run_.shown("rewriting"), options);
    return run(stopping_out_of_memory(strategy), program, options);
  }();
  if (result.failed() && written_error) std::rethrow_exception(written_error);
  if (!result) {
    status = result.stopped() ? report_stop(memory.explain(result.stop()))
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
  lower::Function function = lower::to_loops(*result, name);
  function.vector_bits = vector_bits_.value_or(lower::native_vector_bits());
  return function;
}

}  // namespace hoist::cli
