#include "hoist/match/detail/reservation.hpp"

#include <sys/mman.h>

#include <new>

namespace hoist::pack::engine {

Reservation::Reservation(std::size_t most_bytes, std::size_t least_bytes) : size_(most_bytes) {
  for (; size_ >= least_bytes; size_ /= 2) {
    void* start =
        mmap(nullptr, 2 * size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) continue;  // NOLINT(performance-no-int-to-ptr): the system's macro
    data_ = static_cast<std::byte*>(start);
    munmap(data_ + size_, size_);
    return;
  }
  throw std::bad_alloc();
}

Reservation::~Reservation() { munmap(data_, size_); }

void Reservation::discard(void* start, std::size_t bytes) { madvise(start, bytes, MADV_DONTNEED); }

}  // namespace hoist::pack::engine
