#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "hoist/pack/syntax.hpp"
#include "types.hpp"
#include "value.hpp"

namespace hoist::pack::soundness {

/// SplitMix64: the same numbers with every standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t mixed = state_ += 0x9E3779B97F4A7C15ULL;
    mixed = (mixed ^ (mixed >> 30U)) * 0xBF58476D1CE4E5B9ULL;
    mixed = (mixed ^ (mixed >> 27U)) * 0x94D049BB133111EBULL;
    return mixed ^ (mixed >> 31U);
  }
  std::size_t below(std::size_t bound) { return next() % bound; }
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(below(static_cast<std::size_t>(high - low + 1)));
  }
  bool one_in(std::size_t count) { return below(count) == 0; }
  template <class Range>
  auto pick(const Range& choices) {
    return choices[below(std::size(choices))];
  }

 private:
  std::uint64_t state_;
};

/// Whether `number` lies from `low` to `high`.
[[nodiscard]] bool is_within(const Term& number, const Term& low, const Term& high);

/// Makes the random closed terms of one instance. Lengths and sizes come from one seed, and all else from
/// another, so that shapes that fit together can be used again with other values.
class Generator {
 public:
  /// `constants` are the numbers that the rule mentions. `domain` is not `all`.
  Generator(const Types& types, Domain domain, std::span<const Term> constants, std::uint64_t shape_seed,
            std::uint64_t value_seed);

  /// Throws `NoValue` if it would be too large.
  [[nodiscard]] Term value(TypeId type);
  /// The same with the lengths of its outer levels given. A function is a lambda.
  [[nodiscard]] Term value(TypeId type, std::span<const std::int64_t> lengths);
  [[nodiscard]] Term number(Type::Kind kind);
  [[nodiscard]] std::int64_t length();
  /// A number from `low` to `high`. It is a float if either is.
  [[nodiscard]] Term between(const Term& low, const Term& high);
  /// From now on some integers have up to 64 bits, and lie near powers of two.
  void widen() { is_wide_ = true; }

 private:
  /// Something that a function's body can use: a parameter, or a part of one.
  struct Source {
    Term term;
    TypeId type;
  };
  using Sources = std::vector<Source>;

  Term make(TypeId type, const Sources& sources, std::span<const std::int64_t> lengths = {});
  Term make_array(const Type& type, const Sources& sources, std::span<const std::int64_t> lengths);
  Term make_function(TypeId parameter, TypeId result, const Sources& sources);
  Term make_number(Type::Kind kind, const Sources& sources);
  Term make_truth(const Sources& sources);
  void add_source(Term term, TypeId type, Sources& sources);
  Term integer();
  Term wide_integer();
  Term real();
  [[nodiscard]] bool is_integral(Type::Kind kind) const;

  const Types& types_;
  Domain domain_;
  std::span<const Term> constants_;
  Random shapes_;
  Random values_;
  /// Most lengths are one of two, so that they often agree.
  std::array<std::int64_t, 2> lengths_{};
  bool lengths_vary_ = false;
  bool is_wide_ = false;
  /// One in so many numbers is extreme; with 0, none.
  std::size_t extreme_rarity_ = 0;
  std::int64_t spread_ = 0;
  std::size_t made_ = 0;
};

}  // namespace hoist::pack::soundness
