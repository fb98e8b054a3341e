#include <hoist/trace/chains.hpp>

namespace hoist::trace {

ChainId Chains::extend(ChainId chain, std::uint32_t value) {
  const auto fresh = static_cast<ChainId>(links_.size());
  const ChainId id = table_.intern(detail::mix(detail::mix(1, chain), value), fresh, [&](ChainId known) {
    return parent(known) == chain && last(known) == value;
  });
  if (id == fresh) links_.push_back({chain, value, length(chain) + 1});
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
