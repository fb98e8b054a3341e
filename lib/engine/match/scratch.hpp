#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace hoist::pack::matching {

/// An array whose size is fixed when it is made. Up to `Inline` elements cost no allocation.
template <class Element, std::size_t Inline>
class Scratch {
 public:
  explicit Scratch(std::size_t size) : many_(size > Inline ? size : 0) {
    all_ = size > Inline ? std::span<Element>(many_) : std::span<Element>(few_).first(size);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() = default;

  Element& operator[](std::size_t index) const { return all_[index]; }
  [[nodiscard]] std::span<Element> all() const { return all_; }

 private:
  std::array<Element, Inline> few_{};
  std::vector<Element> many_;
  std::span<Element> all_;
};

}  // namespace hoist::pack::matching
