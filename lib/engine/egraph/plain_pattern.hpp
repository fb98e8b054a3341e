#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "changes.hpp"
#include "hoist/match/detail/compiled_rule.hpp"

namespace hoist::egraph {

/// The matcher's back end for a left side of symbols, literals and variables. It joins the pattern's nodes
/// one by one over a snapshot, and can leave out the matches that an earlier snapshot had.
///
/// A match is a *row*: the class of each variable, by its slot, and then for each node of the pattern a class
/// and the position of its member.
class PlainPattern {
 public:
  [[nodiscard]] static bool suits(const pack::matching::CompiledRule& rule);
  /// `watched` are the slots of the variables of which the rule reads more than their classes.
  PlainPattern(const pack::matching::CompiledRule& rule, std::span<const std::uint32_t> watched,
               Operators& operators);

  [[nodiscard]] std::uint32_t row_size() const { return class_column(atoms_.size()); }
  [[nodiscard]] Id root(const Id* row) const { return row[variable_count_]; }
  /// The slots that it binds.
  [[nodiscard]] std::span<const std::uint32_t> slots() const { return slots_; }
  /// Whether a match depends on the smallest terms of classes.
  [[nodiscard]] bool reads_terms() const { return reads_terms_; }

  struct Scope {
    const Operators& operators;
    const Snapshot& snapshot;
    const Representatives& representatives;
    Changes& changes;
    Pulse& pulse;
    /// A match is left out if its nodes, and what it reads of its variables, last changed before this.
    Epoch since;
  };

  /// Calls `found` with each row until it returns false. Returns whether it came to the end.
  template <class Found>
  bool search(const Scope& scope, const Found& found) const {
    const std::span<const std::uint32_t> roots = scope.snapshot.with_shape(atoms_.front().shape);
    if (roots.empty()) return true;
    std::vector<Id> row(row_size());
    Search<Found> search{scope, found, row.data(), scope.snapshot.all().data()};
    const bool is_all_new = scope.since == 0;
    const Changes::Of what = reads_terms() ? Changes::Of::terms : Changes::Of::members;
    const std::span<const Epoch> below =
        is_all_new ? std::span<const Epoch>() : scope.changes.within(levels_ - 1, what);
    if (!is_all_new && reads_terms()) search.term_changes = scope.changes.within(0, what).data();
    return std::ranges::all_of(roots, [&](std::uint32_t position) {
      scope.pulse.beat();
      const Member& member = search.members[position];
      if (!is_all_new && scope.changes.at(member, below) < scope.since) return true;
      row[variable_count_] = member.owner;
      return search.enter(atoms_.data(), member, is_all_new);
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
    /// A change of its smallest term makes the match new.
    bool is_watched = false;
    std::uint32_t kinds = pack::matching::all_kinds;
  };
  struct Atom {
    Op shape;
    /// Of its class.
    std::uint32_t column;
    /// The first of its children that is known beforehand, by which its members can be looked up.
    std::uint32_t key = pack::matching::no_slot;
    /// One of its operands is.
    bool is_watched = false;
    /// It has two operands, and nothing to test of a member that has been looked up.
    bool is_simple = false;
    bool is_last = false;
    std::vector<Operand> operands = {};
    /// How far on its children stand, but for the next atom. If one cannot match, the atoms between are
    /// spared.
    std::vector<std::uint32_t> later_children = {};
  };

  template <class Found>
  struct Search {
    const Scope& scope;
    const Found& found;
    Id* row;
    const Member* members;
    const Epoch* term_changes = nullptr;

    [[gnu::always_inline]] bool enter(const Atom* atom, const Member& member, bool is_new) const {
      if (atom->is_simple) {
        row[atom->operands[0].column] = member.operands[0];
        row[atom->operands[1].column] = member.operands[1];
      } else if (!bind(*atom, member, is_new)) {
        return true;
      }
      row[atom->column + 1] = static_cast<Id>(&member - members);
      is_new = is_new || member.stamp >= scope.since;
      for (const std::uint32_t later : atom->later_children) {
        if (!scope.snapshot.may_have(row[atom[later].column], atom[later].shape)) return true;
      }
      return atom->is_last ? !is_new || found(row) : scan(atom + 1, is_new);
    }

    bool bind(const Atom& atom, const Member& member, bool& is_new) const {
      const Id* child = scope.snapshot.first_child(member);
      for (const Operand& operand : atom.operands) {
        if (!operand.binds && row[operand.column] != *child) return false;
        if (operand.kinds != pack::matching::all_kinds && !passes(operand, *child)) return false;
        is_new = is_new || (operand.is_watched && term_changes[*child] >= scope.since);
        row[operand.column] = *child++;
      }
      return true;
    }

    bool scan(const Atom* atom, bool is_new) const {
      constexpr std::size_t most_scanned = 8;
      scope.pulse.beat();
      const Id owner = row[atom->column];
      if (!is_new && atom->is_last && !atom->is_watched && scope.snapshot.newest(owner) < scope.since)
        return true;
      const std::span<const Member> all = scope.snapshot.members(owner);
      if (atom->key != 0 && atom->key != pack::matching::no_slot && all.size() > 2 * most_scanned) {
        return std::ranges::all_of(
            scope.snapshot.with_child(owner, atom->shape, atom->key, row[atom->operands[atom->key].column]),
            [&](std::uint32_t position) { return enter(atom, members[position], is_new); });
      }
      const Id key = atom->key == 0 ? row[atom->operands.front().column] : 0;
      const auto is_before = [&](const Member& member) {
        return member.shape < atom->shape || (member.shape == atom->shape && member.operands[0] < key);
      };
      auto next = all.size() > most_scanned ? std::partition_point(all.begin(), all.end(), is_before)
                                            : std::find_if_not(all.begin(), all.end(), is_before);
      for (; next != all.end() && next->shape == atom->shape && (atom->key != 0 || next->operands[0] == key);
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
  };

  [[nodiscard]] std::uint32_t class_column(std::size_t atom) const {
    return variable_count_ + 2 * static_cast<std::uint32_t>(atom);
  }

  std::uint32_t variable_count_ = 0;
  /// Each comes after its parent.
  std::vector<Atom> atoms_;
  std::vector<std::uint32_t> slots_;
  std::uint32_t levels_ = 1;
  bool reads_terms_ = false;
};

}  // namespace hoist::egraph
