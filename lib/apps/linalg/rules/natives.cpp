#include "hoist/linalg/natives.hpp"

#include <cmath>

#include "hoist/pack/registry.hpp"
#include "rules/rules.hpp"

namespace hoist::linalg {
namespace {

using detail::Operation;

void add_pure_rule(pack::Registry& registry, std::string name, std::optional<Term> (*rewrite)(const Term&)) {
  registry.add_rule(std::move(name), {}, [rewrite](const pack::Arguments& call) -> Strategy<Term> {
    return rule<Term>(call.name(), rewrite).pure();
  });
}

void add_extent(pack::Registry& registry, std::string_view name, std::int64_t detail::Shape::*extent) {
  const auto measure = [extent](std::span<const Term> arguments) -> std::optional<Term> {
    const std::optional<detail::Shape> shape = detail::shape_of(arguments[0]);
    return shape ? std::optional(Term::integer((*shape).*extent)) : std::nullopt;
  };
  registry.add_function({.name = term::Symbol(name), .call = measure});
}

}  // namespace

void register_natives(pack::Registry& registry) {
  add_pure_rule(registry, "orderChain", detail::order_chain);
  add_pure_rule(registry, "shareCommon", detail::share_common);
  add_pure_rule(registry, "keepInvariants", detail::keep_invariants);
  add_pure_rule(registry, "selectElementwise", detail::select_elementwise);
  add_pure_rule(registry, "fuseElementwise", detail::fuse_elementwise);
  add_pure_rule(registry, "foldTranspose", detail::fold_transpose);
  add_pure_rule(registry, "foldSelection", detail::fold_selection);
  registry.add_strategy("isChain", {}, [](const pack::Arguments& call) -> Strategy<Term> {
    return predicate<Term>(call.name(), detail::is_chain_link).pure();
  });

  add_extent(registry, "rowsOf", &detail::Shape::rows);
  add_extent(registry, "columnsOf", &detail::Shape::columns);
  registry.add_predicate("isScalar", detail::is_scalar);
  registry.add_predicate("isScale", [](const Term& term) {
    return detail::operation_of(term) == Operation::number && std::isnormal(detail::number_of(term));
  });
}

}  // namespace hoist::linalg
