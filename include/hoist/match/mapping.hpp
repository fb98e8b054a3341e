#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "hoist/core/analysis.hpp"
#include "hoist/core/traversal.hpp"
#include "hoist/match/as_term.hpp"
#include "hoist/match/detail/vocabulary.hpp"
#include "hoist/match/rule.hpp"
#include "hoist/match/subject.hpp"
#include "hoist/term/term.hpp"

namespace hoist::pack {

template <class P>
class Mapping;

namespace detail {

template <class P>
class TreeSubject;

/// What a function gives, less any optional around it.
template <class T>
struct Given {
  using Type = T;
};
template <class T>
struct Given<std::optional<T>> {
  using Type = T;
};

/// A maker that takes a `Node` after its `Input`.
template <class Make, class Input, class Node>
concept MakesFor = !std::is_invocable_v<Make&, Input> && std::is_invocable_v<Make&, Input, const Node&>;

/// Null for an empty optional.
template <class T>
Term given_term(const T& given) {
  using Value = typename Given<T>::Type;
  static_assert(WritesAsTerm<Value>,
                "hoist: packs cannot see a value of this type; specialise hoist::pack::AsTerm");
  if constexpr (std::is_same_v<Value, T>) {
    return AsTerm<Value>::write(given);
  } else {
    return given ? AsTerm<Value>::write(*given) : Term();
  }
}

}  // namespace detail

/// What a maker knows of the node that it is to make.
template <class P>
class NewNode {
 public:
  /// The node that the rule rewrites. Null only where there is no rule, as when a trace is read.
  [[nodiscard]] const P* replaced() const { return replaced_; }
  /// The value that the rule gives an attribute, or null.
  [[nodiscard]] const Term& written(term::Symbol name) const { return label_.attribute(name); }

  /// An attribute as the rule gives it; or else that of the replaced node, or of the first child that has it.
  /// Nothing if there is none, or if it is no `T`. Ask before moving from the children.
  template <class T>
  [[nodiscard]] std::optional<T> attribute(std::string_view name) const {
    const Term value = find(detail::recent_symbol(name));
    return value ? AsTerm<T>::read(value) : std::nullopt;
  }

 private:
  friend class Mapping<P>;

  NewNode(const Mapping<P>& mapping, const Term& label, const P* replaced, std::span<const P> children)
      : mapping_(mapping), label_(label), replaced_(replaced), children_(children) {}

  [[nodiscard]] Term find(term::Symbol name) const {
    Term value = written(name);
    if (!value && replaced_ != nullptr) value = mapping_.attribute_of(*replaced_, name);
    for (std::size_t i = 0; !value && i < children_.size(); ++i)
      value = mapping_.attribute_of(children_[i], name);
    return value;
  }

  const Mapping<P>& mapping_;
  const Term& label_;
  const P* replaced_;
  std::span<const P> children_;
};

/// Says what the nodes of your own tree are called in packs, so that `embed` can run a pack on them.
/// `derive_mapping` writes one for you if your nodes are structs in a variant. This one is written by hand:
///
/// \include pack_on_ast/main.cpp
///
/// Each entry names a `Traversal::head`. A node with no entry matches only a pattern variable; traversals
/// still go into it. A node that fits several entries matches the patterns of each.
///
/// All the functions must be pure. Only a predicate or an analysis may look at other nodes than its own.
template <class P>
class Mapping {
  static_assert(HasHead<P> && HasEquality<P>, "hoist: a Mapping needs Traversal<P>::head and equal");

 public:
  /// The type that `Traversal<P>::head` gives.
  using Head = std::remove_cvref_t<decltype(std::declval<Traversal<P>&>().head(std::declval<const P&>()))>;
  /// Reads the datum of a leaf. It gives nothing for a node that is not of this kind after all.
  template <class Datum>
  using Get = std::function<std::optional<Datum>(const P&)>;
  /// Makes a leaf of a datum. It gives nothing for a datum that the tree cannot hold; the rule then fails.
  template <class Datum>
  using Make = std::function<std::optional<P>(const Datum&)>;
  /// The same, for a maker that needs attributes, or the node that is replaced.
  template <class Datum>
  using MakeFor = std::function<std::optional<P>(const Datum&, const NewNode<P>&)>;
  /// Says whether a node with an entry's head belongs to that entry.
  using Test = std::function<bool(const P&)>;

  /// The nodes with this head and arity (or `any_arity`) that pass `test`, if there is one. The maker is
  /// `make(children, new_node)`, which may give an optional, or `make(children)`.
  template <detail::MakesFor<std::span<P>, NewNode<P>> Maker>
  Mapping& symbol(std::string_view name, Head head, std::size_t arity, Maker make, Test test = {}) {
    const detail::Word word{term::Kind::call, term::Symbol(name), arity};
    return add(word, head, {std::move(test), {}, {}, std::move(make)});
  }
  /// The same, for a maker that takes only the children, and always gives a node.
  Mapping& symbol(std::string_view name, Head head, std::size_t arity, std::function<P(std::span<P>)> make,
                  Test test = {}) {
    const auto build = [make = std::move(make)](std::span<P> children, const NewNode<P>&) {
      return make(children);
    };
    return symbol(name, std::move(head), arity, build, std::move(test));
  }

  /// Leaves that packs see as integer literals of up to 64 bits.
  template <detail::MakesFor<const std::int64_t&, NewNode<P>> Maker>
  Mapping& integers(Head head, Get<std::int64_t> get, Maker make) {
    return literals<std::int64_t>(term::Kind::integer, head, get, make);
  }
  /// Integers of any size, as terms of the kinds `integer` and `big_integer`.
  template <detail::MakesFor<const Term&, NewNode<P>> Maker>
  Mapping& big_integers(Head head, Get<Term> get, Maker make) {
    for (const term::Kind kind : {term::Kind::integer, term::Kind::big_integer}) {
      const auto of_kind = [get, kind](const P& node) {
        const std::optional<Term> value = get(node);
        return value && *value && value->is(kind) ? value : std::nullopt;
      };
      literals<Term>(kind, head, of_kind, make);
    }
    return *this;
  }
  /// Leaves that packs see as floating-point literals.
  template <detail::MakesFor<const double&, NewNode<P>> Maker>
  Mapping& reals(Head head, Get<double> get, Maker make) {
    return literals<double>(term::Kind::real, head, get, make);
  }
  /// Leaves that packs see as string literals.
  template <detail::MakesFor<const std::string&, NewNode<P>> Maker>
  Mapping& strings(Head head, Get<std::string> get, Maker make) {
    return literals<std::string>(term::Kind::string, head, get, make);
  }
  /// Leaves that packs see as `true` and `false`.
  template <detail::MakesFor<const bool&, NewNode<P>> Maker>
  Mapping& truths(Head head, Get<bool> get, Maker make) {
    for (const bool value : {false, true}) {
      symbol(
          truth(value).name(), head, 0,
          [make, value](std::span<P>, const NewNode<P>& node) { return make(value, node); },
          [get, value](const P& node) { return get(node) == value; });
    }
    return *this;
  }
  /// Leaves that packs see as bare symbols, such as a program's variables.
  template <detail::MakesFor<const std::string&, NewNode<P>> Maker>
  Mapping& names(Head head, Get<std::string> get, Maker make) {
    const auto head_of = [get](const P& node) {
      const std::optional<std::string> name = get(node);
      return name ? detail::recent_symbol(*name).id() : Subject::nameless;
    };
    const auto read = [head_of](const P& node) {
      const term::Symbol name = term::Symbol::from_id(head_of(node));
      return name.empty() ? Term() : Term::call(name);
    };
    const auto build = [make](std::span<P>, const NewNode<P>& node) {
      return make(std::string(node.label_.name()), node);
    };
    return add({term::Kind::call, {}, 0}, head, {{}, head_of, read, build});
  }

  /// Integer literals, for a maker that takes only the datum.
  Mapping& integers(Head head, Get<std::int64_t> get, Make<std::int64_t> make) {
    return integers(head, get, widen(make));
  }
  /// Integers of any size, for a maker that takes only the datum.
  Mapping& big_integers(Head head, Get<Term> get, Make<Term> make) {
    return big_integers(head, get, widen(make));
  }
  /// Floating-point literals, for a maker that takes only the datum.
  Mapping& reals(Head head, Get<double> get, Make<double> make) { return reals(head, get, widen(make)); }
  /// String literals, for a maker that takes only the datum.
  Mapping& strings(Head head, Get<std::string> get, Make<std::string> make) {
    return strings(head, get, widen(make));
  }
  /// `true` and `false`, for a maker that takes only the datum.
  Mapping& truths(Head head, Get<bool> get, Make<bool> make) { return truths(head, get, widen(make)); }
  /// Bare symbols, for a maker that takes only the datum.
  Mapping& names(Head head, Get<std::string> get, Make<std::string> make) {
    return names(head, get, widen(make));
  }

  /// `add{type: ?t}(?x, ?y)`. `get(node)` gives a value that `AsTerm` knows, or an optional one. A maker
  /// finds the attribute in its `NewNode`; if what it makes has another value than the rule gives, the rule
  /// fails.
  template <class GetValue>
  Mapping& attribute(std::string_view name, GetValue get) {
    vocabulary_.attributes.emplace_back(name);
    attributes_.push_back({[get](const P& node) { return detail::given_term(get(node)); }, {}});
    return *this;
  }
  /// The same, where the makers know nothing of it: `set(node, value)` gives a new node, or an optional one.
  /// It is called on each node that they make and that has the attribute, with `NewNode::attribute`.
  template <class GetValue, class SetValue>
  Mapping& attribute(std::string_view name, GetValue get, SetValue set) {
    using Value =
        typename detail::Given<std::remove_cvref_t<std::invoke_result_t<GetValue&, const P&>>>::Type;
    attribute(name, std::move(get));
    attributes_.back().set = [set](const P& node, const Term& term) -> std::optional<P> {
      const std::optional<Value> value = AsTerm<Value>::read(term);
      if (!value) return std::nullopt;
      return set(node, *value);
    };
    has_setters_ = true;
    return *this;
  }

  /// `where isPure(?x)`, or `?x:isPure`: `holds(node)` or `holds(node, context)`. The context is at the node
  /// that the rule is tried on. A pack that calls it is loaded with `registry_for(mapping)`.
  template <class Holds>
  Mapping& predicate(std::string_view name, Holds holds) {
    return analysis(name, std::move(holds));
  }
  /// The same for any value that `AsTerm` knows, or an optional one: `where useCount(?x) == 1`. `of` may also
  /// be an analysis of hoist/core/analysis.hpp, whose facts are then kept.
  template <class Of>
  Mapping& analysis(std::string_view name, Of of) {
    constexpr bool takes_context = !Analysis<Of> && !std::is_invocable_v<const Of&, const P&>;
    Function& function = vocabulary_.functions.emplace_back();
    function.name = term::Symbol(name);
    function.reads_context = takes_context;
    function.needs_scope = false;
    function.on_subject = true;
    // An analysis is known by its address, which copies of the mapping must share.
    answers_.push_back([held = std::make_shared<const Of>(std::move(of))](const P& node) {
      if constexpr (Analysis<Of>) {
        return detail::given_term(fact_of(*held, node));
      } else if constexpr (takes_context) {
        return detail::given_term((*held)(node, *Context::current()));
      } else {
        return detail::given_term((*held)(node));
      }
    });
    return *this;
  }

  /// Makes it an error, and not a rule that never applies, if a pattern has a node that the mapping lacks.
  /// `true` and `false` then never pass for names.
  Mapping& strict(bool is_strict = true) {
    vocabulary_.is_strict = is_strict;
    return *this;
  }

  /// Promises that a node which has a name is no more than that name, its attributes and its children, and
  /// that a maker builds just what it is asked for, whichever node is replaced. Strategies that visit the
  /// whole tree may then run on the machine, which builds only the nodes of the final result.
  Mapping& transparent(bool is_transparent = true) {
    vocabulary_.is_transparent = is_transparent;
    return *this;
  }

  /// The names that the mapping gives to packs, for `embed`.
  [[nodiscard]] const detail::Vocabulary& vocabulary() const { return vocabulary_; }

 private:
  friend class detail::TreeSubject<P>;
  friend class NewNode<P>;

  struct Entry {
    Test test;
    /// Of a leaf, as `Subject::head` and `label`; null for a symbol.
    std::function<std::uint32_t(const P&)> head;
    std::function<Term(const P&)> read;
    std::function<std::optional<P>(std::span<P> children, const NewNode<P>&)> make;
  };
  struct Attribute {
    std::function<Term(const P&)> get;
    std::function<std::optional<P>(const P&, const Term&)> set;
  };

  Mapping& add(detail::Word word, const Head& head, Entry entry) {
    words_by_head_.add(head, vocabulary_.add(word));
    entries_.push_back(std::move(entry));
    return *this;
  }

  template <class Datum>
  static MakeFor<Datum> widen(const Make<Datum>& make) {
    return [make](const Datum& datum, const NewNode<P>&) { return make(datum); };
  }

  template <class Datum>
  Mapping& literals(term::Kind kind, const Head& head, const Get<Datum>& get, const MakeFor<Datum>& make) {
    const auto head_of = [get, kind](const P& node) {
      return get(node) ? static_cast<std::uint32_t>(kind) : Subject::nameless;
    };
    const auto read = [get](const P& node) { return detail::given_term(get(node)); };
    const auto build = [make](std::span<P>, const NewNode<P>& node) {
      const Term& label = node.label_;
      const std::optional<Datum> datum =
          AsTerm<Datum>::read(label.has_attributes() ? label.with_attributes({}) : label);
      return datum ? make(*datum, node) : std::nullopt;
    };
    return add({kind, {}, 0}, head, {{}, head_of, read, build});
  }

  [[nodiscard]] Term attribute_of(const P& node, term::Symbol name) const {
    Term value;
    for (std::size_t i = 0; !value && i < attributes_.size(); ++i) {
      if (vocabulary_.attributes[i] == name) value = attributes_[i].get(node);
    }
    return value;
  }

  /// A node like the root of `label`. It may move from the children.
  [[nodiscard]] std::optional<P> make(const Term& label, std::span<P> children, const P* replaced) const {
    const std::size_t word = vocabulary_.find(label, children.size());
    if (word == entries_.size()) return std::nullopt;
    const NewNode<P> node(*this, label, replaced, children);
    std::vector<Term> wanted(has_setters_ ? attributes_.size() : 0);
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      if (attributes_[i].set) wanted[i] = node.find(vocabulary_.attributes[i]);
    }
    std::optional<P> made = entries_[word].make(children, node);
    for (std::size_t i = 0; made && i < wanted.size(); ++i) {
      const Term now = wanted[i] ? attributes_[i].get(*made) : Term();
      if (now && now != wanted[i]) made = attributes_[i].set(*made, wanted[i]);
    }
    const auto is_kept = [&](const Term& given) {
      return detail::holds_value(attribute_of(*made, given.symbol()), given[0]);
    };
    if (made && !std::ranges::all_of(label.attributes(), is_kept)) made.reset();
    return made;
  }

  /// These run parallel to the vocabulary's words, attributes and functions.
  std::vector<Entry> entries_;
  std::vector<Attribute> attributes_;
  std::vector<std::function<Term(const P&)>> answers_;
  detail::Vocabulary vocabulary_;
  detail::WordIndex<Head> words_by_head_;
  bool has_setters_ = false;
};

}  // namespace hoist::pack
