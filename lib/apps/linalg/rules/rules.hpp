#pragma once

// The native rules of the pack `linalg`, which documents them. All are pure.

#include <optional>

#include "rules/vocabulary.hpp"

namespace hoist::linalg::detail {

[[nodiscard]] std::optional<Term> order_chain(const Term& term);
/// Whether a chain of products goes on through this node.
[[nodiscard]] bool is_chain_link(const Term& term);

[[nodiscard]] std::optional<Term> share_common(const Term& root);
[[nodiscard]] std::optional<Term> keep_invariants(const Term& root);

[[nodiscard]] std::optional<Term> select_elementwise(const Term& term);
[[nodiscard]] std::optional<Term> fuse_elementwise(const Term& term);
[[nodiscard]] std::optional<Term> fold_transpose(const Term& term);
[[nodiscard]] std::optional<Term> fold_selection(const Term& term);

}  // namespace hoist::linalg::detail
