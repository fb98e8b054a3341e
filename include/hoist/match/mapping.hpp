#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "hoist/core/traversal.hpp"
#include "hoist/match/rule.hpp"
#include "hoist/term/term.hpp"

namespace hoist::pack {

inline constexpr std::size_t any_arity = ~std::size_t{0};

namespace detail {

/// What a kind of node is called in packs: a symbol, every literal of a kind, or (with an empty symbol)
/// every bare symbol that has no word of its own.
struct Word {
  term::Kind kind;
  term::Symbol symbol;
  std::size_t arity;
};

/// The word for the root of a term over `arity` children, or the number of words.
[[nodiscard]] std::size_t find_word(std::span<const Word> words, const Term& term, std::size_t arity);

/// Whether a tree with these words can hold what the rule's left side needs. Throws `support::InputError` if
/// it can, but the rule cannot rewrite it.
[[nodiscard]] bool may_match(const Rule& rule, std::span<const Word> words);

template <class P>
class TreeSubject;

}  // namespace detail

/// Says what the nodes of your own tree are called in packs. Each entry names a `Traversal::head`.
/// A node with no entry matches only a pattern variable; traversals still go into it. A node that fits
/// several entries matches the patterns of each.
///
///     pack::Mapping<Expr> mapping;
///     mapping.symbol("add", Kind::add, 2, [](std::span<Expr> c) { return make_add(c[0], c[1]); })
///         .integers(Kind::number, [](const Expr& e) { return e->value; }, make_number);
///
/// All the functions must be pure, and look at no node but the one that they are given.
template <class P>
class Mapping {
  static_assert(HasHead<P> && HasEquality<P>, "hoist: a Mapping needs Traversal<P>::head and equal");

 public:
  using Head = std::remove_cvref_t<decltype(std::declval<Traversal<P>&>().head(std::declval<const P&>()))>;
  /// Gives nothing for a node that is not of this kind after all.
  template <class Datum>
  using Get = std::function<std::optional<Datum>(const P&)>;
  /// Gives nothing for a datum that the tree cannot hold; the rule then fails.
  template <class Datum>
  using Make = std::function<std::optional<P>(const Datum&)>;

  /// The nodes with this head and arity (or `any_arity`) that pass `test`, if there is one.
  Mapping& symbol(std::string_view name, Head head, std::size_t arity, std::function<P(std::span<P>)> make,
                  std::function<bool(const P&)> test = {}) {
    words_.push_back({term::Kind::call, term::Symbol(name), arity});
    const auto build = [make = std::move(make)](const Term& /*label*/, std::span<P> children) {
      return std::optional<P>(make(children));
    };
    entries_.push_back({std::move(head), std::move(test), {}, build});
    return *this;
  }
  Mapping& integers(Head head, Get<std::int64_t> get, Make<std::int64_t> make) {
    return leaves(term::Kind::integer, head, get, make, Term::integer, &Term::as_integer);
  }
  Mapping& reals(Head head, Get<double> get, Make<double> make) {
    return leaves(term::Kind::real, head, get, make, Term::real, &Term::as_real);
  }
  Mapping& strings(Head head, Get<std::string> get, Make<std::string> make) {
    return leaves(term::Kind::string, head, get, make, Term::string, &Term::as_string);
  }
  /// Leaves that packs see as bare symbols, such as a program's variables.
  Mapping& names(Head head, Get<std::string> get, Make<std::string> make) {
    const auto to_term = [](std::string_view name) { return Term::call(name); };
    return leaves(term::Kind::call, head, get, make, to_term, &Term::name);
  }

 private:
  friend class detail::TreeSubject<P>;

  struct Entry {
    Head head;
    std::function<bool(const P&)> test;
    std::function<Term(const P&)> read;  // of a leaf; null if it is not one
    std::function<std::optional<P>(const Term& label, std::span<P> children)> make;
  };

  template <class Datum, class ToTerm, class FromTerm>
  Mapping& leaves(term::Kind kind, const Head& head, const Get<Datum>& get, const Make<Datum>& make,
                  ToTerm to_term, FromTerm from_term) {
    words_.push_back({kind, {}, 0});
    const auto read = [get, to_term](const P& node) {
      const std::optional<Datum> datum = get(node);
      return datum ? to_term(*datum) : Term();
    };
    const auto build = [make, from_term](const Term& label, std::span<P> /*children*/) {
      return make(Datum((label.*from_term)()));
    };
    entries_.push_back({head, {}, read, build});
    return *this;
  }

  std::vector<detail::Word> words_;
  std::vector<Entry> entries_;
};

}  // namespace hoist::pack
