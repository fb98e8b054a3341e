#pragma once

/// \file
/// Questions about a tree, as lazy range-v3 views. None recurses. Each takes the `Traversal` last if it holds
/// state, and holds on to the root.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include <range/v3/view/facade.hpp>

#include "hoist/core/detail/folder.hpp"
#include "hoist/core/protocol.hpp"

namespace hoist {

namespace detail {

template <class P>
Traversal<P>& only_traversal() {
  static_assert(std::is_empty_v<Traversal<P>>,
                "hoist: pass the Traversal to the query, since it holds state");
  return stateless_traversal<P>;
}

/// What a query finds at a node: its optional's value, its result's program, or the node if it gives a bool.
template <class P, class Query>
auto ask(const Query& query, const P& node) {
  auto answer = query(node);
  if constexpr (std::is_same_v<decltype(answer), bool>) {
    return answer ? std::optional<P>(node) : std::nullopt;
  } else if constexpr (std::is_same_v<decltype(answer), RewriteResult<P>>) {
    return answer ? std::optional<P>(*std::move(answer)) : std::nullopt;
  } else {
    return answer;
  }
}

template <class P, class Query>
class CollectView : public ranges::view_facade<CollectView<P, Query>, ranges::finite> {
 public:
  CollectView() = default;
  CollectView(P root, Query query, Traversal<P>& traversal)
      : source_(std::make_shared<const Source>(Source{std::move(root), std::move(query), &traversal})) {}

 private:
  friend ranges::range_access;
  using Found = decltype(ask(std::declval<const Query&>(), std::declval<const P&>()));

  struct Source {
    P root;
    Query query;
    Traversal<P>* traversal;
  };

  class Cursor {
   public:
    Cursor() = default;
    explicit Cursor(const Source& source) : source_(&source), pending_{source.root} { next(); }

    [[nodiscard]] typename Found::value_type read() const { return *found_; }
    [[nodiscard]] bool equal(ranges::default_sentinel_t /*end*/) const { return !found_; }
    [[nodiscard]] bool equal(const Cursor& other) const {
      return visited_ == other.visited_ && !found_ == !other.found_;
    }
    void next() {
      for (found_.reset(); !found_ && !pending_.empty(); ++visited_) {
        const P node = std::move(pending_.back());
        pending_.pop_back();
        for (std::size_t i = source_->traversal->arity(node); i-- > 0;) {
          pending_.push_back(source_->traversal->child(node, i));
        }
        found_ = ask(source_->query, node);
      }
    }

   private:
    const Source* source_ = nullptr;
    std::vector<P> pending_;
    Found found_;
    std::uint64_t visited_ = 0;
  };

  [[nodiscard]] Cursor begin_cursor() const { return Cursor(*source_); }

  std::shared_ptr<const Source> source_;
};

template <class P, class Value, class Combine>
class FoldView : public ranges::view_facade<FoldView<P, Value, Combine>, ranges::finite> {
 public:
  FoldView() = default;
  FoldView(P root, Combine combine, Traversal<P>& traversal)
      : start_(std::make_shared<const State>(root, std::move(combine), traversal)) {}

 private:
  friend ranges::range_access;
  using State = Folder<P, Value, Combine>;

  struct Cursor {
    using single_pass = std::true_type;
    std::shared_ptr<State> folder;
    std::optional<Folded<P, Value>> current;

    [[nodiscard]] Folded<P, Value> read() const { return *current; }
    [[nodiscard]] bool equal(ranges::default_sentinel_t /*end*/) const { return !current; }
    void next() { current = folder->next(); }
  };

  [[nodiscard]] Cursor begin_cursor() const {
    Cursor cursor{std::make_shared<State>(*start_), std::nullopt};
    cursor.next();
    return cursor;
  }

  std::shared_ptr<const State> start_;
};

}  // namespace detail

/// What `query` finds in each subterm, parents first, left to right. A query gives a `std::optional` of
/// anything; or a bool, to find the subterm itself; or it is a strategy, to find its result.
/// A shared subterm is asked at each of its places.
template <Traversable P, class Query>
[[nodiscard]] auto collect(P root, Query query, Traversal<P>& traversal = detail::only_traversal<P>()) {
  return detail::CollectView<P, Query>(std::move(root), std::move(query), traversal);
}

/// Every subterm, parents first, left to right.
template <Traversable P>
[[nodiscard]] auto subterms(P root, Traversal<P>& traversal = detail::only_traversal<P>()) {
  return hoist::collect(
      std::move(root), [](const P& /*node*/) { return true; }, traversal);
}

/// Each subterm with its value `combine(node, the values of its children)`, children first.
/// With identity, a shared subterm is computed and listed once.
template <class Value, Traversable P, class Combine>
[[nodiscard]] auto folds(P root, Combine combine, Traversal<P>& traversal = detail::only_traversal<P>()) {
  return detail::FoldView<P, Value, Combine>(std::move(root), std::move(combine), traversal);
}

/// The value of the root: the last of `folds`.
template <class Value, Traversable P, class Combine>
[[nodiscard]] Value fold(const P& root, Combine combine,
                         Traversal<P>& traversal = detail::only_traversal<P>()) {
  return detail::Folder<P, Value, Combine>(root, std::move(combine), traversal).finish();
}

}  // namespace hoist
