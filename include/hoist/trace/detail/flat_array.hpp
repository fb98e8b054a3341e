#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

#include <hoist/core/detail/inline.hpp>

namespace hoist::trace::detail {

/// A vector of plain values that grows by `realloc`. The system moves a large block without copying it, so
/// growing never needs the memory twice.
template <class T>
class FlatArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  FlatArray() = default;
  FlatArray(std::size_t size, const T& value) { resize(size, value); }
  FlatArray(const FlatArray& other) { append(other.all()); }
  FlatArray(FlatArray&& other) noexcept { swap(other); }
  FlatArray& operator=(FlatArray other) noexcept {
    swap(other);
    return *this;
  }
  ~FlatArray() { std::free(data_); }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::span<const T> all() const { return {data_, size_}; }
  T& operator[](std::size_t index) { return data_[index]; }
  const T& operator[](std::size_t index) const { return data_[index]; }
  T& back() { return data_[size_ - 1]; }

  HOIST_INLINE void push_back(T value) {
    reserve(size_ + 1);
    data_[size_++] = value;
  }
  void pop_back() { --size_; }
  void clear() { size_ = 0; }
  /// `values` must lie elsewhere.
  HOIST_INLINE void append(std::span<const T> values) {
    reserve(size_ + values.size());
    for (const T& value : values) data_[size_++] = value;
  }
  HOIST_INLINE void resize(std::size_t size, T value = {}) {
    reserve(size);
    if (size > size_) std::fill(data_ + size_, data_ + size, value);
    size_ = size;
  }

 private:
  void swap(FlatArray& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }
  HOIST_INLINE void reserve(std::size_t size) {
    if (size > capacity_) grow(std::max({size, 2 * capacity_, std::size_t{16}}));
  }
  [[gnu::noinline]] void grow(std::size_t capacity) {
    void* larger = std::realloc(data_, capacity * sizeof(T));
    if (larger == nullptr) throw std::bad_alloc();
    data_ = static_cast<T*>(larger);
    capacity_ = capacity;
  }

  T* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace hoist::trace::detail
