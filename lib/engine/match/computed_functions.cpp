#include <algorithm>

#include "call.hpp"
#include "hoist/core/context.hpp"
#include "hoist/term/binders.hpp"
#include "hoist/term/printer.hpp"

namespace hoist::pack {
namespace {

/// `fresh("t")` is a symbol that the run has not given before; `fresh("t", a, b)` also occurs in neither
/// term.
std::optional<Term> fresh_symbol(std::span<const Term> arguments) {
  Context* context = Context::current();
  const Term& stem = arguments[0];
  if (context == nullptr || !(stem.is(term::Kind::string) || stem.is_symbol())) return std::nullopt;
  const auto is_taken = [&](const std::string& name) {
    const term::Symbol symbol(name);
    bool found = false;
    for (const Term& avoided : arguments.subspan(1)) {
      term::for_each_subterm(
          avoided, [&](const Term& part, std::uint32_t) { return !(found = found || part.is(symbol)); });
    }
    return found;
  };
  return Term::call(context->fresh(stem.is_symbol() ? stem.name() : stem.as_string(), is_taken));
}

}  // namespace

void matching::explain_failure(const Rule& rule, std::span<const Term> parts) {
  Context* context = Context::current();
  if (context == nullptr) return;
  const auto text = [message = Term::list(parts)] {
    constexpr std::size_t longest_part = 200;
    std::string whole;
    for (const Term& part : message.children())
      whole += part.is(term::Kind::string) ? std::string(part.as_string())
                                           : term::print(part, {.limit = longest_part});
    return whole;
  };
  if (CallListener* listener = CallListener::active()) listener->on_reason(text());
  // A pack's own words outrank those of the engine.
  constexpr int rank = 1000;
  context->explain(Name(rule.name), text, rank);
}

std::span<const std::shared_ptr<const Function>> computed_functions() {
  using Arguments = std::span<const Term>;
  using Result = std::optional<Term>;
  const auto function = [](std::string_view name, std::size_t most, std::function<Result(Arguments)> call) {
    return std::make_shared<const Function>(Function{.name = term::Symbol(name),
                                                     .max_arity = most,
                                                     .pure = name != "fresh",
                                                     .call = std::move(call),
                                                     .is_standard = true,
                                                     .only_computed = true});
  };
  static const std::array all{
      function("fresh", SIZE_MAX, fresh_symbol),
      // The matcher, which knows the rule, gives the reason.
      function("fail", SIZE_MAX, [](Arguments) { return Result(); }),
      function("symbolOf", 1,
               [](Arguments text) {
                 return text[0].is(term::Kind::string) && !text[0].as_string().empty()
                            ? Result(Term::call(text[0].as_string()))
                            : Result();
               }),
      function("nameOf", 1,
               [](Arguments call) {
                 return call[0].is(term::Kind::call) ? Result(Term::string(call[0].name())) : Result();
               }),
  };
  return all;
}

}  // namespace hoist::pack
