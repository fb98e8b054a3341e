// The cheapest parentheses for a chain of products, by dynamic programming.

#include <algorithm>
#include <limits>

#include "rules/rules.hpp"

namespace hoist::linalg::detail {
namespace {

/// The search is cubic in the factors. This bounds the nodes of a chain, and so the recursion too.
constexpr std::size_t max_chain_nodes = 1024;

class Chain {
 public:
  /// With `diagonal_only`, the outermost product is charged for its diagonal alone.
  explicit Chain(bool diagonal_only) : diagonal_only_(diagonal_only) {}

  std::optional<Term> reordered(const Term& product) {
    if (!flatten(product) || factors_.size() < 3) return std::nullopt;
    const auto is_first = [&](double extent) { return extent == extents_[0]; };
    if (std::ranges::all_of(extents_, is_first)) return std::nullopt;
    double written = 0;
    for (const Split& split : written_) written += multiplications(split);
    // The margin keeps a tie from being broken by rounding.
    if (search() >= written * (1 - 1e-12)) return std::nullopt;
    return build(0, factors_.size());
  }

 private:
  /// The factors from `first` to `middle`, times those from there to `end`.
  struct Split {
    std::size_t first;
    std::size_t middle;
    std::size_t end;
  };

  bool flatten(const Term& term) {
    if (++nodes_ > max_chain_nodes) return false;
    if (!is_chain_link(term)) return add_factor(term);
    const std::size_t first = factors_.size();
    if (is_scaling(term)) {
      if (!flatten(term[1])) return false;
      // The scale stays beside the product that it was written on: gathered, a long chain's would overflow.
      const Split product = written_.back();
      Term& nearest = factors_[product.middle == first + 1 ? first : product.middle];
      nearest = term.with_child(1, nearest);
      return true;
    }
    if (!flatten(term[0])) return false;
    const std::size_t middle = factors_.size();
    if (!flatten(term[1])) return false;
    written_.push_back({first, middle, factors_.size()});
    return true;
  }

  bool add_factor(const Term& factor) {
    const std::optional<Shape> shape = shape_of(factor);
    if (!shape) return false;
    if (extents_.empty()) extents_.push_back(static_cast<double>(shape->rows));
    if (extents_.back() != static_cast<double>(shape->rows)) return false;
    extents_.push_back(static_cast<double>(shape->columns));
    factors_.push_back(factor);
    return true;
  }

  [[nodiscard]] double multiplications(Split split) const {
    const double rows = extents_[split.first];
    const double columns = extents_[split.end];
    const bool on_diagonal = diagonal_only_ && split.end - split.first == factors_.size();
    return (on_diagonal ? std::min(rows, columns) : rows * columns) * extents_[split.middle];
  }

  [[nodiscard]] std::size_t cell(std::size_t first, std::size_t end) const {
    return first * extents_.size() + end;
  }

  /// Fills in the best split of every run of factors, and gives the cost of the whole.
  double search() {
    std::vector<double> costs(extents_.size() * extents_.size());
    middles_.resize(costs.size());
    for (std::size_t length = 2; length <= factors_.size(); ++length) {
      for (std::size_t first = 0, end = length; end <= factors_.size(); ++first, ++end) {
        double best = std::numeric_limits<double>::infinity();
        for (std::size_t middle = first + 1; middle < end; ++middle) {
          const double cost =
              costs[cell(first, middle)] + costs[cell(middle, end)] + multiplications({first, middle, end});
          if (cost >= best) continue;
          best = cost;
          middles_[cell(first, end)] = middle;
        }
        costs[cell(first, end)] = best;
      }
    }
    return costs[cell(0, factors_.size())];
  }

  [[nodiscard]] Term build(std::size_t first, std::size_t end) const {
    if (end == first + 1) return factors_[first];
    const std::size_t middle = middles_[cell(first, end)];
    return make_term(Operation::matmul, {build(first, middle), build(middle, end)});
  }

  bool diagonal_only_;
  std::size_t nodes_ = 0;
  std::vector<Term> factors_;
  /// Factor `i` is `extents_[i]` by `extents_[i + 1]`.
  std::vector<double> extents_;
  std::vector<Split> written_;
  std::vector<std::size_t> middles_;
};

}  // namespace

bool is_chain_link(const Term& term) {
  const Term* scaled = &term;
  while (is_scaling(*scaled)) scaled = &(*scaled)[1];
  return operation_of(*scaled) == Operation::matmul;
}

std::optional<Term> order_chain(const Term& term) {
  if (operation_of(term) != Operation::diag) {
    return is_chain_link(term) ? Chain(false).reordered(term) : std::nullopt;
  }
  if (operation_of(term[0]) != Operation::matmul) return std::nullopt;
  const std::optional<Term> product = Chain(true).reordered(term[0]);
  return product ? std::optional(term.with_child(0, *product)) : std::nullopt;
}

}  // namespace hoist::linalg::detail
