#pragma once

#include <cstddef>
#include <vector>

namespace hoist::support::detail {

inline constexpr std::size_t huge_page = std::size_t{2} << 20U;

/// From half a huge page on, the memory starts on one. Throws `std::bad_alloc`.
[[nodiscard]] void* allocate_pages(std::size_t bytes);
void free_pages(void* start, std::size_t bytes);

/// Gives a large array huge pages of its own. With small pages, much of the time of filling it or of reading
/// it at random goes to page faults and to finding pages.
template <class T>
struct PageAllocator {
  using value_type = T;

  PageAllocator() = default;
  template <class Other>
  explicit PageAllocator(const PageAllocator<Other>& /*other*/) {}

  [[nodiscard]] T* allocate(std::size_t count) { return static_cast<T*>(allocate_pages(count * sizeof(T))); }
  void deallocate(T* start, std::size_t count) { free_pages(start, count * sizeof(T)); }
  bool operator==(const PageAllocator&) const = default;
};

template <class T>
using LargeVector = std::vector<T, PageAllocator<T>>;

}  // namespace hoist::support::detail
