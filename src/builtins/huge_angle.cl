// Payne and Hanek's reduction: only a short window of the bits of 2 / pi affects angle * 2 / pi modulo 4.

#include "builtins/huge_angle.h"

/// 2 / pi in fixed point. The first word is the whole part.
constant ulong kTwoOverPi[] __asm("__table.two_over_pi") = {
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
    0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};

/// 64 bits of the table, starting `position` bits from its top.
HELPER ulong window(uint position) {
  return __builtin_elementwise_fshl(kTwoOverPi[position / 64], kTwoOverPi[position / 64 + 1], (ulong)position);
}

/// angle * 2 / pi modulo 4, with 126 bits after the point.
HELPER ulong2 quarter_turns(double angle) {
  const ulong significand = (as_ulong(angle) & ((1ul << 52) - 1)) | 1ul << 52;
  const int exponent = (as_ulong(angle) >> 52 & 0x7ff) - 1023 - 52;
  // Earlier bits add multiples of 4. The bound keeps any argument within the table.
  const uint first = __builtin_elementwise_max(exponent + 62, 0);
  const ulong carried = mul_hi(significand, window(first + 128));
  const ulong low = significand * window(first + 64) + carried;
  const ulong high = significand * window(first) + mul_hi(significand, window(first + 64)) + (low < carried);
  return (ulong2)(low, high);
}

int huge_angle_quadrant(double angle) { return (quarter_turns(angle).hi + (1ul << 61)) >> 62; }

double huge_angle_rest(double angle) {
  if (angle == INFINITY) return NAN;
  const ulong2 turns = quarter_turns(angle);
  const long fraction = (long)(turns.hi << 2) >> 2;
  const double head = fraction;
  const double tail = (double)(fraction - (long)head) + turns.lo * 0x1p-64;
  const double half_pi_tail = 0x1.1a62633145c07p-54;
  return __builtin_elementwise_fma(head, M_PI_2, head * half_pi_tail + tail * M_PI_2) * 0x1p-62;
}
