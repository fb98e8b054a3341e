#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <unordered_set>
#include <utility>
#include <vector>

#include "hoist/term/term.hpp"
#include "pair_hash.hpp"

namespace hoist::term::detail {

/// How far into a node a walk goes. Variables reach as far as attributes: a parameter's type is closed.
enum class Reach : std::uint8_t { children, attributes, types };

/// The terms that a node holds, within a reach: its parameter's type, its attributes' values, its children.
template <Reach reach>
class Parts {
 public:
  explicit Parts(const Term& node) : node_(&node) {
    if constexpr (reach == Reach::types) types_ = node.parameter_type() ? 1 : 0;
    first_child_ = types_;
    if (reach != Reach::children && node.has_attributes()) {
      first_child_ += static_cast<std::uint32_t>(node.attributes().size());
    }
  }

  [[nodiscard]] const Term& node() const { return *node_; }
  [[nodiscard]] std::size_t size() const { return first_child_ + node_->arity(); }
  [[nodiscard]] std::size_t first_attribute() const { return types_; }
  [[nodiscard]] std::size_t first_child() const { return first_child_; }
  [[nodiscard]] const Term& operator[](std::size_t index) const {
    if (index >= first_child_) return (*node_)[index - first_child_];
    return index < types_ ? node_->parameter_type() : node_->attributes()[index - types_][0];
  }
  [[nodiscard]] bool binds(std::size_t index) const {
    return index >= first_child_ && node_->binds(index - first_child_);
  }

 private:
  const Term* node_;
  std::uint32_t types_ = 0;
  std::uint32_t first_child_;
};

/// A node, and the number of binders above it.
using Occurrence = std::pair<const void*, std::uint32_t>;

/// `for_each_subterm`, within a reach.
template <Reach reach>
void visit_within(const Term& term, const std::function<bool(const Term&, std::uint32_t)>& visit) {
  // Most terms here are the small ones of rules, for which a table would cost more than the walk.
  std::array<Occurrence, 24> first_seen;
  auto first_end = first_seen.begin();
  std::unordered_set<Occurrence, PairHash> seen;
  const auto is_new = [&](const Occurrence& occurrence) {
    if (std::find(first_seen.begin(), first_end, occurrence) != first_end) return false;
    if (first_end == first_seen.end()) return seen.insert(occurrence).second;
    *first_end++ = occurrence;
    return true;
  };
  std::vector<std::pair<const Term*, std::uint32_t>> pending;
  pending.reserve(first_seen.size());
  for (pending.emplace_back(&term, 0); !pending.empty();) {
    const auto [part, depth] = pending.back();
    pending.pop_back();
    if (part->is_shared() && !is_new({part->identity(), depth})) continue;
    if (!visit(*part, depth)) continue;
    const Parts<reach> parts(*part);
    for (std::size_t i = parts.size(); i-- > 0;)
      pending.emplace_back(&parts[i], depth + (parts.binds(i) ? 1 : 0));
  }
}

}  // namespace hoist::term::detail
