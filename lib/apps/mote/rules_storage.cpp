#include <algorithm>
#include <set>

#include "hoist/core/choice.hpp"
#include "operators.hpp"
#include "rules.hpp"

namespace hoist::mote::detail {
namespace {

/// Reading an element costs no arithmetic.
bool is_stored_array(const Tree& tree) {
  return tree->kind == Kind::transpose || tree->kind == Kind::cast ? is_stored_array(tree[0])
                                                                   : base_of(tree) != nullptr;
}

/// Cheap to repeat, and the same throughout an array statement.
bool is_steady_scalar(const Tree& tree) {
  return is_literal(tree) || (tree->kind == Kind::variable && !tree->symbol->address);
}

class StorageRules {
 public:
  StorageRules(Program& program, bool fuse) : program_(program), fuse_(fuse) {}

  /// A list of constants becomes a table in read-only memory; any other fills a temporary.
  [[nodiscard]] Rewrite store_list(const Tree& tree) const {
    if (tree->kind != Kind::list) return std::nullopt;
    const bool is_constant = std::ranges::all_of(tree->children, is_literal);
    Symbol& symbol =
        program_.add_temporary(tree->type, tree->place, is_constant ? Role::table : Role::temporary);
    const Tree array = variable(symbol, tree->place);
    if (is_constant) {
      symbol.value = tree;
      symbol.is_const = true;
      return array;
    }
    Trees statements;
    for (const Tree& value : tree->children) {
      Tree target = array;
      while (target->type.is_array()) {
        const std::int64_t index =
            std::ssize(statements) / target->type.row().count() % target->type.shape.front();
        target = element_of(target, integer_literal(index, tree->place));
      }
      statements.push_back(assignment(target, convert(value, symbol.type.element)));
    }
    return after(block_of(std::move(statements), tree->place), array);
  }

  /// `v = v - v[0]` and `v = v / sum(v)` need the number once, before any element changes.
  [[nodiscard]] Rewrite hoist_scalar(const Tree& tree) const {
    if (!is_elementwise(tree) && !(tree->kind == Kind::assign && tree[0]->type.is_array()))
      return std::nullopt;
    return store_first(tree, [&](std::size_t index) {
      return !tree[index]->type.is_array() && !is_steady_scalar(tree[index]);
    });
  }

  /// Likewise the subscript that picks a row, or that fusion would copy.
  [[nodiscard]] Rewrite hoist_subscript(const Tree& tree) const {
    if (tree->kind != Kind::index || !tree[0]->type.is_array() || is_steady_scalar(tree[1]))
      return std::nullopt;
    if (!tree->type.is_array() && base_of(tree) != nullptr) return std::nullopt;
    return with_child(tree, 1, program_.stored(convert(tree[1], "int")));
  }

  /// In `w * (a + b)`, fusion would add `a` and `b` again for each row of `w`.
  [[nodiscard]] Rewrite store_operand(const Tree& tree) const {
    const bool computes = is_elementwise(tree) || tree->kind == Kind::product || tree->kind == Kind::reduce ||
                          tree->kind == Kind::transpose;
    if (!computes) return std::nullopt;
    return store_first(tree, [&](std::size_t index) {
      const Tree& operand = tree[index];
      return operand->type.is_array() &&
             (fuse_ ? is_reread(tree, index) && !is_stored_array(operand) : base_of(operand) == nullptr);
    });
  }

  /// A function takes an array in memory, with its elements in order.
  [[nodiscard]] Rewrite store_argument(const Tree& tree) const {
    if (tree->kind != Kind::call && tree->kind != Kind::next && tree->kind != Kind::foreign_call)
      return std::nullopt;
    return store_first(tree, [&](std::size_t index) {
      const Tree& argument = tree[index];
      const bool takes_ring = tree->symbol != nullptr && tree->symbol->parameters[index]->type.is_ring;
      if (argument->type.is_array() && argument->type.number() == nullptr) return false;
      return argument->type.is_array() &&
             (base_of(argument) == nullptr || (argument->type.is_ring && !takes_ring));
    });
  }

  /// `v = v * w + b` would read elements that it has just overwritten. Element-wise operands are safe: two
  /// rows of one shape are the same or apart.
  [[nodiscard]] Rewrite break_alias(const Tree& tree) const {
    if (tree->kind != Kind::assign || !tree[0]->type.is_array()) return std::nullopt;
    const Symbol* target = base_of(tree[0]);
    if (target->role == Role::temporary) return std::nullopt;
    const std::set<const Symbol*> written = arrays_behind(target);
    const auto may_be_target = [&](const Tree& part) {
      if (part->kind != Kind::variable || !part->type.is_array()) return false;
      return !fuse_ || std::ranges::any_of(arrays_behind(part->symbol),
                                           [&](const Symbol* read) { return written.contains(read); });
    };
    const bool reads_out_of_step = any_part(tree[1], [&](const Tree& part) {
      return (part->kind == Kind::product || part->kind == Kind::transpose) && any_part(part, may_be_target);
    });
    if (!reads_out_of_step) return std::nullopt;
    return with_child(tree, 1, program_.stored(tree[1]));
  }

 private:
  [[nodiscard]] Rewrite store_first(const Tree& tree,
                                    const std::function<bool(std::size_t)>& needs_storing) const {
    for (std::size_t index = 0; index < tree->children.size(); ++index) {
      if (needs_storing(index)) return with_child(tree, index, program_.stored(tree[index]));
    }
    return std::nullopt;
  }

  Program& program_;
  bool fuse_;
};

}  // namespace

Strategy<Tree> storage_rules(Program& program, bool fuse) {
  const auto one_rule = [rules = StorageRules(program, fuse)](
                            std::string_view name, Rewrite (StorageRules::*rewrite)(const Tree&) const) {
    return named_rule(name, [rules, rewrite](const Tree& tree) { return (rules.*rewrite)(tree); });
  };
  return one_rule("storeList", &StorageRules::store_list) |
         one_rule("hoistScalar", &StorageRules::hoist_scalar) |
         one_rule("hoistSubscript", &StorageRules::hoist_subscript) |
         one_rule("storeOperand", &StorageRules::store_operand) |
         one_rule("storeArgument", &StorageRules::store_argument) |
         one_rule("breakAlias", &StorageRules::break_alias);
}

}  // namespace hoist::mote::detail
