#include "hoist/term/term.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include "hoist/term/detail/make.hpp"
#include "layout.hpp"
#include "pool.hpp"

namespace hoist {
namespace {

using term::Kind;
using term::detail::Access;
using term::detail::attributes_of;
using term::detail::BigInteger;
using term::detail::children_of;
using term::detail::Named;
using term::detail::Node;
using term::detail::payload_of;

constexpr std::uint32_t head_of(Kind kind) { return static_cast<std::uint32_t>(kind); }

constexpr std::uint64_t golden = 0x9E3779B97F4A7C15ULL;

constexpr std::uint64_t mix(std::uint64_t state, std::uint64_t value) {
  const std::uint64_t product = (state ^ value) * golden;
  return product ^ (product >> 29U);
}

constexpr std::uint64_t hash_of_label(std::uint32_t head, std::uint64_t seed) {
  return (mix(seed, 0) + head) * golden;
}

/// What the header of a node says of its children.
class Summary {
 public:
  /// `start` hashes the head and the payload.
  explicit Summary(std::uint64_t start) : hash_(start) {}

  void add(const Term& child) {
    // The size goes into the hash, or a long chain of one symbol would fall into a short cycle of hashes.
    hash_ = (std::rotl(hash_, 29) ^ (std::uint64_t{child.size()} << 32U | child.hash())) * golden;
    size_ += child.size();
    loose_ = std::max(loose_, child.loose());
  }

  [[nodiscard]] std::uint32_t hash() const { return static_cast<std::uint32_t>(hash_ >> 32U); }
  [[nodiscard]] std::uint32_t size() const {
    return static_cast<std::uint32_t>(
        std::min<std::uint64_t>(size_, std::numeric_limits<std::uint32_t>::max()));
  }
  [[nodiscard]] std::uint32_t loose() const { return loose_; }

 private:
  std::uint64_t hash_;
  std::uint64_t size_ = 1;
  std::uint32_t loose_ = 0;
};

/// A node over `children`, moved from unless they are const, with its payload still to be constructed.
/// `seed` hashes the payload.
template <class Child, std::size_t Count>
[[gnu::always_inline]] inline Node* new_node(std::uint32_t head, std::span<Child, Count> children,
                                             std::uint64_t seed = 0, bool attributed = false) {
  void* memory =
      term::detail::allocate(children.size() + term::detail::payload_slots(head) + (attributed ? 1 : 0));
  Term* slot = children_of(static_cast<Node*>(memory));
  Summary summary(hash_of_label(head, seed));
  for (Child& child : children) {
    summary.add(child);
  }
  for (Child& child : children) new (slot++) Term(std::move(child));
  const auto arity = static_cast<std::uint32_t>(children.size());
  return new (memory) Node{1, head, arity, summary.loose(), attributed, summary.hash(), summary.size()};
}

template <class Payload>
Term new_leaf(Kind kind, Payload payload, std::uint64_t seed) {
  Node* node = new_node(head_of(kind), std::span<Term>(), seed);
  new (&payload_of<Payload>(node)) Payload(std::move(payload));
  return Access::adopt(node);
}

/// The last child is the one under the binder.
std::uint32_t loose_of_binder(Node* node) {
  const Term* children = children_of(node);
  const std::uint32_t outside = node->arity == 2 ? children[0].loose() : 0;
  const std::uint32_t inside = children[node->arity - 1].loose();
  return std::max(outside, inside == 0 ? 0 : inside - 1);
}

Term new_binder(Kind kind, term::Symbol name, std::span<Term> children, Term type) {
  Node* node = new_node(head_of(kind), children, type ? type.hash() : 0);
  node->loose = loose_of_binder(node);
  new (&payload_of<Named>(node)) Named{name, 0, std::move(type)};
  return Access::adopt(node);
}

/// A copy of the root of `term`, with the sorted `attributes` in place of its own.
Term attach(const Term& term, Term attributes) {
  Node* old = Access::node(term);
  Node* node = new_node(old->head, term.children(), 0, static_cast<bool>(attributes));
  if (term.is(Kind::string)) {
    new (&payload_of<std::string>(node)) std::string(term.as_string());
  } else if (term.is(Kind::big_integer)) {
    new (&payload_of<BigInteger>(node)) BigInteger(payload_of<BigInteger>(old));
  } else if (term::detail::has_name(term.kind())) {
    new (&payload_of<Named>(node)) Named(payload_of<Named>(old));
  } else {
    std::memcpy(&payload_of<char>(node), &payload_of<char>(old), 8 * term::detail::payload_slots(old->head));
  }
  // The attributes' hash is laid over the node's own, so that it can be taken off again.
  node->hash =
      old->hash ^ (old->has_attributes ? attributes_of(old).hash() : 0) ^ std::hash<Term>()(attributes);
  if (term.is(Kind::variable)) node->loose = term.index() + 1;
  if (term.is(Kind::lambda) || term.is(Kind::let)) node->loose = loose_of_binder(node);
  if (attributes) {
    node->loose = std::max<std::uint32_t>(node->loose, attributes.loose());
    new (&attributes_of(node)) Term(std::move(attributes));
  }
  return Access::adopt(node);
}

/// Most nodes have one or two children, for which a loop costs more than its body.
template <class Child, class Use>
[[gnu::always_inline]] inline auto with_fixed_count(std::span<Child> children, const Use& use) {
  if (children.size() == 2) return use(children.template first<2>());
  if (children.size() == 1) return use(children.template first<1>());
  return use(children);
}

[[gnu::noinline]] Term with_own_attributes(const Term& term) {
  return attach(term, term.has_attributes() ? attributes_of(Access::node(term)) : Term());
}

[[gnu::noinline]] Term with_first_child_again(const Term& term) { return term.with_child(0, term[0]); }

constinit const Term no_term;

template <class Element>
std::span<const Element> as_span(std::initializer_list<Element> elements) {
  return {elements.begin(), elements.size()};
}

}  // namespace

// Every step runs these four. In a large unit GCC stops inlining even the smallest functions, unless it is
// told to.

[[gnu::flatten, gnu::noinline]] void term::detail::destroy(Node* node) noexcept {
  // Dead nodes wait in a list threaded through their own `hash` and `size`.
  struct Link {
    std::uint32_t low;
    std::uint32_t high;
  };
  Node* waiting = nullptr;
  const auto release = [&](Term& held) {
    Node* child = Access::node(held);
    if (!drop(child)) return;
    const auto link = std::bit_cast<Link>(waiting);
    child->hash = link.low;
    child->size = link.high;
    waiting = child;
  };
  const auto release_payload = [&] {
    if (node->head == head_of(Kind::string)) {
      std::destroy_at(&payload_of<std::string>(node));
    } else if (node->head == head_of(Kind::big_integer)) {
      std::destroy_at(&payload_of<BigInteger>(node));
    } else if (node->head == head_of(Kind::lambda) && payload_of<Named>(node).type) {
      release(payload_of<Named>(node).type);
    }
    if (node->has_attributes) release(attributes_of(node));
    return payload_slots(node->head) + node->has_attributes;
  };
  while (true) {
    for (Term& child : std::span(children_of(node), node->arity)) release(child);
    const bool is_plain = node->head >= Symbol::first_id && !node->has_attributes;
    deallocate(node, node->arity + (is_plain ? 0 : release_payload()));
    if (waiting == nullptr) return;
    node = waiting;
    waiting = std::bit_cast<Node*>(Link{node->hash, node->size});
  }
}

[[gnu::flatten]] Term term::detail::make_call(Symbol symbol, std::span<Term> arguments) {
  const std::uint32_t head = symbol.id();
  if (head < Symbol::first_id) __builtin_unreachable();
  return Access::adopt(
      with_fixed_count(arguments, [head](auto children) { return new_node(head, children); }));
}

[[gnu::flatten]] Term term::detail::copy_root(const Term& term) {
  Node* old = Access::node(term);
  if (old->head < Symbol::first_id || old->has_attributes) return with_own_attributes(term);
  Node* node = with_fixed_count(term.children(), [old](auto children) {
    auto* copy =
        new (allocate(children.size())) Node{1, old->head, old->arity, old->loose, 0, old->hash, old->size};
    Term* slot = children_of(copy);
    for (const Term& child : children) new (slot++) Term(child);
    return copy;
  });
  return Access::adopt(node);
}

[[gnu::flatten]] void term::detail::refresh(Term& term) {
  Node* node = Access::node(term);
  const auto summarise = [&](const auto& like) {
    node->hash = like.hash();
    node->size = like.size();
    node->loose = like.loose();
  };
  if (node->head < Symbol::first_id || node->has_attributes) {
    return summarise(with_first_child_again(term));
  }
  with_fixed_count(term.children(), [&](auto children) {
    Summary summary(hash_of_label(node->head, 0));
    for (const Term& child : children) summary.add(child);
    summarise(summary);
  });
}

Term Term::call(Symbol symbol, std::span<const Term> arguments) {
  return Access::adopt(new_node(symbol.id(), arguments));
}

Term Term::call(Symbol symbol, std::initializer_list<Term> arguments) {
  return call(symbol, as_span(arguments));
}

Term Term::call(std::string_view name, std::initializer_list<Term> arguments) {
  return call(Symbol(name), arguments);
}

Term Term::integer(std::int64_t value) {
  return new_leaf(Kind::integer, value, mix(1, static_cast<std::uint64_t>(value)));
}

Term Term::from_limbs(bool negative, std::span<const std::uint64_t> limbs) {
  while (!limbs.empty() && limbs.back() == 0) limbs = limbs.first(limbs.size() - 1);
  if (limbs.empty()) return integer(0);
  constexpr auto greatest = static_cast<std::uint64_t>(std::numeric_limits<std::int64_t>::max());
  if (limbs.size() == 1 && limbs[0] <= greatest + (negative ? 1 : 0)) {
    return integer(static_cast<std::int64_t>(negative ? 0 - limbs[0] : limbs[0]));
  }
  std::uint64_t seed = negative ? 2 : 1;
  for (const std::uint64_t limb : limbs) seed = mix(seed, limb);
  return new_leaf(Kind::big_integer, BigInteger{negative, {limbs.begin(), limbs.end()}}, seed);
}

Term Term::real(double value) {
  const double canonical = std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : value;
  return new_leaf(Kind::real, canonical, mix(1, std::bit_cast<std::uint64_t>(canonical)));
}

Term Term::string(std::string_view text) {
  return new_leaf(Kind::string, std::string(text), std::hash<std::string_view>()(text));
}

Term Term::list(std::span<const Term> elements) {
  return Access::adopt(new_node(head_of(Kind::list), elements));
}

Term Term::list(std::initializer_list<Term> elements) { return list(as_span(elements)); }

Term Term::apply(const Term& head, std::span<const Term> arguments) {
  if (arguments.empty()) return head;
  if (head.is_symbol()) return call(head.symbol(), arguments).with_attributes(head.attributes());
  std::vector<Term> children;
  children.reserve(arguments.size() + 1);
  children.push_back(head);
  children.insert(children.end(), arguments.begin(), arguments.end());
  return Access::adopt(new_node(head_of(Kind::apply), std::span(children)));
}

Term Term::apply(const Term& head, std::initializer_list<Term> arguments) {
  return apply(head, as_span(arguments));
}

Term Term::lambda(Symbol name, Term body, Term type) {
  return new_binder(Kind::lambda, name, {&body, 1}, std::move(type));
}

Term Term::let(Symbol name, Term value, Term body) {
  std::array children{std::move(value), std::move(body)};
  return new_binder(Kind::let, name, children, {});
}

Term Term::variable(std::uint32_t index) {
  Node* node = new_node(head_of(Kind::variable), std::span<Term>(), index);
  node->loose = index + 1;
  new (&payload_of<std::uint32_t>(node)) std::uint32_t(index);
  return Access::adopt(node);
}

Term Term::fresh_local(Symbol name) {
  static std::atomic<std::uint64_t> serials{1};
  const std::uint64_t serial = serials.fetch_add(1, std::memory_order_relaxed);
  return new_leaf(Kind::local, Named{name, serial, {}}, serial);
}

Term Term::meta(Symbol name, std::span<const Term> arguments) {
  Node* node = new_node(head_of(Kind::meta), arguments, name.id());
  new (&payload_of<Named>(node)) Named{name, 0, {}};
  return Access::adopt(node);
}

Term Term::meta_run(Symbol name) { return new_leaf(Kind::meta_run, Named{name, 0, {}}, name.id()); }

Term Term::form(term::Form form, std::span<const Term> children) {
  Node* node = new_node(head_of(Kind::form), children, static_cast<std::uint64_t>(form));
  new (&payload_of<term::Form>(node)) term::Form(form);
  return Access::adopt(node);
}

Term Term::form(term::Form form, std::initializer_list<Term> children) {
  return Term::form(form, as_span(children));
}

Term Term::rebuild(std::span<Term> children) const {
  if (!has_attributes()) [[likely]] {
    return rebuild_without_attributes(children);
  }
  Term rebuilt = rebuild_without_attributes(children);
  if (!is(Kind::apply) || !rebuilt.has_attributes()) return attach(rebuilt, attributes_of(node_));
  // An application has become its head's node, which has attributes of its own.
  for (const Term& entry : attributes()) rebuilt = rebuilt.with_attribute(entry.symbol(), entry[0]);
  return rebuilt;
}

Term Term::rebuild_without_attributes(std::span<Term> children) const {
  switch (kind()) {
    case Kind::call:
      return term::detail::make_call(Symbol::from_id(node_->head), children);
    case Kind::list:
      return Access::adopt(new_node(node_->head, children));
    case Kind::apply:
      if (children.size() == 1) return std::move(children.front());
      if (children.front().is_symbol()) {
        return children.front().rebuild(children.subspan(1));
      }
      return Access::adopt(new_node(node_->head, children));
    case Kind::lambda:
    case Kind::let:
      return new_binder(kind(), symbol(), children, payload_of<Named>(node_).type);
    case Kind::meta:
      return meta(symbol(), children);
    case Kind::form:
      return form(as_form(), children);
    default:
      return *this;
  }
}

Term Term::with_child(std::size_t index, Term child) const {
  const auto replace_in = [&](std::span<Term> copy) {
    std::ranges::copy(children(), copy.begin());
    copy[index] = std::move(child);
    return rebuild(copy);
  };
  if (std::array<Term, 4> few; arity() <= few.size()) return replace_in(std::span(few).first(arity()));
  std::vector<Term> many(arity());
  return replace_in(many);
}

double Term::as_real() const { return payload_of<double>(node_); }
std::string_view Term::as_string() const { return payload_of<std::string>(node_); }
term::Form Term::as_form() const { return payload_of<term::Form>(node_); }
std::span<const std::uint64_t> Term::limbs() const { return payload_of<BigInteger>(node_).limbs; }

bool Term::is_negative() const {
  return is(Kind::big_integer) ? payload_of<BigInteger>(node_).negative : as_integer() < 0;
}

const Term& Term::parameter_type() const {
  return is(Kind::lambda) ? payload_of<Named>(node_).type : no_term;
}

std::span<const Term> Term::attributes() const {
  return has_attributes() ? attributes_of(node_).children() : std::span<const Term>();
}

const Term& Term::attribute(Symbol name) const {
  for (const Term& entry : attributes()) {
    if (entry.is(name)) return entry[0];
  }
  return no_term;
}

Term Term::with_attributes(std::span<const Term> attributes) const {
  if (attributes.empty()) return has_attributes() ? attach(*this, {}) : *this;
  std::vector<Term> sorted(attributes.begin(), attributes.end());
  std::ranges::sort(sorted, {}, &Term::name);
  return attach(*this, list(sorted));
}

Term Term::with_attribute(Symbol name, Term value) const {
  std::vector<Term> all{call(name, {std::move(value)})};
  for (const Term& entry : attributes()) {
    if (!entry.is(name)) all.push_back(entry);
  }
  return with_attributes(all);
}

term::Symbol Term::payload_name() const {
  return term::detail::has_name(kind()) ? payload_of<Named>(node_).name : Symbol();
}

const Term& Term::share() const {
  std::vector<const Term*> pending;
  const auto mark = [&](const Term& term) {
    if (!term) return;
    const std::int32_t owners = term.node_->owners.load(std::memory_order_relaxed);
    if (owners < 0) return;
    term.node_->owners.store(-owners, std::memory_order_relaxed);
    pending.push_back(&term);
  };
  mark(*this);
  while (!pending.empty()) {
    const Term& term = *pending.back();
    pending.pop_back();
    for (const Term& child : term.children()) mark(child);
    mark(term.parameter_type());
    if (term.has_attributes()) mark(attributes_of(term.node_));
  }
  return *this;
}

}  // namespace hoist
