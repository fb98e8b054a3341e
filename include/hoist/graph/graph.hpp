#pragma once

/// \file
/// What an SSA or dataflow IR tells hoist, so that rules can rewrite it in place.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "hoist/term/term.hpp"

namespace hoist {
namespace graph {

/// An address, or a number from 1 whose top bit is clear.
template <class Tag>
struct Handle {
  /// The address or the number, which is 0 for the null handle.
  std::uintptr_t id = 0;

  /// The null handle.
  Handle() = default;
  /// The handle with this number.
  explicit Handle(std::uintptr_t number) : id(number) {}
  /// The handle for an object of the IR.
  template <class T>
  Handle(T* address) : id(reinterpret_cast<std::uintptr_t>(address)) {}

  /// The object whose address it holds, which must be a `T`.
  template <class T>
  [[nodiscard]] T* as() const {
    return reinterpret_cast<T*>(id);  // NOLINT(*-int-to-ptr)
  }
  /// False for the null handle.
  explicit operator bool() const { return id != 0; }
  /// Whether they refer to the same thing.
  friend bool operator==(Handle, Handle) = default;
};

/// A result of an operation, an argument, or a constant.
using Value = Handle<struct ValueTag>;
/// An operation.
using Op = Handle<struct OpTag>;

/// One place where a value is an operand.
struct Use {
  /// The operation that uses the value.
  Op user;
  /// Which of its operands the value is.
  std::size_t index = 0;
};

/// What an operation does beside computing its results, and so what a rule may do with it.
enum class Effects : std::uint8_t {
  none,   ///< it may be moved, copied and erased
  reads,  ///< it is never moved or copied, but is erased if nothing uses it
  writes  ///< it is never moved, copied or erased: a store, a call, a branch or an output
};

/// An operation or a constant that a rule wants.
struct Draft {
  /// A literal, a list of literals or a symbol, with the attributes that the rule wrote, less `type`.
  Term label;
  /// The operands of the new operation, in order.
  std::span<const Value> operands;
  /// The type that was written, or else the one that its place suggests. Null if neither is known.
  Term type;
};

/// What an operation on constants comes to. Both members are null if that is not known.
struct Folded {
  Value value = {};   ///< a value that is there already, or a constant that is no operation
  Term literal = {};  ///< or else a number, which is made as a rule's would be
};

/// The members of an adapter. A type is any term, usually a symbol such as `i32`.
class Ir {
 public:
  Ir() = default;
  Ir(const Ir&) = delete;
  Ir& operator=(const Ir&) = delete;
  virtual ~Ir() = default;

  /// All operations, those in regions too, with definitions before their uses wherever no cycle forbids it.
  [[nodiscard]] virtual std::vector<Op> operations() = 0;
  /// The operation that gives a value. It is null for an argument, and for a constant that is no operation.
  [[nodiscard]] virtual Op definition(Value value) = 0;
  /// The symbol by which packs name the operation.
  [[nodiscard]] virtual term::Symbol name(Op op) = 0;
  /// The number of its operands.
  [[nodiscard]] virtual std::size_t operand_count(Op op) = 0;
  /// One of its operands, counting from 0.
  [[nodiscard]] virtual Value operand(Op op, std::size_t index) = 0;
  /// Appends the uses of a value. It may stop after `most`.
  virtual void uses(Value value, std::vector<Use>& out, std::size_t most) = 0;
  /// What the operation does beside computing its results.
  [[nodiscard]] virtual Effects effects(Op op) = 0;

  /// Makes the draft just before `place`, at its source location, and gives its first result. Gives null
  /// for what would have effects. Throws `support::InputError` if it would be ill-formed.
  [[nodiscard]] virtual Value create(const Draft& draft, Op place) = 0;
  /// Makes `value` the operand at `use`.
  virtual void set_operand(Use use, Value value) = 0;
  /// Erases an operation. Nothing uses it, except operations of a dead cycle, which are erased next.
  virtual void erase(Op op) = 0;

  // The rest have defaults, which suit one block of untyped operations with one result each.

  /// The number of its results.
  [[nodiscard]] virtual std::size_t result_count(Op /*op*/) { return 1; }
  /// One of its results, counting from 0.
  [[nodiscard]] virtual Value result(Op op, std::size_t /*index*/) { return Value(op.id); }
  /// What a constant matches as: a literal, or a symbol such as `poison`. Null for any other value.
  [[nodiscard]] virtual Term literal(Value /*value*/) { return {}; }
  /// Whether two values are constants that can stand for each other. By default, equal numbers of one type.
  [[nodiscard]] virtual bool are_equal_constants(Value left, Value right);
  /// The type of a value, or null if it has none.
  [[nodiscard]] virtual Term type(Value /*value*/) { return {}; }
  /// All that `create` needs to make the operation again, each as the call `name(value)`.
  [[nodiscard]] virtual std::vector<Term> attributes(Op /*op*/) { return {}; }
  /// One of those, a default, or something that follows from the type. Null if there is none.
  [[nodiscard]] virtual Term attribute(Value value, term::Symbol name);
  /// The type for a new operand of `user`. Those of its operands that are not made yet are null. By default,
  /// that of another operand, or else of the result.
  [[nodiscard]] virtual Term operand_type(const Draft& user, std::size_t index);
  /// Why one value cannot replace another, though `type` does not tell them apart; or nothing.
  [[nodiscard]] virtual std::string misfit(Value /*old_value*/, Value /*new_value*/) { return {}; }
  /// Whether a pack may name this operation, and this attribute of it unless that is empty. With an empty
  /// operation: whether any value may have the attribute.
  [[nodiscard]] virtual bool knows(term::Symbol /*operation*/, term::Symbol /*attribute*/) { return true; }

  /// Whether its operands need not dominate it. Every cycle must have such an operation.
  [[nodiscard]] virtual bool is_phi(Op /*op*/) { return false; }
  /// Whether the value may be used just before `place`. The default searches `operations()`.
  [[nodiscard]] virtual bool dominates(Value value, Op place);
  /// Appends the operations in its regions, at any depth. Erasing it erases them.
  virtual void nested(Op /*op*/, std::vector<Op>& /*out*/) {}
  /// Redirects all uses. Override it to carry over names and debug information.
  virtual void replace(Value from, Value to);
  /// The IR's own evaluation, for the rule `foldConstants`. It must add no operation.
  [[nodiscard]] virtual Folded fold(Value /*value*/) { return {}; }

  /// One line in the IR's own syntax, for traces. A value's name must not change during a run.
  [[nodiscard]] virtual std::string print(Op op);
  /// The name of a value, or a constant, in the IR's own syntax.
  [[nodiscard]] virtual std::string print(Value value);
  /// A line to list before the operation, such as its block's label; or nothing.
  [[nodiscard]] virtual std::string heading(Op /*op*/) { return {}; }

 private:
  /// For the default `print`.
  std::unordered_map<std::uintptr_t, std::size_t> numbers_;
};

}  // namespace graph

/// Specialise this for your IR: derive from `graph::Ir`, and take a `G&` in the constructor.
template <class G>
struct Graph;

/// `Graph<G>` is specialised as an adapter.
template <class G>
concept AdaptedGraph =
    (sizeof(Graph<G>) > 0) && std::derived_from<Graph<G>, graph::Ir>&& std::constructible_from<Graph<G>, G&>;

}  // namespace hoist

/// Lets a handle be the key of a hash table.
template <class Tag>
struct std::hash<hoist::graph::Handle<Tag>> {
  /// The handle's id.
  std::size_t operator()(hoist::graph::Handle<Tag> handle) const noexcept { return handle.id; }
};
