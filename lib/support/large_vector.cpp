#include <hoist/support/detail/large_vector.hpp>

#include <sys/mman.h>

#include <cstdint>
#include <new>

namespace hoist::support::detail {
namespace {

std::size_t in_huge_pages(std::size_t bytes) { return (bytes + huge_page - 1) / huge_page * huge_page; }

}  // namespace

void* allocate_pages(std::size_t bytes) {
  if (bytes < huge_page / 2) return ::operator new(bytes);
  const std::size_t size = in_huge_pages(bytes);
  void* mapped = mmap(nullptr, size + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  const auto address = reinterpret_cast<std::uintptr_t>(mapped);
  const std::size_t skipped = in_huge_pages(address) - address;
  char* start = static_cast<char*>(mapped) + skipped;
  if (skipped != 0) munmap(mapped, skipped);
  munmap(start + size, huge_page - skipped);
#ifdef MADV_HUGEPAGE
  madvise(start, size, MADV_HUGEPAGE);
#endif
  return start;
}

void free_pages(void* start, std::size_t bytes) {
  if (bytes < huge_page / 2) return ::operator delete(start);
  munmap(start, in_huge_pages(bytes));
}

}  // namespace hoist::support::detail
