#pragma once

#include <algorithm>
#include <cstring>
#include <numeric>
#include <optional>
#include <vector>

#include "hoist/core/context.hpp"
#include "operand_index.hpp"
#include "search.hpp"

namespace hoist::pack::matching {

/// Shares out the operands of one sum among the parts of one pattern. At the root, an associative operator
/// may leave operands over.
template <class Nodes>
class OperandSearch {
 public:
  using Node = typename Nodes::Node;
  using Held = typename Nodes::Held;

  OperandSearch(Search<Nodes>& search, const Pattern& operation, const Node& subject, Next next)
      : search_(search),
        theory_(search.theory_),
        nodes_(search.nodes_),
        variables_(search.rule_.variables),
        pattern_(operation),
        laws_(*operation.laws),
        subject_(subject),
        is_root_(operation.is_root),
        may_leave_some_(is_root_ && laws_.associative && !operation.has_run),
        next_(next) {}

  bool run() {
    if (!nodes_.is_sum(subject_, laws_) && (is_root_ || !search_.rule_.has_units)) return fail_on_shape();
    for (const Pattern& child : pattern_.children) add_parts(child, parts_);
    if (share_out({})) return true;
    if (opened_.went_through_unit && pattern_.spells_unit && share_out({.through_units = false})) return true;
    // `a + b` is also `(a + b) + 0`. With associativity, a variable that takes both finds that match.
    return laws_.unit && !laws_.associative && !is_root_ && share_out({.open = false});
  }

  /// Serves the variables that it left waiting.
  bool resume(Next next) {
    const hoist::detail::Override<Next> then(next_, next);
    const hoist::detail::Override<bool> resumed(is_resumed_, true);
    return serve_any();
  }

  /// `result` in the place of the first operand that was taken, among those that were not.
  [[nodiscard]] Node with_operands_left(Node result) const {
    if (free_count_ == 0) return result;
    Few<Held> operands;
    operands.reserve(free_count_ + 1);
    bool placed = theory_.is_unit(result, laws_);
    for (std::size_t first = 0; first < operands_.size();) {
      const void* taken = std::memchr(taken_.data() + first, 1, taken_.size() - first);
      const std::size_t end =
          taken == nullptr
              ? taken_.size()
              : static_cast<std::size_t>(static_cast<const std::uint8_t*>(taken) - taken_.data());
      operands.insert(operands.end(), operands_.data() + first, operands_.data() + end);
      if (taken != nullptr && !std::exchange(placed, true)) operands.push_back(result);
      first = end + 1;
    }
    return theory_.join_result(laws_, operands, opened_.uniform);
  }

 private:
  using Reason = NearMiss::Reason;
  using Form = Pattern::Form;
  using Parts = Few<const Pattern*>;

  /// A sum up to this length is scanned, and so is a longer one the first few times.
  static constexpr std::size_t short_sum = 8;
  static constexpr std::size_t scans_before_index = 3;

  void add_parts(const Pattern& part, Parts& parts) const {
    if (part.laws != &laws_ || !laws_.associative || part.is_decorated()) return parts.push_back(&part);
    for (const Pattern& child : part.children) add_parts(child, parts);
  }

  bool share_out(Flattening how) {
    operands_.clear();
    equal_operands_.reset();
    by_content_.reset();
    passing_.clear();
    how.kept_units = pattern_.written_units;
    how.agreeing = pattern_.attribute_names;
    theory_.flatten(subject_, laws_, operands_, how);
    opened_ = how;
    if (is_root_ && !how.met_unit && !how.went_through_unit) search_.plain_root_operands_ = operands_.size();
    if (operands_.size() < needed_by(parts_)) return fail_on_shape();
    taken_.assign(operands_.size(), 0);
    free_count_ = operands_.size();
    is_short_ = operands_.size() <= parts_.size();
    if (laws_.commutative) return serve_any();
    const std::size_t starts = may_leave_some_ ? std::max<std::size_t>(operands_.size(), 1) : 1;
    for (std::size_t start = 0; start < starts; ++start) {
      if (serve_in_order(0, start)) return true;
    }
    return false;
  }

  bool fail_on_shape() { return search_.fail(Reason::shape, &pattern_, subject_); }

  /// Every part of the pattern has its operands.
  bool finish() {
    // A rule that rewrote a single operand of a sum, or none, could do so for ever.
    if (free_count_ != 0 && (!may_leave_some_ || operands_.size() - free_count_ < 2)) return fail_on_shape();
    if (!is_root_) return next_();
    const hoist::detail::Override<const OperandSearch*> matched(search_.root_sum_, this);
    if (pattern_.aliases.empty() || free_count_ == 0)
      return search_.match_each(pattern_.aliases, subject_, next_);
    Few<Held> taken;
    for (std::size_t i = 0; i < operands_.size(); ++i) {
      if (taken_[i] != 0) taken.push_back(operands_[i]);
    }
    return search_.match_each(pattern_.aliases, theory_.join(laws_, taken, opened_.uniform), next_);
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
    return part.is_variable() && search_.bindings_[part.slot].bound;
  }

  [[nodiscard]] std::size_t needed_by(std::span<const Pattern* const> parts) const {
    return laws_.unit ? 0
                      : parts.size() -
                            static_cast<std::size_t>(std::ranges::count(parts, Form::run, &Pattern::form));
  }

  [[nodiscard]] bool may_take(const Pattern& variable, std::size_t count) const {
    if (variable.form == Form::run || count == 1) return true;
    return count == 0 ? static_cast<bool>(laws_.unit)
                      : laws_.associative && !variable.only_leaves && !variables_[variable.slot].only_leaves;
  }

  /// Calls `use` with the operands that a bound variable stands for here.
  template <class Use>
  bool with_operands_of(const Pattern& variable, const Use& use) {
    const typename Search<Nodes>::Progress entered(search_);
    if (!variable.is_decorated()) return with_bound_operands(variable, use);
    return search_.match(variable, search_.bound(variable.slot),
                         [&] { return with_bound_operands(variable, use); });
  }

  template <class Use>
  bool with_bound_operands(const Pattern& variable, const Use& use) {
    const std::span<const Node> bound = search_.bindings_[variable.slot].run();
    if (bound.size() == 1 && variable.depth() == 0 && theory_.laws_at(bound[0]) == nullptr &&
        !theory_.is_unit(bound[0], laws_)) {
      const Held& only = bound[0];
      return use(std::span(&only, 1));
    }
    std::vector<Node> values(bound.begin(), bound.end());
    Few<Held> wanted;
    for (Node& value : values) {
      if (const Term* term = Nodes::term(value))
        value = Node{place(*term, variable.source.children(), variable.depth())};
      Flattening how{.open = false};
      theory_.flatten(value, laws_, wanted, how);
    }
    return use(std::span<const Held>(wanted));
  }

  /// Binds a free variable to some operands, and takes them.
  bool give(const Pattern& variable, std::span<const std::uint32_t> indices, Next next) {
    const auto take = [&] { return taking(indices, next); };
    if (variable.form == Form::variable && indices.size() == 1)
      return search_.match(variable, operands_[indices[0]], take);
    Few<Held> group;
    group.reserve(indices.size());
    for (const std::uint32_t index : indices) group.push_back(operands_[index]);
    if (variable.form == Form::run)
      return search_.match_run(variable, std::vector<Node>(group.begin(), group.end()), true, take);
    const Node sum = theory_.join(laws_, group, opened_.uniform);
    return sum && search_.match(variable, sum, take);
  }

  /// `?k * ?x` is `?x` where `?k` is 1, and may then take any number of operands. Puts each part that can
  /// survive in that way at `position` of the parts, in turn.
  bool collapse(const Pattern& part, std::size_t position, Next next) {
    if (!part.may_collapse() || !(laws_.associative || laws_.unit) || !search_.may_group())
      return fail_on_shape();
    const Node unit = nodes_.of(part.laws->unit);
    for (std::size_t index = part.children.size(); index-- > 0;) {
      const Pattern& survivor = part.children[index];
      if (survivor.form != Form::variable && survivor.form != Form::operation) continue;
      const auto serve = [&] {
        Parts parts(parts_.begin(), parts_.begin() + static_cast<std::ptrdiff_t>(position));
        add_parts(survivor, parts);
        parts.insert(parts.end(),
                     parts_.begin() + static_cast<std::ptrdiff_t>(position + (laws_.commutative ? 0 : 1)),
                     parts_.end());
        parts_.swap(parts);
        const bool done = next();
        parts_.swap(parts);
        return done;
      };
      if (vanish(part.children, survivor, unit, serve)) return true;
    }
    return fail_on_shape();
  }

  /// Whether a part that is no variable may take a group: `?m @ (a + b)` in a sum.
  bool may_span(const Pattern& part) {
    const auto is_sum = [&](const Pattern& one) { return one.laws == &laws_ || one.form == Form::variable; };
    return laws_.associative &&
           (part.form == Form::either ? std::ranges::any_of(part.children, is_sum) : is_sum(part)) &&
           search_.may_group();
  }

  /// Whether each of its parts takes just one operand.
  static bool is_flat(const Pattern& sum) {
    return std::ranges::all_of(sum.children, [](const Pattern& part) {
      return part.is_variable() ? part.only_leaves : !part.has_choice;
    });
  }

  bool vanish(std::span<const Pattern> parts, const Pattern& survivor, const Node& unit, Next next) {
    if (parts.empty()) return next();
    const auto rest = [&] { return vanish(parts.subspan(1), survivor, unit, next); };
    if (parts.data() == &survivor) return rest();
    return parts[0].form == Form::run ? search_.match_run(parts[0], {}, true, rest)
                                      : search_.match(parts[0], unit, rest);
  }

  // Without commutativity: each part takes the next operands.

  bool serve_in_order(std::size_t child, std::size_t position) {
    if (child == parts_.size()) return finish();
    theory_.spend(1);
    const Pattern& part = *parts_[child];
    const std::size_t left = operands_.size() - position;
    const auto stretch = [&](std::size_t length) {
      Indices indices(length);
      std::iota(indices.begin(), indices.end(), static_cast<std::uint32_t>(position));
      return indices;
    };
    const auto go_on = [&](std::size_t length) {
      return [&, length] { return serve_in_order(child + 1, position + length); };
    };
    if (!part.is_variable()) {
      const auto take_one = [&] { return taking(stretch(1), go_on(1)); };
      return (left > 0 && search_.match(part, operands_[position], take_one)) ||
             collapse(part, child, [&] { return serve_in_order(child, position); }) ||
             (may_span(part) && std::ranges::any_of(stretch(left), [&](std::uint32_t last) {
                return last > position &&
                       give(part, stretch(last + 1 - position), go_on(last + 1 - position));
              }));
    }
    if (is_bound(part)) {
      return with_operands_of(part, [&](std::span<const Held> wanted) {
        const auto equal = [&](const Node& a, const Node& b) { return theory_.equal(a, b); };
        if (wanted.size() > left ||
            !std::equal(wanted.begin(), wanted.end(), operands_.data() + position, equal))
          return search_.fail(Reason::clash, &part, subject_, true);
        return taking(stretch(wanted.size()), go_on(wanted.size()));
      });
    }
    const auto attempt = [&](std::size_t length) {
      return may_take(part, length) && give(part, stretch(length), go_on(length));
    };
    if (child + 1 == parts_.size() && !may_leave_some_) return attempt(left) || fail_on_shape();
    const std::size_t most =
        left - std::min(left, needed_by(std::span<const Pattern* const>(parts_).subspan(child + 1)));
    return for_each_size(part, most, attempt) || fail_on_shape();
  }

  /// Tries `attempt(size)` for one operand, then for more up to `most`, then for none. A run starts with
  /// none.
  template <class Attempt>
  bool for_each_size(const Pattern& variable, std::size_t most, const Attempt& attempt) {
    const bool is_run = variable.form == Form::run;
    if ((is_run && attempt(0)) || (most >= 1 && attempt(1))) return true;
    if (most >= 2 && may_take(variable, 2) && (is_run || search_.may_group())) {
      for (std::size_t size = 2; size <= most; ++size) {
        if (attempt(size)) return true;
      }
    }
    return !is_run && laws_.unit && attempt(0);
  }

  // With commutativity: the most constrained part first.

  /// Less is sooner. Where there are no more operands than parts, variables are served as they are written.
  std::size_t rank_of(const Pattern& part) {
    if (is_bound(part)) return 0;
    if (!part.is_variable()) return part.form == Form::ground ? 2 : part.has_choice ? 4 : 3;
    constexpr std::size_t unguarded = SIZE_MAX / 2;
    if (part.form == Form::run) return unguarded + (part.takes_anything(variables_) ? 4000 : 2000);
    if (is_short_) return unguarded + part.source.arity();
    if (!is_guarded(part))
      return unguarded + part.source.arity() + (part.takes_anything(variables_) ? 3000 : 0);
    const std::size_t count = passing(part).size();
    return count == 0 && !laws_.unit && !may_take(part, 2) ? 1 : 5 + count;
  }

  [[nodiscard]] bool is_guarded(const Pattern& variable) const {
    return variable.has_test() || !variables_[variable.slot].guards.empty();
  }

  /// The operands that a variable's guards accept.
  const Indices& passing(const Pattern& variable) {
    passing_.resize(variables_.size());
    std::optional<Indices>& known = passing_[variable.slot];
    if (known) return *known;
    known.emplace();
    theory_.spend(operands_.size());
    for (std::uint32_t i = 0; i < operands_.size(); ++i) {
      if (search_.match(variable, operands_[i], [] { return true; })) known->push_back(i);
    }
    return *known;
  }

  /// Ranking a variable tries its guards, and a near miss reports the first that fails. Going backwards makes
  /// that the guard of the last variable, as if the earlier ones had been served.
  std::ptrdiff_t most_constrained() {
    std::size_t best = parts_.size() - 1;
    auto least = rank_of(*parts_[best]);
    for (std::size_t i = best; i-- > 0;) {
      const auto rank = rank_of(*parts_[i]);
      if (least < rank) continue;
      least = rank;
      best = i;
    }
    return static_cast<std::ptrdiff_t>(best);
  }

  bool serve_any() {
    if (parts_.empty()) return finish();
    const std::ptrdiff_t chosen = parts_.size() == 1 ? 0 : most_constrained();
    const Pattern& part = *parts_[static_cast<std::size_t>(chosen)];
    parts_.erase(parts_.begin() + chosen);
    bool waits = false;
    const bool done = !part.is_variable() ? serve_rigid(part)
                      : is_bound(part)    ? serve_bound(part)
                                          : serve_free(part, waits);
    parts_.insert(parts_.begin() + chosen, &part);
    if (done || !waits) return done;
    search_.waiting_.push_back(this);
    const bool settled = next_();
    search_.waiting_.pop_back();
    return settled;
  }

  bool serve_rigid(const Pattern& part) {
    const auto rest = [&] { return serve_any(); };
    const bool needs_head = part.form == Form::node && search_.obstacle_ == nullptr;
    const auto attempt = [&](std::uint32_t i) {
      if (needs_head && !nodes_.has_members(operands_[i]) && nodes_.arity(operands_[i]) != 2 &&
          !nodes_.answers_to(operands_[i], part.source))
        return false;
      return taken_[i] == 0 && search_.match(part, operands_[i], [&] { return taking({&i, 1}, rest); });
    };
    if (const std::optional<Indices> candidates = holders_of_bound_values(part)) {
      theory_.spend(candidates->size() + 1);
      if (std::ranges::any_of(*candidates, attempt)) return true;
    } else {
      theory_.spend(operands_.size());
      for (std::uint32_t i = 0; i < operands_.size(); ++i) {
        if (attempt(i)) return true;
      }
    }
    if (!may_span(part)) return collapse(part, 0, rest);
    Indices free;
    for (std::uint32_t i = 0; i < operands_.size(); ++i) {
      if (taken_[i] == 0) free.push_back(i);
    }
    return give_subsets(part, free,
                        part.form == Form::operation && is_flat(part) ? part.children.size() : free.size());
  }

  /// The few operands that hold what the variables in `part` are bound to; nothing if all must be tried.
  std::optional<Indices> holders_of_bound_values(const Pattern& part) {
    if (operands_.size() <= short_sum || part.held_variables.empty() || search_.obstacle_ != nullptr ||
        ++rigid_scans_ <= scans_before_index)
      return std::nullopt;
    std::optional<Indices> candidates;
    for (const std::uint32_t slot : part.held_variables) {
      if (!search_.bindings_[slot].bound) continue;
      if (!by_content_) {
        by_content_.emplace(theory_.rule());
        for (std::uint32_t i = 0; i < operands_.size(); ++i)
          by_content_->add(i, nodes_.view_under(theory_.rule(), operands_[i]));
        by_content_->close();
      }
      by_content_->narrow(nodes_.view_under(theory_.rule(), search_.bound(slot)), candidates);
    }
    return candidates;
  }

  std::uint32_t find_free(const Node& wanted) {
    // A scan that has to look into an operand costs about as much as the index.
    const Term* term = Nodes::term(wanted);
    const bool is_simple = term != nullptr && is_free_of_laws(*term, theory_.rule());
    if (equal_operands_ ||
        (operands_.size() > short_sum &&
         (!is_simple || ++equality_scans_ > (search_.rule_.has_units ? 1 : scans_before_index))))
      return equal_operands().find(theory_.canonical(wanted), taken_);
    // Without units, only an equal term can equal one that has no operator with laws.
    const bool only_equal = is_simple && !search_.rule_.has_units;
    for (std::uint32_t i = 0; i < operands_.size(); ++i) {
      if (taken_[i] != 0) continue;
      const Term* operand = Nodes::term(operands_[i]);
      // No law can change the head of a node that has not two children.
      if (is_simple && operand != nullptr && operand->head() != term->head() && operand->arity() != 2)
        continue;
      const bool is_as_written =
          operand != nullptr && (only_equal || (is_simple && operand->size() <= term->size()));
      if (is_as_written ? *operand == *term : theory_.equal(wanted, operands_[i])) return i;
    }
    return no_operand;
  }

  bool serve_bound(const Pattern& variable) {
    return with_operands_of(variable, [&](std::span<const Held> wanted) {
      theory_.spend(wanted.size());
      const Scratch<std::uint32_t, 4> found(wanted.size());
      std::size_t count = 0;
      for (; count < wanted.size() && (found[count] = find_free(wanted[count])) != no_operand; ++count)
        taken_[found[count]] = 1;
      for (const std::uint32_t position : found.all().first(count)) taken_[position] = 0;
      return count == wanted.size() ? taking(found.all(), [&] { return serve_any(); })
                                    : search_.fail(Reason::clash, &variable, subject_, true);
    });
  }

  /// Sets `waits` if the variable might take a group, which the rest of the pattern will narrow down.
  bool serve_free(const Pattern& variable, bool& waits) {
    Parts others;
    std::ranges::copy_if(parts_, std::back_inserter(others), [&](const Pattern* part) {
      return !part->is_variable() || part->slot != variable.slot || part->source != variable.source;
    });
    const std::size_t copies = 1 + parts_.size() - others.size();
    const auto rest = [&] { return serve_any(); };
    if (others.empty() && !may_leave_some_) {
      if (!may_take(variable, free_count_ / copies) && search_.obstacle_ == nullptr) return false;
      const Indices all = candidates_for(variable, copies, false);
      return ((all.size() < 2 ? may_take(variable, all.size())
                              : variable.form == Form::run || laws_.associative) &&
              give(variable, all, rest)) ||
             fail_on_shape();
    }
    const std::size_t most = std::min((free_count_ - std::min(free_count_, needed_by(others))) / copies,
                                      largest_group(variable, others));
    const auto takes_anything = [&](const Pattern* part) { return part->takes_anything(variables_); };
    const bool any_will_do = !search_.wants_all_ && pattern_.aliases.empty() && takes_anything(&variable) &&
                             std::ranges::all_of(others, takes_anything);
    const auto attempt = [&](std::size_t size) {
      if (size == 0) return give(variable, {}, rest);
      if (size == 1) {
        for (const std::uint32_t index : candidates_for(variable, copies, true)) {
          if (give(variable, {&index, 1}, rest)) return true;
          if (any_will_do) break;
        }
        return false;
      }
      if (size > 2) return false;
      waits = !is_resumed_ && variables_[variable.slot].occurrences > copies;
      return !waits && give_groups(variable, copies, most);
    };
    return for_each_size(variable, std::min<std::size_t>(most, 2), attempt) || fail_on_shape();
  }

  /// The most operands that it is any use to give a variable.
  [[nodiscard]] std::size_t largest_group(const Pattern& variable, const Parts& others) const {
    if (search_.wants_all_ || (is_root_ && !pattern_.aliases.empty())) return SIZE_MAX;
    const auto takes_rest = [&](const Pattern* part) {
      return part->takes_anything(variables_) && (laws_.associative || part->form == Form::run);
    };
    const bool is_relieved = variable.takes_anything(variables_)
                                 ? may_leave_some_ || std::ranges::any_of(others, takes_rest)
                                 : variables_[variable.slot].needs_no_sum_of == &laws_;
    // At the root a match needs two operands, and the other parts may have none.
    return !is_relieved ? SIZE_MAX : may_leave_some_ && laws_.unit ? 2 : 1;
  }

  bool give_groups(const Pattern& variable, std::size_t copies, std::size_t most) {
    Indices candidates = candidates_for(variable, copies, false);
    if (variables_[variable.slot].only_constants)
      erase_from(candidates, [&](std::uint32_t i) { return !is_arithmetic(nodes_.view(operands_[i])); });
    for (OperandSearch* other : search_.waiting_) {
      const auto is_it = [&](const Pattern* part) {
        return part->is_variable() && part->slot == variable.slot && part->depth() == 0;
      };
      if (variable.depth() != 0 || variable.form == Form::run || std::ranges::none_of(other->parts_, is_it))
        continue;
      if (&other->laws_ != &laws_) return give_an_operand_of(*other, variable);
      erase_from(candidates, [&](std::uint32_t i) { return other->find_free(operands_[i]) == no_operand; });
    }
    return give_subsets(variable, candidates, most);
  }

  bool give_subsets(const Pattern& variable, const Indices& candidates, std::size_t most) {
    Indices twin_before(candidates.size());
    Indices last(operands_.size(), no_operand);
    for (std::uint32_t i = 0; i < candidates.size(); ++i)
      twin_before[i] = std::exchange(last[first_equal_to(candidates[i])], i);
    for (std::size_t size = 2; size <= std::min(most, candidates.size()); ++size) {
      const auto attempt = [&](const Indices& subset) {
        return give(variable, subset, [&] { return serve_any(); });
      };
      if (for_each_subset(candidates, twin_before, size, attempt)) return true;
    }
    return false;
  }

  static bool is_arithmetic(const Term& operand) try {
    return evaluate_constant(operand) || exact_value(operand);
  } catch (const NumberTooLarge&) {
    return true;
  }

  /// A sum under this operator is a single operand under another.
  bool give_an_operand_of(OperandSearch& other, const Pattern& variable) {
    for (std::size_t i = 0; i < other.operands_.size(); ++i) {
      if (other.taken_[i] == 0 &&
          search_.match(variable, other.operands_[i], [&] { return serve_bound(variable); }))
        return true;
    }
    return false;
  }

  /// The free operands that a variable may take, if it needs `copies` of each: one of every so many equal
  /// ones. If it is to take one `singly`, its guards have their say.
  Indices candidates_for(const Pattern& variable, std::size_t copies, bool singly) {
    Indices candidates;
    if (singly && !is_short_ && variable.form == Form::variable && is_guarded(variable)) {
      candidates = passing(variable);
    } else {
      candidates.resize(operands_.size());
      std::iota(candidates.begin(), candidates.end(), 0);
    }
    theory_.spend(candidates.size());
    erase_from(candidates, [&](std::uint32_t i) {
      const Term* term = variable.depth() != 0 ? Nodes::term(operands_[i]) : nullptr;
      return taken_[i] != 0 || (term != nullptr && !in_scope(variable, *term));
    });
    if (copies == 1) return candidates;
    Indices left(operands_.size());
    for (const std::uint32_t i : candidates) ++left[first_equal_to(i)];
    erase_from(candidates, [&](std::uint32_t i) { return left[first_equal_to(i)]-- % copies != 0; });
    return candidates;
  }

  std::uint32_t first_equal_to(std::uint32_t index) {
    return equal_operands().find(equal_operands().canonical(index), taken_);
  }

  const EqualOperands& equal_operands() {
    if (equal_operands_) return *equal_operands_;
    std::vector<Term> canonical;
    canonical.reserve(operands_.size());
    for (const Node& operand : operands_) canonical.push_back(theory_.canonical(operand));
    return equal_operands_.emplace(std::move(canonical));
  }

  Search<Nodes>& search_;
  Theory<Nodes>& theory_;
  Nodes& nodes_;
  const Variables& variables_;
  const Pattern& pattern_;
  const Laws& laws_;
  const Node& subject_;
  bool is_root_;
  bool may_leave_some_;
  bool is_short_ = false;
  bool is_resumed_ = false;
  Next next_;
  /// With commutativity, only those that are still to be served.
  Parts parts_;
  Few<Held> operands_;
  Flattening opened_;
  Few<std::uint8_t> taken_;
  std::size_t free_count_ = 0;
  std::vector<std::optional<Indices>> passing_;
  std::optional<EqualOperands> equal_operands_;
  std::optional<OperandsByContent> by_content_;
  std::size_t equality_scans_ = 0;
  std::size_t rigid_scans_ = 0;
};

}  // namespace hoist::pack::matching
