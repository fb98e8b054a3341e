#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include "rules.hpp"

namespace hoist::mote::detail {
namespace {

using Arrays = std::set<const Symbol*>;

bool is_ring_passed_as_array(const Tree& call, std::size_t index) {
  if ((call->kind != Kind::call && call->kind != Kind::next) || call->symbol == nullptr) return false;
  const Tree& argument = call[index];
  return argument->kind == Kind::variable && argument->type.is_ring && argument->type.number() != nullptr &&
         !call->symbol->parameters[index]->type.is_ring;
}

/// An array parameter gets a copy of a ring. This finds where the program cannot tell the copy from the ring
/// itself: nothing writes through the parameter, and the ring does not change while the parameter is in use.
class RingSharing {
 public:
  explicit RingSharing(const Tree& root) {
    for (const Tree& function : root->children) {  // callees come first
      const Arrays& written = writes_[function->symbol] = writes_of(function);
      changed_.insert(written.begin(), written.end());
    }
    for_each_part(root, [&](const Tree& part) { note_pointers(part); });
    for (const Tree& function : root->children) judge_calls(function, {});
  }

  [[nodiscard]] bool allows(const Tree& call, std::size_t index) const {
    return is_ring_passed_as_array(call, index) &&
           !refused_.contains({call->symbol->parameters[index], call[index]->symbol});
  }

 private:
  static void add_arrays(Arrays& arrays, const Tree& part) {
    const Symbol* base = base_of(part);
    if (base != nullptr && base->type.is_array()) arrays.merge(arrays_behind(base));
  }

  [[nodiscard]] Arrays writes_of(const Tree& tree) const {
    Arrays written;
    for_each_part(tree, [&](const Tree& part) {
      if (part->kind == Kind::assign) add_arrays(written, part[0]);
      if (part->kind == Kind::call) written.merge(Arrays(writes_.at(part->symbol)));
    });
    return written;
  }

  void note_pointers(const Tree& part) {
    for (const Tree& child : part->children) {
      const bool is_pointer = child->type.is_array() && !child->type.is_ring;
      if (part->kind == Kind::address || (part->kind == Kind::foreign_call && is_pointer)) {
        add_arrays(changed_, child);
        add_arrays(pinned_, child);
      } else if ((part->kind == Kind::call || part->kind == Kind::next) && is_pointer) {
        add_arrays(pinned_, child);
      }
    }
  }

  /// `later` holds what the function may write after `tree`.
  void judge_calls(const Tree& tree, Arrays later) {
    if (tree->kind == Kind::for_loop || tree->kind == Kind::while_loop) later.merge(writes_of(tree));
    for (std::size_t index = tree->children.size(); index-- > 0;) {
      if (is_ring_passed_as_array(tree, index)) judge(tree, index, later);
      judge_calls(tree[index], is_statement(tree[index]) ? later : Arrays());
      if (tree->kind != Kind::block) continue;
      if (tree[index]->kind == Kind::return_value) later.clear();
      later.merge(writes_of(tree[index]));
    }
  }

  void judge(const Tree& call, std::size_t index, const Arrays& later) {
    const Symbol* parameter = call->symbol->parameters[index];
    // A stage's parameter is in use from `next` on, and in each stage to which it is handed.
    Arrays meanwhile = call->kind == Kind::next ? later : Arrays();
    const auto stands_for_it = [&](const Symbol* other) { return arrays_behind(other).contains(parameter); };
    for (const auto& [function, written] : writes_) {
      if (std::ranges::any_of(function->parameters, stands_for_it))
        meanwhile.insert(written.begin(), written.end());
    }
    const auto is_unsafe = [&](const Symbol* ring) {
      return ring == nullptr || pinned_.contains(ring) || meanwhile.contains(ring);
    };
    if (changed_.contains(parameter) || std::ranges::any_of(arrays_behind(call[index]->symbol), is_unsafe))
      refused_.emplace(parameter, call[index]->symbol);
  }

  /// By function, with those of its callees.
  std::map<const Symbol*, Arrays> writes_;
  /// Written anywhere, or given to C.
  Arrays changed_;
  /// Something may point at their elements, which therefore must not move.
  Arrays pinned_;
  /// Pairs of a parameter and a ring.
  std::set<std::pair<const Symbol*, const Symbol*>> refused_;
};

/// `f(r)` is `straighten(r); f(r as an array)`.
Rewrite share_ring(const RingSharing& sharing, const Tree& tree) {
  for (std::size_t index = 0; index < tree->children.size(); ++index) {
    if (!sharing.allows(tree, index)) continue;
    Node array = *tree[index];
    array.type.is_ring = false;
    const Tree straighten = make({Kind::straighten, array.place, {tree[index]}});
    return with_child(tree, index, after(straighten, make(std::move(array))));
  }
  return std::nullopt;
}

}  // namespace

Strategy<Tree> ring_rules(const Tree& root) {
  const bool has_rings = any_part(root, [](const Tree& part) { return part->type.is_ring; });
  const auto sharing = has_rings ? std::make_shared<const RingSharing>(root) : nullptr;
  return named_rule("shareRing", [sharing](const Tree& tree) {
    return sharing ? share_ring(*sharing, tree) : std::nullopt;
  });
}

}  // namespace hoist::mote::detail
