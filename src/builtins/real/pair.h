#pragma once

// Arithmetic with about twice the precision of `real`.

#include "builtins/real/real.h"

/// The unevaluated sum of a number and a much smaller one.
typedef struct {
  real head, tail;
} Pair;

HELPER real upper_half(real x) { return from_bits(to_bits(x) & (real_int)-1 << (FRACTION_BITS / 2 + 1)); }

HELPER Pair exact_product(real x, real y) {
  const real head = x * y;
  if (__claro_has_fma()) return (Pair){head, fused(x, y, -head)};
  const real x_high = upper_half(x), x_low = x - x_high;
  const real y_high = upper_half(y), y_low = y - y_high;
  return (Pair){head, x_high * y_high - head + x_high * y_low + x_low * y_high + x_low * y_low};
}

/// `large` is zero or has no smaller exponent than `small`.
HELPER Pair exact_sum(real large, real small) {
  const real head = large + small;
  return (Pair){head, large - head + small};
}

/// from - x * y, accurate even where the two nearly cancel.
HELPER real minus_product(real from, real x, real y) {
  if (__claro_has_fma()) return fused(-x, y, from);
  const Pair product = exact_product(x, y);
  return from - product.head - product.tail;
}

HELPER Pair multiply(Pair x, real y) {
  const Pair product = exact_product(x.head, y);
  return (Pair){product.head, mul_add(x.tail, y, product.tail)};
}

HELPER Pair multiply(Pair x, Pair y) {
  const Pair product = multiply(x, y.head);
  return (Pair){product.head, mul_add(x.head, y.tail, product.tail)};
}

HELPER Pair add(Pair large, Pair small) {
  const Pair sum = exact_sum(large.head, small.head);
  return (Pair){sum.head, sum.tail + (large.tail + small.tail)};
}

// Constants whose heads are so short that their product with any exponent is exact.
#define LN2_HEAD BY_PRECISION(0x1.62e4p-1f, 0x1.62e42fefa3p-1)
#define LN2_TAIL BY_PRECISION(0x1.7f7d1cp-20f, 0x1.3de6af278ece6p-42)
#define LOG10_2_HEAD BY_PRECISION(0x1.344p-2f, 0x1.34413509f7p-2)
#define LOG10_2_TAIL BY_PRECISION(0x1.3509f8p-18f, 0x1.3fde623e2566bp-43)
