#pragma once

/// \file
/// Include this wherever a run over `Term` is traced.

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
};
