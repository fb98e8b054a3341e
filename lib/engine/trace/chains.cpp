#include <hoist/trace/chains.hpp>

namespace hoist::trace {

ChainId Chains::extend(ChainId chain, std::uint32_t value) {
  const std::size_t depth = length(chain);
  if (depth >= greatest_.size() || greatest_[depth] != chain) return find_or_add(chain, value);
  if (depth + 1 < greatest_.size()) {
    const ChainId sibling = greatest_[depth + 1];
    if (value <= last(sibling)) return value == last(sibling) ? sibling : find_or_add(chain, value);
  }
  const auto fresh = static_cast<ChainId>(count());
  links_.push_back({chain, value, length(chain) + 1});
  greatest_.resize(depth + 1);
  greatest_.push_back(fresh);
  return fresh;
}

ChainId Chains::find_or_add(ChainId chain, std::uint32_t value) {
  const auto intern = [this](ChainId start, std::uint32_t end, ChainId fresh) {
    return table_.intern(detail::mix(detail::mix(1, start), end), fresh,
                         [&](ChainId known) { return parent(known) == start && last(known) == end; });
  };
  for (; indexed_ < count(); ++indexed_) intern(parent(indexed_), last(indexed_), indexed_);
  const ChainId id = intern(chain, value, indexed_);
  if (id == indexed_) {
    links_.push_back({chain, value, length(chain) + 1});
    ++indexed_;
  }
  return id;
}

ChainId Chains::prefix(ChainId chain, std::size_t length) const {
  while (links_[chain].length > length) chain = parent(chain);
  return chain;
}

ChainId Chains::common(ChainId left, ChainId right) const {
  while (left != right) {
    ChainId& later = left > right ? left : right;
    later = parent(later);
  }
  return left;
}

std::vector<std::uint32_t> Chains::values(ChainId chain, std::size_t skipped) const {
  std::vector<std::uint32_t> result(length(chain) > skipped ? length(chain) - skipped : 0);
  for (std::size_t at = result.size(); at > 0; chain = parent(chain)) result[--at] = last(chain);
  return result;
}

}  // namespace hoist::trace
