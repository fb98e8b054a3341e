#pragma once

#include <cstddef>

namespace hoist::pack::engine {

/// A range of address space whose pages take memory only once they are touched.
class Reservation {
 public:
  /// Halves `most_bytes` until the system agrees, with as much again to spare, so that a cap on address
  /// space lowers the limits and leaves room for the rest. Throws `std::bad_alloc` below `least_bytes`.
  Reservation(std::size_t most_bytes, std::size_t least_bytes);
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation();

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Gives the memory of a page-aligned part back. It reads as zeros afterwards.
  static void discard(void* start, std::size_t bytes);

 private:
  std::byte* data_ = nullptr;
  std::size_t size_;
};

}  // namespace hoist::pack::engine
