#pragma once

/// \file
/// Include this wherever a run over `Term` is traced.

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <hoist/term/term.hpp>
#include <hoist/term/traversal.hpp>
#include <hoist/trace/codec.hpp>

/// How a trace holds the nodes of a `Term`. It keeps de Bruijn indices, with each binder's name as a hint.
template <>
struct hoist::trace::Codec<hoist::Term> {
  /// The name that the trace's header gives the codec.
  static constexpr std::string_view name = "term";

  /// The form of the term's root.
  [[nodiscard]] static Form describe(const Term& term);
  /// Makes a node again from its form. Throws `support::InputError` for a form that `describe` cannot give.
  [[nodiscard]] static Term build(const Form& form, std::span<Term> children);

  /// Equal only for nodes with one form. The rarer kinds of node have none.
  [[nodiscard]] static std::optional<detail::FormKey> key(const Term& term) {
    if (term.has_attributes()) return std::nullopt;
    const auto with = [&](std::uint64_t value) { return std::optional(detail::FormKey{term.head(), value}); };
    switch (term.kind()) {
      case term::Kind::call:
        return with(term.arity() == 2 ? 1 : 0);
      case term::Kind::integer:
        return with(static_cast<std::uint64_t>(term.as_integer()));
      case term::Kind::list:
      case term::Kind::apply:
        return with(0);
      case term::Kind::variable:
        return with(term.index());
      case term::Kind::lambda:
      case term::Kind::let:
        return term.parameter_type() ? std::nullopt : with(term.symbol().id());
      default:
        return std::nullopt;
    }
  }
};
