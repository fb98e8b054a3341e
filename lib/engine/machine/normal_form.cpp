#include "hoist/machine/detail/normal_form.hpp"

#include "hoist/match/detail/large_stack.hpp"
#include "machine.hpp"

namespace hoist::pack::engine {

const Term& NormalForm::example(std::size_t kind) const {
  return tags_.example(static_cast<std::uint32_t>(kind));
}

bool with_normal_form(const RuleSet& rules, const Term& term, Context& context,
                      const std::function<void(const NormalForm&)>& use) {
  if (context.observed() || !rules.suits_machine()) return false;
  bool is_done = false;
  const auto normalise = [&] {
    Machine machine(rules.compiled(), context);
    const std::optional<NormalForm> normal = machine.normal_form(term);
    is_done = normal.has_value();
    if (normal) use(*normal);
  };
  if (rules.compiled().options.native) {
    on_large_stack(normalise);
  } else {
    normalise();
  }
  return is_done;
}

}  // namespace hoist::pack::engine
