#pragma once

#include <algorithm>
#include <array>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "hoist/core/detail/inline.hpp"
#include "nodes.hpp"

namespace hoist::pack::matching {

/// Most sums are short, and a search opens very many.
template <class Element>
struct Few : boost::container::small_vector<Element, 8> {
  using boost::container::small_vector<Element, 8>::small_vector;
  operator std::span<const Element>() const {
    return {this->data(), this->size()};
  }  // NOLINT(google-explicit-constructor)
};

/// Thrown to leave a search that must not go on. The ambient run has been stopped.
struct GaveUp {};

/// The work of one attempt to apply a rule.
class Effort {
 public:
  /// Matching modulo laws is NP-complete, so one attempt may handle only so many operands.
  static constexpr std::uint64_t most = std::uint64_t{1} << 24U;

  explicit Effort(const Rule& rule) : rule_(rule) {}

  /// Counts work, and heeds the run's limits. Throws `GaveUp`.
  void spend(std::uint64_t effort) {
    spent_ += effort;
    if (spent_ >= next_check_) check_limits();
  }

 private:
  static constexpr std::uint64_t between_checks = std::uint64_t{1} << 16U;

  void check_limits();

  const Rule& rule_;
  std::uint64_t spent_ = 0;
  std::uint64_t next_check_ = between_checks;
};

/// Equal for terms that are equal modulo the rule's laws: operands flattened, sorted, and without units.
[[nodiscard]] Term canonical_form(const Term& term, const Rule& rule, Effort& effort);
/// True only of a term that has no operator with laws; a large one is not searched.
[[nodiscard]] bool is_free_of_laws(const Term& term, const Rule& rule);

/// How `Theory::flatten` opens a sum, and what it met there.
struct Flattening {
  /// Of the units among the operands, the first so many stay.
  std::uint32_t kept_units = 0;
  /// A non-associative operator is opened only if this is set, and only once.
  bool open = true;
  /// `1 * (a + b)` gives the operands `a` and `b`.
  bool through_units = true;

  /// The names of the attributes in which an operator must agree with the first, if it is to be opened.
  std::span<const term::Symbol> agreeing = {};

  bool met_unit = false;
  bool went_through_unit = false;
  /// The first operator, if it is a term and all the others have its attributes.
  const Term* uniform = nullptr;
};

/// Nodes modulo the laws of one rule, for one attempt to apply it. No stack is used in proportion to a term.
template <class Nodes>
class Theory : public Effort {
 public:
  using Node = typename Nodes::Node;
  using Held = typename Nodes::Held;

  Theory(const Rule& rule, Nodes& nodes) : Effort(rule), rule_(rule), nodes_(nodes) {}

  [[nodiscard]] const Rule& rule() const { return rule_; }
  [[nodiscard]] Nodes& nodes() const { return nodes_; }

  [[nodiscard]] bool equal(const Node& left, const Node& right) {
    if (nodes_.equal(left, right)) return true;
    return !rule_.laws.empty() && equal_by_laws(left, right);
  }

  [[nodiscard]] bool equal_by_laws(const Node& left, const Node& right) {
    if (laws_at(left) == nullptr && laws_at(right) == nullptr) {
      const std::size_t arity = nodes_.arity(left);
      if (arity == 0 || arity != nodes_.arity(right)) return false;
    }
    if constexpr (std::is_same_v<Node, Term>) {
      if (left.arity() != 2 && right.arity() != 2 && left.head() != right.head()) return false;
      // Only a unit can change a term's size or its head.
      if (!rule_.has_units() && (left.size() != right.size() || left.head() != right.head())) return false;
      if (is_free_of_laws(left, rule_) && is_free_of_laws(right, rule_)) return false;
    }
    return canonical(left) == canonical(right);
  }

  [[nodiscard]] Term canonical(const Node& node) {
    return canonical_form(nodes_.view_under(rule_, node), rule_, *this);
  }

  [[nodiscard]] bool is_unit(const Node& node, const Laws& laws) {
    if (!laws.unit) return false;
    if (nodes_.answers_to(node, laws.unit) && nodes_.arity(node) == laws.unit.arity())
      return laws.unit.arity() == 0 || nodes_.equal(node, nodes_.of(laws.unit));
    const Laws* inner = laws_at(node);
    return inner != nullptr && inner->unit && is_made_of_units(node) && canonical(node) == laws.unit;
  }

  /// `x` for `x + 0` or `1 * (0 + x)`. The operator `except` is left as it is.
  [[nodiscard]] Held without_units(const Node& node, const Laws* except = nullptr) {
    for (Held inner = node;;) {
      const Laws* laws = laws_at(inner);
      if (laws == nullptr || laws == except || !laws->unit) return inner;
      if (is_unit(nodes_.child(inner, 1), *laws)) {
        inner = nodes_.child(inner, 0);
      } else if (is_unit(nodes_.child(inner, 0), *laws)) {
        inner = nodes_.child(inner, 1);
      } else {
        return inner;
      }
    }
  }

  /// Appends the operands of `node`, which is one itself if it has another head.
  void flatten(const Node& node, const Laws& laws, Few<Held>& operands, Flattening& how) {
    Pending pending(1, node);
    for (bool is_first = true; !pending.empty();) {
      Held written = std::move(pending.back());
      pending.pop_back();
      spend(1);
      if constexpr (std::is_same_v<Node, Term>) {
        if (laws.associative && how.agreeing.empty() && is_bare_sum(written, laws)) {
          is_first = false;
          how.uniform = nullptr;
          written = open_bare_sums(written, laws, operands, pending);
        }
      }
      if (nodes_.arity(written) != 2 && !is_unit(written, laws)) {
        operands.push_back(written);
        continue;
      }
      const bool may_open = laws.associative || (how.open && is_first);
      const bool is_sum =
          nodes_.is_sum(written, laws) && ((is_first && how.open) || may_enter(written, node, how));
      const bool as_written = (is_sum && may_open) || !how.through_units || laws_at(written) == nullptr;
      const Held operand =
          as_written ? written : without_units(written, how.kept_units > 0 || may_open ? &laws : nullptr);
      if (may_open &&
          (is_sum || (!as_written && nodes_.is_sum(operand, laws) && may_enter(operand, node, how)))) {
        how.went_through_unit = how.went_through_unit || !is_sum;
        note_attributes(operand, std::exchange(is_first, false), how);
        pending.push_back(nodes_.child(operand, 1));
        pending.push_back(nodes_.child(operand, 0));
      } else if (!is_unit(operand, laws)) {
        // An operand keeps its own units, which a pattern may spell out.
        operands.push_back(written);
      } else {
        how.met_unit = true;
        if (how.kept_units == 0) continue;
        --how.kept_units;
        operands.push_back(operand);
      }
    }
  }

  /// `a + b + c`, nested to the left; the unit if there are no operands. Each operator is like `like`.
  [[nodiscard]] Node join(const Laws& laws, std::span<const Held> operands, const Term* like = nullptr) {
    spend(operands.size());
    if (operands.empty()) return nodes_.of(laws.unit);
    std::array<Node, 2> pair{operands.front()};
    for (const Node& operand : operands.subspan(1)) {
      pair[1] = operand;
      pair[0] = add(laws, pair, like);
    }
    return std::move(pair[0]);
  }

  /// The same, but a long sum is balanced. A traversal tries a rule on every new node of a result, and the
  /// nodes of a chain of n operands hold n * n / 2 of them in all.
  [[nodiscard]] Node join_result(const Laws& laws, std::span<const Held> operands, const Term* like) {
    constexpr std::size_t longest_chain = 64;
    if (operands.size() <= longest_chain) return join(laws, operands, like);
    constexpr std::size_t width = 4;
    std::vector<Node> level;
    level.reserve(operands.size() / width + 1);
    for (std::size_t i = 0; i < operands.size(); i += width)
      level.push_back(join(laws, operands.subspan(i, std::min(width, operands.size() - i)), like));
    for (; level.size() > 1; level.resize((level.size() + 1) / 2)) {
      for (std::size_t i = 0; i < level.size(); i += 2)
        level[i / 2] = i + 1 == level.size() ? std::move(level[i]) : add(laws, {&level[i], 2}, like);
    }
    return std::move(level.front());
  }

  [[nodiscard]] const Laws* laws_at(const Node& node) const {
    if (nodes_.arity(node) != 2) return nullptr;
    for (const Laws& laws : rule_.laws) {
      if (nodes_.is_sum(node, laws)) return &laws;
    }
    return nullptr;
  }

 private:
  using Pending = boost::container::small_vector<Held, 32>;

  static bool is_bare_sum(const Term& term, const Laws& laws) {
    return term.is(laws.symbol, 2) && !term.has_attributes();
  }

  /// The short way through `flatten`, for as long as it meets only this operator without attributes, and
  /// operands that can hide no unit. Gives the first node that is neither, or else the last operand.
  const Term& open_bare_sums(const Term& sum, const Laws& laws, Few<Held>& operands, Pending& pending) {
    const term::Symbol symbol = laws.symbol;
    const std::uint32_t unit = laws.unit ? laws.unit.head() : symbol.id();
    const auto is_plain = [unit](const Term& term) { return term.arity() != 2 && term.head() != unit; };
    for (const Term* next = &sum;;) {
      if (next->is(symbol, 2) && !next->has_attributes()) {
        spend(2);
        const std::span<const Term> pair = next->children();
        if (is_plain(pair[0])) {
          operands.push_back(pair[0]);
          next = &pair[1];
        } else {
          pending.push_back(pair[1]);
          next = pair.data();
        }
      } else if (is_plain(*next) && !pending.empty()) {
        operands.push_back(*next);
        next = &pending.back().get();
        pending.pop_back();
      } else {
        return *next;
      }
    }
  }

  bool may_enter(const Node& sum, const Node& first, const Flattening& how) {
    const auto agrees = [&](term::Symbol name) {
      return nodes_.view(nodes_.attribute(sum, name)) == nodes_.view(nodes_.attribute(first, name));
    };
    return !nodes_.is_boundary(sum) && std::ranges::all_of(how.agreeing, agrees);
  }

  HOIST_INLINE Node add(const Laws& laws, std::span<Node> operands, const Term* like) {
    return like != nullptr ? nodes_.make(*like, operands) : nodes_.make(laws.symbol, operands);
  }

  void note_attributes([[maybe_unused]] const Node& sum, [[maybe_unused]] bool is_first,
                       [[maybe_unused]] Flattening& how) {
    if constexpr (std::is_same_v<Node, Term>) {
      if (is_first && sum.has_attributes()) how.uniform = &sum;
      if (how.uniform != nullptr && !std::ranges::equal(how.uniform->attributes(), sum.attributes()))
        how.uniform = nullptr;
    }
  }

  /// Whether its operands, through all operators with units, are units. The first that is not ends the walk.
  bool is_made_of_units(const Node& node) {
    std::vector<Held> pending;
    for (Held next = node;; next = pending.back(), pending.pop_back()) {
      spend(1);
      const auto is_its_unit = [&](const Held& part) {
        return std::ranges::any_of(
            rule_.laws, [&](const Laws& laws) { return laws.unit && nodes_.answers_to(part, laws.unit); });
      };
      const std::array<Held, 2> parts{nodes_.child(next, 0), nodes_.child(next, 1)};
      const auto may_be_unit = [&](const Held& part) {
        return (laws_at(part) != nullptr && !nodes_.is_boundary(part)) || is_its_unit(part);
      };
      if (!std::ranges::all_of(parts, may_be_unit)) return false;
      std::ranges::copy_if(parts, std::back_inserter(pending),
                           [&](const Held& part) { return laws_at(part) != nullptr; });
      if (pending.empty()) return true;
    }
  }

  const Rule& rule_;
  Nodes& nodes_;
};

}  // namespace hoist::pack::matching
