#pragma once

// Include this wherever a run over `Term` is traced.

#include <span>
#include <string_view>

#include <hoist/term/term.hpp>
#include <hoist/term/traversal.hpp>
#include <hoist/trace/codec.hpp>

/// Keeps de Bruijn indices, with each binder's name as a hint.
template <>
struct hoist::trace::Codec<hoist::Term> {
  static constexpr std::string_view name = "term";

  [[nodiscard]] static Form describe(const Term& term);
  /// Throws `support::InputError` for a form that `describe` cannot give.
  [[nodiscard]] static Term build(const Form& form, std::span<Term> children);
};
