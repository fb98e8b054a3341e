#pragma once

/// \file
/// Substitution that cannot capture. Bound variables are de Bruijn indices; a subterm under a binder has
/// *loose* ones. Everything here keeps sharing, skips closed subterms where it can, and uses no recursion.
/// Variables in the values of attributes count like any others. Where a variable has attributes itself, they
/// are laid over those of the term that takes its place.
///
/// To build or take apart binders without counting indices, use locals:
///
///     Term x = Term::fresh_local(Symbol("x"));
///     Term twice = term::close_lambda(x, Term::apply(f, {Term::apply(f, {x})}));  // f may be loose
///     Term body = term::instantiate(twice[0], x);

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "hoist/term/term.hpp"

namespace hoist::term {

/// Adds `distance` to every loose index of at least `cutoff`: for moving a term under or out of binders.
[[nodiscard]] Term shift(const Term& term, std::int64_t distance, std::uint32_t cutoff = 0);

/// Removes the nearest binder: `value`, which lives outside it, takes the place of its variable.
[[nodiscard]] Term instantiate(const Term& body, const Term& value);
/// Removes `values.size()` binders; the last value is for the nearest.
[[nodiscard]] Term instantiate(const Term& body, std::span<const Term> values);

/// The inverse of `instantiate`: the body of a new binder whose variable replaces `target`, a closed term.
[[nodiscard]] Term abstract(const Term& term, const Term& target);
/// `fun local => body`.
[[nodiscard]] Term close_lambda(const Term& local, const Term& body, Term type = {});
/// `let local = value in body`.
[[nodiscard]] Term close_let(const Term& local, Term value, const Term& body);
/// `fun name => make_body(name)`.
[[nodiscard]] Term make_lambda(std::string_view name, const std::function<Term(const Term&)>& make_body);

/// Whether the loose variable `index` occurs.
[[nodiscard]] bool uses_variable(const Term& term, std::uint32_t index);
/// How often it occurs in the unfolded tree, saturating.
[[nodiscard]] std::uint32_t count_uses(const Term& term, std::uint32_t index);

/// Each loose variable becomes `replacement(index)`. Both the index and the replacement are as seen from
/// the root of `term`.
[[nodiscard]] Term map_loose(const Term& term, const std::function<Term(std::uint32_t)>& replacement);

/// Walks from the root. Where `replacement(subterm, binders above it)` is not null, it stands for the whole
/// subterm; elsewhere the walk goes on into the children. A shared subterm is asked about once per depth.
[[nodiscard]] Term replace(const Term& term,
                           const std::function<Term(const Term&, std::uint32_t)>& replacement);

/// Calls `visit(subterm, binders above it)` in preorder, once per depth for a shared subterm. It returns
/// whether to go on into the children.
void for_each_subterm(const Term& term, const std::function<bool(const Term&, std::uint32_t)>& visit);

/// Like `replace`, but it also enters the values of attributes and the types of parameters, before a node's
/// children.
[[nodiscard]] Term replace_parts(const Term& term,
                                 const std::function<Term(const Term&, std::uint32_t)>& replacement);
/// Like `for_each_subterm`, but it enters what `replace_parts` does.
void for_each_part(const Term& term, const std::function<bool(const Term&, std::uint32_t)>& visit);

}  // namespace hoist::term
