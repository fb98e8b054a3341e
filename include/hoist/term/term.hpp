#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <utility>

#include "hoist/term/detail/node.hpp"
#include "hoist/term/symbol.hpp"

namespace hoist::term {

/// The kinds of node that a `Term` may have.
enum class Kind : std::uint8_t {
  call,         ///< `f(a, b)`, or the bare symbol `f`: a symbol's node
  integer,      ///< `42`
  real,         ///< `1.5`, `inf`, `nan`
  string,       ///< `"text"`
  list,         ///< `[a, b]`
  apply,        ///< `head(a, b)` where the head, child 0, is no bare symbol
  lambda,       ///< `fun x => body`: one child, under the binder
  let,          ///< `let x = value in body`: two children, the second under the binder
  variable,     ///< a bound variable, as its de Bruijn index: 0 is the nearest binder
  local,        ///< a unique stand-in for a bound variable while its binder is open (see binders.hpp)
  meta,         ///< in a pattern: `?x`, or `?b[x, y]` with children
  meta_run,     ///< in a pattern: `?xs...`
  big_integer,  ///< an integer outside the range of `std::int64_t`, and never one inside it
  form,         ///< in a rule: one of `Form`
};

/// The syntax of rules that is more than a term with variables. `?` and `?...` have the empty name.
enum class Form : std::uint8_t {
  test,      ///< `?c:int`: the variable, and the test's name
  alias,     ///< `?m @ p`: the variable, and the pattern
  either,    ///< `(p | q | r)`: the patterns
  computed,  ///< `$(e)`: the expression
};

}  // namespace hoist::term

namespace hoist {

/// The tree that packs and the `hoist` command rewrite. It is immutable and shared: a term is a counted
/// pointer to a pooled node, so copying is O(1). No operation uses stack in proportion to depth.
///
/// \snippet reference/main.cpp Term
///
/// A default-constructed or moved-from term is null: test it, assign it or drop it, but do not read it.
///
/// Counts are not atomic, so call `share()` before two threads hold the same nodes (a term in a `static`,
/// too). Handing a term over to another thread whole needs nothing.
class Term {
 public:
  /// The kinds of node.
  using Kind = term::Kind;
  /// An interned name.
  using Symbol = term::Symbol;

  /// The null term.
  constexpr Term() noexcept : node_(nullptr) {}
  /// Shares the node of `other`.
  Term(const Term& other) noexcept : node_(other.node_) {
    if (node_ != nullptr) term::detail::retain(node_);
  }
  /// Takes the node of `other`, which becomes null.
  Term(Term&& other) noexcept : node_(std::exchange(other.node_, nullptr)) {}
  /// Holds the node of `other` in place of its own.
  Term& operator=(Term other) noexcept {
    std::swap(node_, other.node_);
    return *this;
  }
  ~Term() {
    if (node_ != nullptr && term::detail::drop(node_)) term::detail::destroy(node_);
  }

  /// `symbol(arguments...)`. With no arguments, it is the bare symbol.
  [[nodiscard]] static Term call(Symbol symbol, std::span<const Term> arguments = {});
  /// The same, for arguments in braces.
  [[nodiscard]] static Term call(Symbol symbol, std::initializer_list<Term> arguments);
  /// The same, for a name that has not been interned yet.
  [[nodiscard]] static Term call(std::string_view name, std::initializer_list<Term> arguments = {});
  /// An integer literal.
  [[nodiscard]] static Term integer(std::int64_t value);
  /// From the 64-bit digits of its magnitude, least first. It is a `big_integer` only if it has to be.
  [[nodiscard]] static Term from_limbs(bool negative, std::span<const std::uint64_t> limbs);
  /// A floating-point literal.
  [[nodiscard]] static Term real(double value);
  /// A string literal.
  [[nodiscard]] static Term string(std::string_view text);
  /// `[elements...]`.
  [[nodiscard]] static Term list(std::span<const Term> elements);
  /// The same, for elements in braces.
  [[nodiscard]] static Term list(std::initializer_list<Term> elements);
  /// With no arguments, `head` itself; on a bare symbol, that symbol's node; else an `apply` node.
  [[nodiscard]] static Term apply(const Term& head, std::span<const Term> arguments);
  /// The same, for arguments in braces.
  [[nodiscard]] static Term apply(const Term& head, std::initializer_list<Term> arguments);
  /// `fun name => body`, where `body` refers to the parameter as `variable(0)`. The name is only a hint to
  /// the printer.
  [[nodiscard]] static Term lambda(Symbol name, Term body, Term type = {});
  /// `let name = value in body`, where `body` refers to the name as `variable(0)`.
  [[nodiscard]] static Term let(Symbol name, Term value, Term body);
  /// A bound variable, by its de Bruijn index: 0 is the nearest binder.
  [[nodiscard]] static Term variable(std::uint32_t index);
  /// A leaf that equals no other.
  [[nodiscard]] static Term fresh_local(Symbol name);
  /// The pattern variable `?name`, or `?name[arguments...]`.
  [[nodiscard]] static Term meta(Symbol name, std::span<const Term> arguments = {});
  /// The pattern variable `?name...`, which matches a run of arguments.
  [[nodiscard]] static Term meta_run(Symbol name);
  /// A piece of the syntax of rules, with the children that `term::Form` lists.
  [[nodiscard]] static Term form(term::Form form, std::span<const Term> children);
  /// The same, for children in braces.
  [[nodiscard]] static Term form(term::Form form, std::initializer_list<Term> children);

  /// The same node over other children, which are moved from. Their number may differ for a call, a list
  /// or an application. An application whose head has become a bare symbol turns into that symbol's node.
  [[nodiscard]] Term rebuild(std::span<Term> children) const;
  /// The same node with one child replaced.
  [[nodiscard]] Term with_child(std::size_t index, Term child) const;

  /// False for the null term.
  explicit operator bool() const { return node_ != nullptr; }

  /// The kind of its root.
  [[nodiscard]] Kind kind() const {
    return node_->head >= Symbol::first_id ? Kind::call : static_cast<Kind>(node_->head);
  }
  /// Whether its root is of this kind.
  [[nodiscard]] bool is(Kind expected) const { return kind() == expected; }
  /// Whether its root is this form.
  [[nodiscard]] bool is(term::Form expected) const { return is(Kind::form) && as_form() == expected; }
  /// Whether it is a call of `symbol`, with any number of arguments.
  [[nodiscard]] bool is(Symbol symbol) const { return node_->head == symbol.id(); }
  /// Whether it is a call of `symbol` with `arity` arguments.
  [[nodiscard]] bool is(Symbol symbol, std::size_t arity) const {
    return is(symbol) && node_->arity == arity;
  }
  /// An integer of any size.
  [[nodiscard]] bool is_integer() const { return is(Kind::integer) || is(Kind::big_integer); }
  /// A bare symbol: a call with no arguments.
  [[nodiscard]] bool is_symbol() const { return node_->head >= Symbol::first_id && node_->arity == 0; }

  /// A call's symbol id, or else the kind: equal for all nodes that one pattern's root can match.
  [[nodiscard]] std::uint32_t head() const { return node_->head; }
  /// The symbol of a call; the name of a binder, a local or a pattern variable; else the empty name.
  [[nodiscard]] Symbol symbol() const {
    return node_->head >= Symbol::first_id ? Symbol::from_id(node_->head) : payload_name();
  }
  /// The text of `symbol()`.
  [[nodiscard]] std::string_view name() const { return symbol().name(); }

  /// The number of children.
  [[nodiscard]] std::size_t arity() const { return node_->arity; }
  /// The children, which are valid while the node lives.
  [[nodiscard]] std::span<const Term> children() const {
    return {reinterpret_cast<const Term*>(node_ + 1), node_->arity};
  }
  /// One child, counting from 0.
  [[nodiscard]] const Term& operator[](std::size_t index) const { return children()[index]; }
  /// Whether child `index` lies under this node's binder.
  [[nodiscard]] bool binds(std::size_t index) const {
    return node_->head == static_cast<std::uint32_t>(Kind::lambda) ||
           (node_->head == static_cast<std::uint32_t>(Kind::let) && index == 1);
  }

  /// The value of a `Kind::integer`.
  [[nodiscard]] std::int64_t as_integer() const { return *reinterpret_cast<const std::int64_t*>(node_ + 1); }
  /// The value of a `Kind::real`.
  [[nodiscard]] double as_real() const;
  /// The text of a `Kind::string`.
  [[nodiscard]] std::string_view as_string() const;
  /// Which form a `Kind::form` is.
  [[nodiscard]] term::Form as_form() const;
  /// The de Bruijn index of a `Kind::variable`.
  [[nodiscard]] std::uint32_t index() const { return *reinterpret_cast<const std::uint32_t*>(node_ + 1); }
  /// The 64-bit digits of a big integer's magnitude, least first.
  [[nodiscard]] std::span<const std::uint64_t> limbs() const;
  /// The sign of an integer of any size.
  [[nodiscard]] bool is_negative() const;
  /// A lambda's declared parameter type, or null. It is no child, but counts in equality.
  /// `[N]T` is `array(N, T)`, and `(S, T)` is `tuple(S, T)`.
  [[nodiscard]] const Term& parameter_type() const;

  /// Data that is no child: `conv{stride: 2}(x, w)`. Attributes count in equality, `rebuild` keeps them, and
  /// traversals do not enter them. Each is the call `name(value)`, and they are sorted by name. Their
  /// values may hold variables; those of a binder lie outside it.
  [[nodiscard]] std::span<const Term> attributes() const;
  /// Whether its root has any attribute.
  [[nodiscard]] bool has_attributes() const { return node_->has_attributes != 0; }
  /// The value of one attribute, or null.
  [[nodiscard]] const Term& attribute(Symbol name) const;
  /// The same node with just these attributes, which have distinct names and may come in any order.
  [[nodiscard]] Term with_attributes(std::span<const Term> attributes) const;
  /// The same node with one attribute added or replaced.
  [[nodiscard]] Term with_attribute(Symbol name, Term value) const;

  /// How many enclosing binders the term needs: one more than its greatest loose index, or 0 if closed.
  [[nodiscard]] std::uint32_t loose() const { return node_->loose; }
  /// The number of nodes when unfolded to a tree, saturating at 2^32 - 1.
  [[nodiscard]] std::uint32_t size() const { return node_->size; }
  /// A hash that is equal for equal terms. It is valid in this process only.
  [[nodiscard]] std::uint32_t hash() const { return node_->hash; }
  /// The node's address, which is the same for copies of one term.
  [[nodiscard]] const void* identity() const { return node_; }
  /// Whether anything else holds this node.
  [[nodiscard]] bool is_shared() const { return node_->owners.load(std::memory_order_relaxed) != 1; }

  /// Makes the counts of all its nodes atomic. Linear in the nodes not yet marked.
  const Term& share() const;  // NOLINT(modernize-use-nodiscard): called for its effect

  /// Equality up to bound names. `0.0` differs from `-0.0`, and a NaN equals any NaN. Linear in the
  /// distinct nodes, and O(1) for nearly all unequal terms.
  friend bool operator==(const Term& left, const Term& right) {
    if (left.node_ == right.node_) return true;
    return left && right && left.hash() == right.hash() && equal_nodes(left, right);
  }

 private:
  friend struct term::detail::Access;
  static bool equal_nodes(const Term& left, const Term& right);
  [[nodiscard]] Symbol payload_name() const;
  [[nodiscard]] Term rebuild_without_attributes(std::span<Term> children) const;

  term::detail::Node* node_;
};

namespace term {
/// A total order that is the same in every process: negative, zero (equal terms) or positive.
[[nodiscard]] int compare(const Term& left, const Term& right);
}  // namespace term

}  // namespace hoist

/// Lets a term be the key of a hash table.
template <>
struct std::hash<hoist::Term> {
  /// The term's hash, or 0 for the null term.
  std::size_t operator()(const hoist::Term& term) const noexcept { return term ? term.hash() : 0; }
};
