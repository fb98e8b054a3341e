#pragma once

#include <optional>
#include <string_view>

#include "hoist/core/detail/run_scope.hpp"
#include "hoist/pack/detail/on_machine.hpp"
#include "hoist/pack/library.hpp"

namespace hoist::test {

/// How the general machine ends a strategy by itself; nothing if it declines it, or gives up.
inline std::optional<Outcome<Term>> machine_outcome(const pack::Library& library, std::string_view expression,
                                                    const Term& term) {
  const auto* plan = pack::detail::machine_for(*library.plan(expression), library.workspace(), true);
  const pack::general::Code* code = plan != nullptr ? plan->code(false) : nullptr;
  if (code == nullptr) return std::nullopt;
  return detail::RunScope::in_new_context([&](Context& context) { return code->run(term, context); });
}

/// The same as a term, or null.
inline Term machine_result(const pack::Library& library, std::string_view expression, const Term& term) {
  std::optional<Outcome<Term>> outcome = machine_outcome(library, expression, term);
  return outcome && outcome->succeeded() ? outcome->program_or(term) : Term();
}

}  // namespace hoist::test
