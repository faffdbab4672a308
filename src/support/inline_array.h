#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>

namespace claro {

/// An array that is sized at run time, and allocates only for more than `Capacity` elements.
template <class T, size_t Capacity>
class InlineArray {
 public:
  InlineArray() = default;
  InlineArray(const InlineArray& other) {
    allocate(other.size_);
    std::ranges::copy(other, data());
  }
  InlineArray(InlineArray&&) = default;
  InlineArray& operator=(InlineArray&&) = default;

  /// Call it once. The elements are default-initialised.
  void allocate(size_t size) {
    if (size > Capacity) spilled_ = std::make_unique_for_overwrite<T[]>(size);
    size_ = size;
  }

  [[nodiscard]] size_t size() const { return size_; }
  T* data() { return spilled_ ? spilled_.get() : inline_.data(); }
  [[nodiscard]] const T* data() const { return spilled_ ? spilled_.get() : inline_.data(); }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  [[nodiscard]] const T* begin() const { return data(); }
  [[nodiscard]] const T* end() const { return data() + size_; }
  T& operator[](size_t index) { return data()[index]; }

 private:
  size_t size_ = 0;
  std::unique_ptr<T[]> spilled_;
  std::array<T, Capacity> inline_;
};

}  // namespace claro
