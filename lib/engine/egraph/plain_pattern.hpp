#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "hoist/match/detail/compiled_rule.hpp"
#include "representatives.hpp"

namespace hoist::egraph {

/// The matcher's back end for a left side of symbols, literals and variables. It joins the pattern's nodes
/// one by one over a snapshot, and can leave out the matches that an earlier snapshot had.
///
/// A match is a *row*: the class of each variable, by its slot, and then for each node of the pattern a class
/// and the position of its member.
class PlainPattern {
 public:
  /// Nothing if the left side is not plain.
  [[nodiscard]] static std::optional<PlainPattern> of(const pack::matching::CompiledRule& rule,
                                                      Operators& operators);

  [[nodiscard]] std::uint32_t row_size() const { return class_column(atoms_.size()); }
  [[nodiscard]] Id root(const Id* row) const { return row[variable_count_]; }
  /// The slots that it binds.
  [[nodiscard]] std::span<const std::uint32_t> slots() const { return slots_; }
  [[nodiscard]] bool tests_kinds() const { return tests_kinds_; }
  /// Whether a variable has a test that is left to the general matcher.
  [[nodiscard]] bool has_predicates() const { return has_predicates_; }

  struct Scope {
    const Operators& operators;
    const Snapshot& snapshot;
    Representatives& representatives;
    Pulse& pulse;
    /// A match is left out if all its nodes have older stamps,
    Epoch since;
    /// and, if this is set, so have the smallest terms of its variables.
    bool watches_variables;
  };

  /// Calls `found` with each row until it returns false. Returns whether it came to the end.
  template <class Found>
  bool search(const Scope& scope, const Found& found) const {
    const std::span<const std::uint32_t> roots = scope.snapshot.with_shape(atoms_.front().shape);
    if (roots.empty()) return true;
    std::vector<Id> row(row_size());
    const Search<Found> search{*this, scope, found, row.data(), scope.snapshot.all().data()};
    return std::ranges::all_of(roots, [&](std::uint32_t position) {
      const Member& member = search.members[position];
      row[variable_count_] = member.owner;
      return search.enter(atoms_.data(), member, false);
    });
  }

  /// The matched tree, from `variable(slot)` and `combine(member, children)`.
  template <class Value, class Variable, class Combine>
  [[nodiscard]] Value fold(const Id* row, const Snapshot& snapshot, const Variable& variable,
                           const Combine& combine) const {
    std::vector<Value> values(atoms_.size());
    std::vector<Value> children;
    for (std::size_t index = atoms_.size(); index-- > 0;) {
      children.clear();
      for (const Operand& operand : atoms_[index].operands)
        children.push_back(operand.column < variable_count_ ? variable(operand.column)
                                                            : values[(operand.column - variable_count_) / 2]);
      values[index] = combine(snapshot.all()[row[atoms_[index].column + 1]], std::span(children));
    }
    return values.front();
  }

 private:
  struct Operand {
    std::uint32_t column = 0;
    /// If not, the child must be what the column holds.
    bool binds = true;
    bool only_leaves = false;
    std::uint32_t kinds = pack::matching::all_kinds;
  };
  struct Atom {
    Op shape;
    /// Of its class.
    std::uint32_t column;
    /// Its first child is known beforehand, so that its members can be looked up.
    bool has_key = false;
    std::vector<Operand> operands = {};
  };

  template <class Found>
  struct Search {
    const PlainPattern& pattern;
    const Scope& scope;
    const Found& found;
    Id* row;
    const Member* members;

    bool enter(const Atom* atom, const Member& member, bool is_new) const {
      scope.pulse.beat();
      const Id* child = scope.snapshot.first_child(member);
      for (const Operand& operand : atom->operands) {
        if (!operand.binds && row[operand.column] != *child) return true;
        if (operand.kinds != pack::matching::all_kinds && !passes(operand, *child)) return true;
        row[operand.column] = *child++;
      }
      row[atom->column + 1] = static_cast<Id>(&member - members);
      is_new = is_new || member.stamp >= scope.since;
      if (atom != &pattern.atoms_.back()) return scan(atom + 1, is_new);
      return !(is_new || has_changed_variable()) || found(row);
    }

    bool scan(const Atom* atom, bool is_new) const {
      const Id owner = row[atom->column];
      if (!is_new && atom == &pattern.atoms_.back() && !scope.watches_variables &&
          scope.snapshot.newest(owner) < scope.since)
        return true;
      const Id key = atom->has_key ? row[atom->operands.front().column] : 0;
      const auto is_before = [&](const Member& member) {
        return member.shape < atom->shape || (member.shape == atom->shape && member.operands[0] < key);
      };
      const std::span<const Member> all = scope.snapshot.members(owner);
      auto next = all.size() > 8 ? std::partition_point(all.begin(), all.end(), is_before)
                                 : std::find_if_not(all.begin(), all.end(), is_before);
      for (; next != all.end() && next->shape == atom->shape && (!atom->has_key || next->operands[0] == key);
           ++next) {
        if (!enter(atom, *next, is_new)) return false;
      }
      return true;
    }

    [[nodiscard]] bool passes(const Operand& operand, Id owner) const {
      const Term& form = scope.operators.form(scope.representatives.member(owner).op);
      return (pack::matching::bit_of(form.kind()) & operand.kinds) != 0 &&
             (!operand.only_leaves || form.arity() == 0);
    }

    [[nodiscard]] bool has_changed_variable() const {
      return scope.watches_variables && std::ranges::any_of(pattern.slots_, [&](std::uint32_t slot) {
               return scope.representatives.changed(row[slot]) >= scope.since;
             });
    }
  };

  [[nodiscard]] std::uint32_t class_column(std::size_t atom) const {
    return variable_count_ + 2 * static_cast<std::uint32_t>(atom);
  }

  std::uint32_t variable_count_ = 0;
  /// Each comes after its parent.
  std::vector<Atom> atoms_;
  std::vector<std::uint32_t> slots_;
  bool tests_kinds_ = false;
  bool has_predicates_ = false;
};

}  // namespace hoist::egraph
