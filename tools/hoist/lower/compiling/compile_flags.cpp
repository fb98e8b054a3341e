#include "compile_flags.hpp"

#include <hoist/builtin/replay.hpp>
#include <hoist/support/diagnostic.hpp>

#include "common/memory_watch.hpp"

namespace hoist::cli {

void CompileFlags::add_to(Command& command) {
  packs_.strategy = "id";
  packs_.add_to(command);
  input_.add_to(command);
  run_.add_to(command);
}

std::optional<lower::Function> CompileFlags::lower(const std::string& name, int& status) {
  const pack::Library library = packs_.load();
  (void)library.strategy(packs_.strategy);  // so that an error points into the text that the user wrote
  const std::string expression = "(" + packs_.strategy + "\n) ; lowering.lowerToC";
  term::SourceMap places;
  const Term program = input_.read(&places);
  const array::Signature signature = array::infer(program, &places);

  const MemoryWatch memory;
  const RewriteResult<Term> result =
      run(library.strategy(expression), program,
          run_.start<Term>(run_.tracing() ? builtin::record_options(library, expression)
                                          : trace::RecordOptions{}));
  if (!result) {
    status = result.stopped() ? report_stop(memory.explain(result.stop()))
                              : report_failure(result, library, packs_.strategy, program, run_.limits());
    return std::nullopt;
  }

  const std::string blame = "the strategy '" + packs_.strategy + "' ";
  array::Type type;
  try {
    type = array::infer(*result).result;
  } catch (const support::InputError& error) {
    throw support::InputError(
        {}, blame + "left a program that is ill typed: " + error.diagnostics().front().message,
        "see that program with 'hoist rewrite'");
  }
  if (!common_type(type, signature.result)) {
    throw support::InputError(blame + "changed the result's type from " + signature.result.to_string() +
                              " to " + type.to_string());
  }
  return lower::to_loops(*result, name);
}

}  // namespace hoist::cli
