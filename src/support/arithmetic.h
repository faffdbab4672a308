#pragma once

#include <cstdint>

namespace claro {

constexpr uint64_t kKiB = uint64_t{1} << 10, kMiB = uint64_t{1} << 20;

constexpr uint64_t divide_up(uint64_t value, uint64_t divisor) { return value / divisor + (value % divisor != 0); }
constexpr uint64_t round_down(uint64_t value, uint64_t multiple) { return value / multiple * multiple; }
constexpr uint64_t round_up(uint64_t value, uint64_t multiple) { return divide_up(value, multiple) * multiple; }

constexpr uint64_t saturating_add(uint64_t left, uint64_t right) {
  uint64_t sum = 0;
  return __builtin_add_overflow(left, right, &sum) ? UINT64_MAX : sum;
}

constexpr uint64_t saturating_multiply(uint64_t left, uint64_t right) {
  uint64_t product = 0;
  return __builtin_mul_overflow(left, right, &product) ? UINT64_MAX : product;
}

/// The largest multiple of `step` up to `most` that divides `number`; 0 if there is none.
constexpr uint64_t largest_divisor(uint64_t number, uint64_t most, uint64_t step = 1) {
  uint64_t divisor = round_down(most < number ? most : number, step);
  while (divisor > 0 && number % divisor != 0) divisor -= step;
  return divisor;
}

/// The product of `sizes`, saturated.
constexpr uint64_t volume(const auto& sizes) {
  uint64_t product = 1;
  for (const uint64_t size : sizes) product = saturating_multiply(product, size);
  return product;
}

}  // namespace claro
