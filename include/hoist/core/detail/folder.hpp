#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

#include "hoist/core/traversal.hpp"

namespace hoist {

/// A subterm, and what a fold made of it.
template <class P, class Value>
struct Folded {
  P node;
  Value value;
};

namespace detail {

/// A fold, children first, one subterm at a time.
template <class P, class Value, class Combine>
class Folder {
 public:
  Folder(const P& root, Combine combine, Traversal<P>& traversal)
      : combine_(std::move(combine)), traversal_(traversal), open_{{root, 0}} {}

  /// The next subterm whose children are done; nothing after the root.
  std::optional<Folded<P, Value>> next() {
    while (!open_.empty()) {
      Frame& frame = open_.back();
      const std::size_t arity = traversal_.arity(frame.node);
      if (frame.done == arity) return close(arity);
      P child = traversal_.child(frame.node, frame.done++);
      if constexpr (HasIdentity<P>) {
        if (const auto found = known_.find(identity_of(traversal_, child)); found != known_.end()) {
          values_.push_back(found->second.value);
          continue;
        }
      }
      open_.push_back({std::move(child), 0});
    }
    return std::nullopt;
  }

  /// The value of the root.
  Value finish() {
    while (!open_.empty()) static_cast<void>(next());
    return std::move(values_.back());
  }

 private:
  struct Frame {
    P node;
    std::size_t done;
  };

  Folded<P, Value> close(std::size_t arity) {
    Folded<P, Value> folded{open_.back().node,
                            combine_(open_.back().node, std::span<const Value>(values_).last(arity))};
    open_.pop_back();
    values_.erase(values_.end() - static_cast<std::ptrdiff_t>(arity), values_.end());
    values_.push_back(folded.value);
    if constexpr (HasIdentity<P>) known_.emplace(identity_of(traversal_, folded.node), folded);
    return folded;
  }

  static_assert(!std::is_same_v<Value, bool>,
                "hoist: a span cannot hold a vector's bools; fold to int or char");

  Combine combine_;
  Traversal<P>& traversal_;
  std::vector<Frame> open_;
  std::vector<Value> values_;
  std::unordered_map<std::uint64_t, Folded<P, Value>> known_;
};

}  // namespace detail
}  // namespace hoist
