#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "hoist/term/term.hpp"
#include "pair_hash.hpp"

namespace hoist::term::detail {

/// Decides which shared subterms the printer names with `let`, and under which binder.
///
/// One node with loose variables means different things under different binders, so the unit is a *value*:
/// a node, and the nearest binder that it depends on. Binders are identified by their own values.
class SharingPlan {
 public:
  struct Value {
    const Term* term = nullptr;
    /// The binders between its definition and its uses.
    std::uint32_t distance = 0;
    std::uint32_t uses = 0;
    /// If it is a binder: the values that depend on its variable, each after its parts.
    std::vector<std::size_t> dependants = {};
  };

  /// Stands for the outside of the term.
  static constexpr std::size_t outside = 0;

  [[nodiscard]] static bool is_worthwhile(const Term& root);
  explicit SharingPlan(const Term& root);

  /// `binders` are the values of the binders around the term, outermost first. Gives `outside` for a leaf.
  [[nodiscard]] std::size_t find(const Term& term, std::span<const std::size_t> binders) const;
  [[nodiscard]] const Value& operator[](std::size_t value) const { return values_[value]; }
  [[nodiscard]] bool is_named(std::size_t value) const;
  [[nodiscard]] std::size_t size() const { return values_.size(); }

 private:
  struct Home {
    std::size_t binder;
    std::uint32_t distance;
  };
  using Key = std::pair<const void*, std::uint64_t>;

  void find_loose_indices(const Term& root);
  [[nodiscard]] Home home_of(const Term& term, std::span<const std::size_t> binders) const;
  [[nodiscard]] static Key key_of(const Term& term, Home home);

  /// Bit i is set if loose index i may occur; the top bit stands for all greater ones too.
  std::unordered_map<const void*, std::uint64_t> loose_indices_;
  std::unordered_map<Key, std::size_t, PairHash> index_;
  std::vector<Value> values_{1};
};

}  // namespace hoist::term::detail
