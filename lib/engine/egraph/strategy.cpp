#include "hoist/egraph/strategy.hpp"

#include "hoist/term/traversal.hpp"

namespace hoist::egraph {
namespace {

class TermSaturation : public StrategyBase<TermSaturation, Term> {
 public:
  explicit TermSaturation(Saturation saturation) : saturation_(std::move(saturation)) {}

  Outcome<Term> apply(const Term& input, Context& context) const {
    Result result = saturation_.run(input, context);
    if (!result.term) return context.stopped() ? Status::stopped : Status::failed;
    if (result.term.identity() == input.identity()) return Status::unchanged;
    report(result.explanation, input, context, [](const Term& term) { return term; });
    return context.stopped() ? Outcome<Term>(Status::stopped) : Outcome<Term>(std::move(result.term));
  }
  [[nodiscard]] Properties properties() const { return saturation_.properties(); }
  void describe(Description& out) const { out << (saturation_.options().sketch ? "reach" : "saturate"); }

 private:
  Saturation saturation_;
};

}  // namespace

Strategy<Term> saturate(Saturation saturation) { return TermSaturation(std::move(saturation)); }

}  // namespace hoist::egraph
