#include "hoist/match/detail/operand_search.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include "hoist/match/detail/operand_index.hpp"

namespace hoist::pack::matching {

/// Shares out the operands of one sum among the operands of one pattern.
class OperandSearch {
 public:
  OperandSearch(Search& search, const Pattern& operation, const Term& subject, bool is_root, Next next)
      : search_(search),
        theory_(search.theory_),
        pattern_(operation),
        laws_(*operation.laws),
        subject_(subject),
        is_root_(is_root),
        may_leave_some_(is_root && laws_.associative),
        next_(next) {}

  bool run() {
    const bool is_sum = subject_.is(laws_.symbol, 2);
    if (!is_sum && (is_root_ || (!laws_.unit && !search_.rule_.has_units))) return fail_on_shape();
    if (share_out(true)) return true;
    // `a + b` is also `(a + b) + 0`. With associativity, a variable that takes both finds that match.
    return laws_.unit && !laws_.associative && !is_root_ && share_out(false);
  }

 private:
  using Reason = NearMiss::Reason;
  using Indices = std::vector<std::uint32_t>;

  bool share_out(bool open) {
    operands_.clear();
    index_.reset();
    theory_.flatten(subject_, laws_, operands_, pattern_.written_units, open);
    if (!laws_.unit && operands_.size() < pattern_.children.size()) return fail_on_shape();
    taken_.assign(operands_.size(), 0);
    free_count_ = operands_.size();
    if (laws_.commutative) {
      served_.assign(pattern_.children.size(), 0);
      return serve_any();
    }
    const std::size_t starts = may_leave_some_ ? std::max<std::size_t>(operands_.size(), 1) : 1;
    for (std::size_t start = 0; start < starts; ++start) {
      if (serve_in_order(0, start)) return true;
    }
    return false;
  }

  bool fail_on_shape() { return search_.fail(Reason::shape, &pattern_, subject_); }

  /// Every part of the pattern has its operands.
  bool finish() {
    if (free_count_ == 0 && !is_root_) return next_();
    // A rule that rewrote a single operand of a sum, or none, could do so for ever.
    if (free_count_ != 0 && (!may_leave_some_ || operands_.size() - free_count_ < 2)) return fail_on_shape();
    search_.root_operands_ = operands_;
    search_.root_taken_ = taken_;
    return next_();
  }

  bool taking(std::span<const std::uint32_t> indices, Next next) {
    for (const std::uint32_t index : indices) taken_[index] = 1;
    free_count_ -= indices.size();
    const bool done = next();
    free_count_ += indices.size();
    for (const std::uint32_t index : indices) taken_[index] = 0;
    return done;
  }

  [[nodiscard]] bool is_bound(const Pattern& part) const {
    return part.form == Pattern::Form::variable && search_.bindings_[part.slot].bound;
  }

  /// The inner sum of `?x + (?y + ?z)` needs no operand if its own operands can be units.
  bool vanish(const Pattern& part, Next next) {
    return (laws_.unit && part.laws == &laws_ && search_.match(part, laws_.unit, next)) || fail_on_shape();
  }

  /// What a bound variable stands for here.
  [[nodiscard]] Term value_here(const Pattern& variable) const {
    return place(search_.bindings_[variable.slot].value, variable.source.children(), variable.depth());
  }

  /// Binds a free variable to the sum of some operands, and takes them.
  bool give(const Pattern& variable, std::span<const std::uint32_t> indices, Next next) {
    const Scratch<const Term*, 4> group(indices.size());
    std::ranges::transform(indices, group.all().begin(), [&](std::uint32_t i) { return operands_[i]; });
    const Term sum = theory_.join(laws_, group.all());
    return search_.match(variable, sum, [&] {
      const Search::Progress guarded(search_);
      const auto holds = [&](std::size_t guard) { return search_.holds(guard); };
      return std::ranges::all_of(search_.rule_.variables[variable.slot].guards, holds) &&
             taking(indices, next);
    });
  }

  /// Tries `attempt(size)` for one operand, then for more up to `most`, then for none.
  template <class Attempt>
  bool for_each_size(const Pattern& variable, std::size_t most, const Attempt& attempt) {
    if (most >= 1 && attempt(1)) return true;
    if (most >= 2 && may_group(variable)) {
      search_.groups_skipped_ = !search_.groups_allowed_;
      for (std::size_t size = 2; search_.groups_allowed_ && size <= most; ++size) {
        if (attempt(size)) return true;
      }
    }
    return laws_.unit && attempt(0);
  }

  [[nodiscard]] bool may_group(const Pattern& variable) const {
    return laws_.associative && !search_.rule_.variables[variable.slot].only_leaves;
  }

  [[nodiscard]] bool may_take(std::size_t count) const {
    return count == 0 ? static_cast<bool>(laws_.unit) : count == 1 || laws_.associative;
  }

  /// How many of `available` operands one part may have, if `others` parts are still to be served.
  [[nodiscard]] std::size_t spare(std::size_t available, std::size_t others) const {
    return laws_.unit ? available : available - std::min(available, others);
  }

  // Without commutativity: each part takes the next operands.

  bool serve_in_order(std::size_t child, std::size_t position) {
    if (child == pattern_.children.size()) return finish();
    theory_.spend(1);
    const Pattern& part = pattern_.children[child];
    const std::size_t left = operands_.size() - position;
    const auto stretch = [&](std::size_t length) {
      Indices indices(length);
      std::iota(indices.begin(), indices.end(), static_cast<std::uint32_t>(position));
      return indices;
    };
    const auto go_on = [&](std::size_t length) {
      return [&, length] { return serve_in_order(child + 1, position + length); };
    };
    if (part.form != Pattern::Form::variable) {
      const auto take_one = [&] { return taking(stretch(1), go_on(1)); };
      return (left > 0 && search_.match(part, *operands_[position], take_one)) || vanish(part, go_on(0));
    }
    if (is_bound(part)) {
      const Search::Progress entered(search_);
      const Term value = value_here(part);
      std::vector<const Term*> wanted;
      theory_.flatten(value, laws_, wanted, 0, false);
      const auto equal = [&](const Term* a, const Term* b) { return theory_.equal(*a, *b); };
      if (wanted.size() > left ||
          !std::equal(wanted.begin(), wanted.end(), operands_.data() + position, equal)) {
        return search_.fail(Reason::clash, &part, subject_, true);
      }
      return taking(stretch(wanted.size()), go_on(wanted.size()));
    }
    const auto attempt = [&](std::size_t length) { return give(part, stretch(length), go_on(length)); };
    const std::size_t others = pattern_.children.size() - child - 1;
    if (others == 0 && !may_leave_some_) return may_take(left) ? attempt(left) : fail_on_shape();
    return for_each_size(part, spare(left, others), attempt) || fail_on_shape();
  }

  // With commutativity: bound variables first, since they leave no choice; free ones last.

  bool serve_any() {
    std::size_t chosen = served_.size();
    for (std::size_t i = served_.size(); i-- > 0;) {
      const bool better = chosen == served_.size() || !is_bound(pattern_.children[chosen]);
      if (served_[i] == 0 && better) chosen = i;
    }
    if (chosen == served_.size()) return finish();
    const Pattern& part = pattern_.children[chosen];
    served_[chosen] = 1;
    const bool done = part.form != Pattern::Form::variable ? serve_rigid(part)
                      : is_bound(part)                     ? serve_bound(part)
                                                           : serve_free(part);
    served_[chosen] = 0;
    return done;
  }

  bool take_and_serve_rest(std::span<const std::uint32_t> indices) {
    return taking(indices, [&] { return serve_any(); });
  }

  bool serve_rigid(const Pattern& part) {
    theory_.spend(operands_.size());
    for (std::uint32_t i = 0; i < operands_.size(); ++i) {
      if (taken_[i] != 0) continue;
      if (search_.match(part, *operands_[i], [&] { return take_and_serve_rest({&i, 1}); })) return true;
    }
    return vanish(part, [&] { return serve_any(); });
  }

  bool serve_bound(const Pattern& variable) {
    const Search::Progress entered(search_);
    const Term value = theory_.canonical(value_here(variable));
    const auto missing = [&] { return search_.fail(Reason::clash, &variable, subject_, true); };
    if (!value.is(laws_.symbol, 2) && value != laws_.unit) {
      const std::uint32_t found = index().find(value, taken_);
      return found == OperandIndex::none ? missing() : take_and_serve_rest({&found, 1});
    }
    std::vector<const Term*> wanted;
    theory_.flatten(value, laws_, wanted, 0, false);
    Indices found;
    for (const Term* operand : wanted) {
      const std::uint32_t position = index().find(*operand, taken_);
      if (position == OperandIndex::none) break;
      taken_[position] = 1;
      found.push_back(position);
    }
    for (const std::uint32_t position : found) taken_[position] = 0;
    return found.size() == wanted.size() ? take_and_serve_rest(found) : missing();
  }

  bool serve_free(const Pattern& variable) {
    std::size_t copies = 1;
    std::size_t others = 0;
    for (std::size_t i = 0; i < served_.size(); ++i) {
      if (served_[i] == 0) ++(pattern_.children[i].source == variable.source ? copies : others);
    }
    const Indices candidates = candidates_for(variable, copies);
    const auto rest = [&] { return serve_any(); };
    if (others == 0 && !may_leave_some_) {
      if (may_take(candidates.size())) return give(variable, candidates, rest) || fail_on_shape();
    } else {
      const std::size_t most = std::min(candidates.size(), spare(free_count_, others) / copies);
      const auto attempt = [&](std::size_t size) { return give_subsets(variable, candidates, size, rest); };
      if (for_each_size(variable, most, attempt)) return true;
    }
    return fail_on_shape();
  }

  bool give_subsets(const Pattern& variable, const Indices& candidates, std::size_t size, Next next) {
    std::vector<std::size_t> positions(size);
    std::iota(positions.begin(), positions.end(), 0);
    Indices subset(size);
    while (true) {
      std::ranges::transform(positions, subset.begin(), [&](std::size_t i) { return candidates[i]; });
      if (give(variable, subset, next)) return true;
      std::size_t moving = size;
      while (moving > 0 && positions[moving - 1] == candidates.size() - size + moving - 1) --moving;
      if (moving == 0) return false;
      const std::span<std::size_t> tail = std::span(positions).subspan(moving - 1);
      std::iota(tail.begin(), tail.end(), tail.front() + 1);
    }
  }

  /// The free operands that a variable may take, if it needs `copies` of each: one of every so many equal
  /// ones.
  Indices candidates_for(const Pattern& variable, std::size_t copies) {
    theory_.spend(operands_.size());
    Indices candidates;
    Indices seen(copies == 1 ? 0 : operands_.size());
    for (std::uint32_t i = 0; i < operands_.size(); ++i) {
      if (taken_[i] != 0) continue;
      const bool leads = copies == 1 || seen[index().find(index().canonical(i), taken_)]++ % copies == 0;
      if (leads && Search::in_scope(variable, *operands_[i])) candidates.push_back(i);
    }
    if (copies == 1) return candidates;
    // The last of a kind may lack some of its copies.
    std::erase_if(candidates, [&](std::uint32_t i) {
      std::uint32_t& left = seen[index().find(index().canonical(i), taken_)];
      if (left < copies) return true;
      left -= static_cast<std::uint32_t>(copies);
      return false;
    });
    return candidates;
  }

  const OperandIndex& index() { return index_ ? *index_ : index_.emplace(theory_, operands_); }

  Search& search_;
  Theory& theory_;
  const Pattern& pattern_;
  const Laws& laws_;
  const Term& subject_;
  bool is_root_;
  bool may_leave_some_;
  Next next_;
  std::vector<const Term*> operands_;
  std::vector<std::uint8_t> taken_;
  std::size_t free_count_ = 0;
  std::vector<std::uint8_t> served_;
  std::optional<OperandIndex> index_;
};

bool match_operands(Search& search, const Pattern& operation, const Term& subject, bool is_root, Next next) {
  return OperandSearch(search, operation, subject, is_root, next).run();
}

}  // namespace hoist::pack::matching
