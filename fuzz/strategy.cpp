// Any text is a strategy or is refused with diagnostics. A strategy prints as one that does the same.
#include <chrono>
#include <cstdint>
#include <cstdlib>

#include <hoist/pack.hpp>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace hoist;
  pack::Library library;
  library.load_text("p",
                    "rule ab: a => b\nrule drop: g(?x) => ?x\nrule wrap(n): ?x => w(n, ?x)\n"
                    "strategy deep(s) = s <+ one(deep(s))\nstrategy twice(n, s) = wrap(n + 1) ; s ; s");
  const Term input = term::parse("f(a, g(g(a)), fun x => x(a))");
  const auto result_of = [&](const Strategy<Term>& strategy) {
    return run(strategy, input,
               {.fuel = 100, .deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(200)});
  };
  Strategy<Term> strategy;
  try {
    strategy = library.strategy(std::string(data, data + size));
  } catch (const support::InputError& error) {
    if (error.diagnostics().empty()) std::abort();
    return 0;
  }
  const RewriteResult<Term> result = result_of(strategy);
  const std::string printed = to_string(strategy);
  if (result.stopped() || printed.find("...") != std::string::npos) return 0;
  const RewriteResult<Term> again = result_of(library.strategy(printed));
  if (!again.stopped() && (again.status() != result.status() || (result && !(*again == *result))))
    std::abort();
  return 0;
}
