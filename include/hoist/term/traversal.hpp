#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "hoist/core/callable.hpp"
#include "hoist/core/protocol.hpp"
#include "hoist/term/printer.hpp"
#include "hoist/term/term.hpp"

/// Lets strategies walk a `Term`. They do not enter its attributes.
template <>
struct hoist::Traversal<hoist::Term> {
  /// The number of children.
  static std::size_t arity(const Term& term) { return term.arity(); }
  /// One child.
  static const Term& child(const Term& term, std::size_t index) { return term[index]; }
  /// The same node over other children.
  static Term rebuild(const Term& term, std::span<Term> children) { return term.rebuild(children); }
  /// The node's address.
  static const void* identity(const Term& term) { return term.identity(); }
  /// Whether anything else holds the node.
  static bool is_shared(const Term& term) { return term.is_shared(); }
  /// Equality up to bound names.
  static bool equal(const Term& left, const Term& right) { return left == right; }
  /// A hash that is equal for equal terms.
  static std::size_t hash(const Term& term) { return term.hash(); }
  /// A call's symbol id, or else the kind.
  static std::uint32_t head(const Term& term) { return term.head(); }
  /// Whether a new child can change the node's shape, as a new head of an application can.
  static bool may_reshape(const Term& term, std::size_t index) {
    return index == 0 && term.is(term::Kind::apply);
  }
  /// Whether this new child does: an application of a bare symbol becomes a call.
  static bool may_reshape(const Term& term, std::size_t index, const Term& child) {
    return may_reshape(term, index) && child.is_symbol();
  }
  /// Whether the child lies under the node's binder.
  static bool opens_scope(const Term& term, std::size_t index) { return term.binds(index); }
  /// The term's text.
  static std::string print(const Term& term) { return term::print(term); }
  /// The number of nodes when unfolded to a tree.
  static std::size_t size(const Term& term) { return term.size(); }
  /// Lets other threads hold the term's nodes.
  static void share(const Term& term) { term.share(); }
};

namespace hoist::term {
namespace detail {

enum class Part : std::uint8_t { body, function, argument };

template <class Inner>
class AtPart : public StrategyBase<AtPart<Inner>, Term> {
 public:
  AtPart(Part part, Inner inner) : part_(part), inner_(std::move(inner)) {}

  Outcome<Term> apply(const Term& term, Context& context) const {
    if (!has_part(term)) return Status::failed;
    const std::size_t index = part_ == Part::function ? 0 : term.arity() - 1;
    const Descent<Term> descent(context, term, index);
    Outcome<Term> outcome = inner_.apply(term[index], context);
    if (!outcome.changed()) return outcome;
    return Outcome<Term>(term.with_child(index, std::move(*outcome)));
  }
  [[nodiscard]] Properties properties() const { return inner_.properties().at_any_depth(); }
  void describe(Description& out) const {
    if (part_ == Part::body) return out.call("body", inner_);
    out.call(part_ == Part::function ? "function" : "argument", inner_);
  }

 private:
  [[nodiscard]] bool has_part(const Term& term) const {
    if (part_ == Part::body) return term.is(Kind::lambda) || term.is(Kind::let);
    const std::size_t least_arity = part_ == Part::function ? 2 : 1;
    return (term.is(Kind::apply) || term.is(Kind::call)) && term.arity() >= least_arity;
  }

  Part part_;
  Inner inner_;
};

template <class S>
auto at_part(Part part, S strategy) {
  using Inner = hoist::detail::Lifted<S>;
  return AtPart<Inner>(part, Inner(std::move(strategy)));
}

}  // namespace detail

/// `s` on the body of a lambda or a let. Fails on any other node.
template <class S>
[[nodiscard]] auto body(S strategy) {
  return detail::at_part(detail::Part::body, std::move(strategy));
}

/// `s` on the head of an application, or on the first of a call's several arguments: `f` in `map(f, xs)`.
template <class S>
[[nodiscard]] auto function(S strategy) {
  return detail::at_part(detail::Part::function, std::move(strategy));
}

/// `s` on the last argument of a call or an application: `xs` in `map(f, xs)`.
template <class S>
[[nodiscard]] auto argument(S strategy) {
  return detail::at_part(detail::Part::argument, std::move(strategy));
}

}  // namespace hoist::term
