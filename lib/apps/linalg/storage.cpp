#include "storage.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <new>
#include <utility>

namespace hoist::linalg::detail {
namespace {

constexpr std::align_val_t cache_line{64};

/// The last few large blocks that were freed. The allocator would give them back to the system, and the
/// page faults of a new block cost more than a pass over it.
class SpareBlocks {
 public:
  static bool keeps(std::int64_t size) { return size >= (1 << 13) && size <= (1 << 21); }

  double* take(std::int64_t size) {
    const std::scoped_lock lock(mutex_);
    // The newest first: it may still be in the cache.
    for (std::size_t age = 1; age <= blocks_.size(); ++age) {
      Block& block = blocks_[(next_ - age) % blocks_.size()];
      if (block.size == size) return std::exchange(block, {}).data;
    }
    return nullptr;
  }

  /// Returns the block that it pushes out, or null.
  double* give(double* data, std::int64_t size) {
    const std::scoped_lock lock(mutex_);
    if (blocks_[(next_ - 1) % blocks_.size()].data == nullptr) --next_;
    return std::exchange(blocks_[next_++ % blocks_.size()], {data, size}).data;
  }

 private:
  struct Block {
    double* data = nullptr;
    std::int64_t size = 0;
  };

  std::mutex mutex_;
  std::array<Block, 8> blocks_;
  std::size_t next_ = 0;
};

SpareBlocks& spare_blocks() {
  // Never freed: a matrix in a static may outlive it.
  static auto* const blocks = new SpareBlocks;
  return *blocks;
}

double* allocate_elements(std::int64_t size) {
  if (size > PTRDIFF_MAX / static_cast<std::int64_t>(sizeof(double))) throw std::bad_alloc();
  if (double* spare = SpareBlocks::keeps(size) ? spare_blocks().take(size) : nullptr) return spare;
  return static_cast<double*>(::operator new(static_cast<std::size_t>(size) * sizeof(double), cache_line));
}

}  // namespace

Dense::Dense(Shape shape) : shape_(shape), data_(allocate_elements(shape.size())) {}

Dense::~Dense() {
  const std::int64_t size = shape_.size();
  ::operator delete(SpareBlocks::keeps(size) ? spare_blocks().give(data_, size) : data_, cache_line);
}

void copy_elements(const View& from, double* out) {
  const auto [rows, columns] = from.shape;
  if (from.is_contiguous()) {
    std::copy_n(from.data, rows * columns, out);
    return;
  }
  // In bands, so that a transposed source is read whole cache lines at a time.
  constexpr std::int64_t band = 16;
  for (std::int64_t top = 0; top < rows; top += band) {
    const std::int64_t bottom = std::min(top + band, rows);
    for (std::int64_t j = 0; j < columns; ++j) {
      for (std::int64_t i = top; i < bottom; ++i) out[i + j * rows] = from.at(i, j);
    }
  }
}

}  // namespace hoist::linalg::detail
