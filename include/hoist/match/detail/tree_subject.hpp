#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <forward_list>
#include <memory>
#include <mutex>
#include <new>
#include <type_traits>
#include <vector>

#include "hoist/core/analysis.hpp"
#include "hoist/match/clauses.hpp"
#include "hoist/match/mapping.hpp"
#include "hoist/match/subject.hpp"

namespace hoist::pack::detail {

/// The analyses of packs under one mapping, as `Facts<P>` wants them: each at one address. Threads may share
/// it.
template <class P>
class TreeAnalyses : public std::enable_shared_from_this<TreeAnalyses<P>> {
 public:
  struct Definition {
    using Value = Term;
    std::optional<Term> operator()(const P& node, Facts<P>& facts) const {
      owner->outlive_the_run();
      TreeSubject<P> subject(owner->mapping_, facts.traversal(), &node, owner);
      return clauses->of(subject, subject.at(node));
    }

    TreeAnalyses* owner;
    const Clauses* clauses;
    /// Its value then depends on more than the node.
    bool reads_context;
    const Definition* next;
  };

  explicit TreeAnalyses(const Mapping<P>& mapping) : mapping_(mapping) {}

  const Definition& definition(const Clauses& clauses) {
    if (const Definition* known = find(clauses)) return *known;
    Survey survey(mapping_.vocabulary());
    survey.add(clauses);
    const std::lock_guard lock(mutex_);
    if (const Definition* known = find(clauses)) return *known;
    definitions_.push_front({this, &clauses, survey.reads_context(), first_.load()});
    first_.store(&definitions_.front());
    return definitions_.front();
  }

 private:
  const Definition* find(const Clauses& clauses) const {
    const Definition* next = first_.load(std::memory_order_acquire);
    while (next != nullptr && next->clauses != &clauses) next = next->next;
    return next;
  }

  /// Or another analysis could take the address of one of these, and its facts with it.
  void outlive_the_run() {
    auto& kept = Context::current()->local<std::vector<std::shared_ptr<TreeAnalyses>>>();
    if (std::none_of(kept.rbegin(), kept.rend(), [this](const auto& each) { return each.get() == this; }))
      kept.push_back(this->shared_from_this());
  }

  const Mapping<P>& mapping_;
  std::mutex mutex_;
  std::forward_list<Definition> definitions_;
  std::atomic<const Definition*> first_ = nullptr;
};

/// Gives handles an address for as long as it lives. The first few cost no allocation.
template <class P>
class HeldHandles {
 public:
  HeldHandles() {}  // NOLINT(modernize-use-equals-default): leaves the storage as it is
  HeldHandles(const HeldHandles&) = delete;
  HeldHandles& operator=(const HeldHandles&) = delete;
  ~HeldHandles() { std::destroy_n(reinterpret_cast<P*>(storage_.data()), count_); }

  const P& hold(P handle) {
    if (count_ == capacity) return more_.emplace_front(std::move(handle));
    const P* held = new (reinterpret_cast<P*>(storage_.data()) + count_) P(std::move(handle));
    ++count_;
    return *held;
  }

 private:
  static constexpr std::size_t capacity = 32;

  std::size_t count_ = 0;
  std::forward_list<P> more_;
  alignas(P) std::array<std::byte, capacity * sizeof(P)> storage_;  // NOLINT(bugprone-sizeof-expression)
};

/// A user's tree, for one try of a choice of rules at the node `replaced`. A node is the address of its
/// handle.
template <class P>
class TreeSubject final : public Subject {
 public:
  TreeSubject(const Mapping<P>& mapping, Traversal<P>& traversal, const P* replaced = nullptr,
              TreeAnalyses<P>* analyses = nullptr)
      : mapping_(mapping), traversal_(traversal), replaced_(replaced), analyses_(analyses) {}

  static Node at(const P& handle) { return reinterpret_cast<Node>(std::addressof(handle)); }
  static const P& handle(Node node) { return *reinterpret_cast<const P*>(node); }  // NOLINT(*-int-to-ptr)

  /// The nodes that are made from now on replace this one.
  void replace(Node node) { replaced_ = &handle(node); }

  Term label(Node node) override {
    Term found;
    any_word(node, [&](const Word& word, const Entry& entry) {
      return static_cast<bool>(found = label_by(word, entry, node));
    });
    return found;
  }

  /// Of a node that fits several entries, each label.
  std::vector<Term> labels(Node node) {
    std::vector<Term> all;
    any_word(node, [&](const Word& word, const Entry& entry) {
      if (Term found = label_by(word, entry, node)) all.push_back(std::move(found));
      return false;
    });
    return all;
  }

  std::uint32_t head(Node node) override {
    std::uint32_t found = nameless;
    any_word(node, [&](const Word& word, const Entry& entry) {
      const std::uint32_t own = entry.head ? entry.head(handle(node)) : word.symbol.id();
      if (own != nameless) found = found == nameless ? own : several_names;
      return found == several_names;
    });
    return found;
  }

  bool answers_to(Node node, const Term& pattern) override {
    const auto may_fit = [&](const Word& word) {
      return word.symbol.empty() ? pattern.arity() == 0 && pattern.is(word.kind) : pattern.is(word.symbol);
    };
    return any_word(node, may_fit, [&](const Word& /*word*/, const Entry& entry) {
      if (!entry.read) return true;
      if (!pattern.is_symbol())
        return entry.read(handle(node)) == (pattern.has_attributes() ? pattern.with_attributes({}) : pattern);
      // A symbol that has a word of its own is no name.
      if (entry.head(handle(node)) != pattern.head()) return false;
      const std::span<const Word> words = mapping_.vocabulary_.words();
      const std::size_t word = mapping_.vocabulary_.find(pattern, 0);
      return word < words.size() && words[word].symbol.empty();
    });
  }

  Term attribute(Node node, term::Symbol name) override { return mapping_.attribute_of(handle(node), name); }

  std::vector<Term> attributes(Node node) override {
    std::vector<Term> all;
    for (const term::Symbol name : mapping_.vocabulary_.attributes) {
      if (std::ranges::count(all, name, &Term::symbol) != 0) continue;
      if (const Term value = attribute(node, name)) all.push_back(Term::call(name, {value}));
    }
    return all;
  }

  std::size_t arity(Node node) override { return traversal_.arity(handle(node)); }

  Node child(Node node, std::size_t index) override {
    if constexpr (std::is_same_v<decltype(traversal_.child(handle(node), index)), const P&>) {
      return at(traversal_.child(handle(node), index));
    } else {
      return at(held_.hold(traversal_.child(handle(node), index)));
    }
  }

  bool equal(Node left, Node right) override {
    return left == right || traversal_.equal(handle(left), handle(right));
  }

  std::uint64_t identity(Node node) override {
    if constexpr (HasIdentity<P>) return identity_of(traversal_, handle(node));
    return node;
  }

  std::optional<Term> call(term::Symbol name, Node node) override {
    const std::vector<Function>& functions = mapping_.vocabulary_.functions;
    const auto found = std::ranges::find(functions, name, &Function::name);
    if (found == functions.end()) return std::nullopt;
    Term answer = mapping_.answers_[static_cast<std::size_t>(found - functions.begin())](handle(node));
    return answer ? std::optional(std::move(answer)) : std::nullopt;
  }

  std::optional<Term> fact(const Clauses& analysis, Node node) override {
    // A leaf costs less to look at than to look up.
    if (analyses_ == nullptr || arity(node) == 0) return analysis.of(*this, node);
    const auto& definition = analyses_->definition(analysis);
    return definition.reads_context ? analysis.of(*this, node) : fact_of(definition, handle(node));
  }

  std::optional<Node> make(const Term& label, std::span<const Node> children) override {
    std::optional<P> made = with_handles(
        children, [&](std::span<P> handles) { return mapping_.make(label, handles, replaced_); });
    return made ? std::optional(at(held_.hold(std::move(*made)))) : std::nullopt;
  }

  Node rebuild(Node like, std::span<const Node> children) override {
    return at(held_.hold(with_handles(
        children, [&](std::span<P> handles) -> P { return traversal_.rebuild(handle(like), handles); })));
  }

  std::shared_ptr<const void> keep(Node node) override {
    if constexpr (HasIdentity<P>) return std::make_shared<P>(handle(node));
    return nullptr;
  }

 private:
  using Entry = typename Mapping<P>::Entry;

  template <class Accept>
  bool any_word(Node node, const Accept& accept) {
    return any_word(
        node, [](const Word& /*word*/) { return true; }, accept);
  }
  /// `may_fit` spares the calls of the user's functions.
  template <class MayFit, class Accept>
  bool any_word(Node node, const MayFit& may_fit, const Accept& accept) {
    for (const std::size_t number : mapping_.words_by_head_.find(traversal_.head(handle(node)))) {
      const Word& word = mapping_.vocabulary_.words()[number];
      const Entry& entry = mapping_.entries_[number];
      if (may_fit(word) && (word.arity == any_arity || word.arity == arity(node)) &&
          (!entry.test || entry.test(handle(node))) && accept(word, entry))
        return true;
    }
    return false;
  }

  static Term label_by(const Word& word, const Entry& entry, Node node) {
    return entry.read ? entry.read(handle(node)) : Term::call(word.symbol);
  }

  template <class Use>
  static auto with_handles(std::span<const Node> nodes, const Use& use) {
    if (nodes.size() == 2) {
      std::array<P, 2> pair{handle(nodes[0]), handle(nodes[1])};
      return use(pair);
    }
    std::vector<P> handles;
    handles.reserve(nodes.size());
    for (const Node node : nodes) handles.push_back(handle(node));
    return use(handles);
  }

  const Mapping<P>& mapping_;
  Traversal<P>& traversal_;
  const P* replaced_;
  TreeAnalyses<P>* analyses_;
  HeldHandles<P> held_;
};

}  // namespace hoist::pack::detail
