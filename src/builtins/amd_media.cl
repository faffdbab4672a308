// The functions of cl_amd_media_ops and cl_amd_media_ops2. Programs call them on any device, but those that see the
// extensions take the device for one of AMD's, so they are not advertised.

#include "builtins/overloads.h"

HELPER uint byte_of(uint word, uint index) { return word >> 8 * index & 0xff; }
HELPER uint distance_of(uint x, uint y) { return x < y ? y - x : x - y; }

#define OVER_BYTES(term) (term(0) + term(1) + term(2) + term(3))

BUILTIN uint amd_pack(float4 x) {
#define PACKED(index) ((convert_uint_sat(x[index]) & 0xff) << 8 * index)
  return OVER_BYTES(PACKED);
}

#define UNPACK(index)                                                  \
  BUILTIN float amd_unpack##index(uint x) { return byte_of(x, index); } \
  ELEMENTWISE_1(float, amd_unpack##index, uint)
UNPACK(0)
UNPACK(1)
UNPACK(2)
UNPACK(3)

BUILTIN uint amd_bitalign(uint high, uint low, uint bits) { return __builtin_elementwise_fshr(high, low, bits); }
BUILTIN uint amd_bytealign(uint high, uint low, uint bytes) { return amd_bitalign(high, low, 8 * bytes); }

BUILTIN uint amd_lerp(uint x, uint y, uint rounding) {
#define MEAN(index) ((byte_of(x, index) + byte_of(y, index) + (byte_of(rounding, index) & 1)) / 2 << 8 * index)
  return OVER_BYTES(MEAN);
}

#define DISTANCE(index) distance_of(byte_of(x, index), byte_of(y, index))
#define MASKED_DISTANCE(index) (byte_of(y, index) != 0 ? DISTANCE(index) : 0)

BUILTIN uint amd_sad(uint x, uint y, uint sum) { return sum + OVER_BYTES(DISTANCE); }
BUILTIN uint amd_msad(uint x, uint y, uint sum) { return sum + OVER_BYTES(MASKED_DISTANCE); }
BUILTIN uint amd_sadhi(uint x, uint y, uint sum) { return sum + (OVER_BYTES(DISTANCE) << 16); }
BUILTIN uint amd_sadd(uint x, uint y, uint sum) { return sum + distance_of(x, y); }
BUILTIN uint amd_sadw(uint x, uint y, uint sum) {
  return sum + distance_of(x & 0xffff, y & 0xffff) + distance_of(x >> 16, y >> 16);
}
BUILTIN uint amd_sad4(uint4 x, uint4 y, uint sum) {
#define WORD_DISTANCE(index) amd_sad(x[index], y[index], 0u)
  return sum + OVER_BYTES(WORD_DISTANCE);
}

/// Compares `y` with four windows of `x`, each a byte further on, and adds to four 16-bit sums.
#define SLIDING(name, compare)                                                                                   \
  HELPER ulong name##_window(ulong x, uint y, ulong sums, uint index) {                                          \
    return (ulong)(ushort)compare((uint)(x >> 8 * index), y, (uint)(sums >> 16 * index)) << 16 * index;          \
  }                                                                                                              \
  BUILTIN ulong name(ulong x, uint y, ulong sums) {                                                              \
    return name##_window(x, y, sums, 0) | name##_window(x, y, sums, 1) | name##_window(x, y, sums, 2) |          \
           name##_window(x, y, sums, 3);                                                                         \
  }                                                                                                              \
  ELEMENTWISE_3(ulong, name, ulong, uint, ulong)
SLIDING(amd_qsad, amd_sad)
SLIDING(amd_mqsad, amd_msad)

// OpenCL C takes a shift's count modulo 32, as these functions do.
BUILTIN uint amd_bfm(uint width, uint offset) { return ((1u << width) - 1) << offset; }

#define EXTRACT_FIELD(T)                                             \
  BUILTIN T amd_bfe(T x, uint offset, uint width) {                  \
    const T field = (T)((uint)(x >> offset) << -width) >> -width; \
    return width % 32 != 0 ? field : 0;                              \
  }                                                                  \
  ELEMENTWISE_3(T, amd_bfe, T, uint, uint)
EXTRACT_FIELD(int)
EXTRACT_FIELD(uint)

#define OF_THREE(T, least, most)                                                         \
  BUILTIN T amd_min3(T x, T y, T z) { return least(least(x, y), z); }                    \
  BUILTIN T amd_max3(T x, T y, T z) { return most(most(x, y), z); }                      \
  BUILTIN T amd_median3(T x, T y, T z) { return most(least(x, y), least(most(x, y), z)); } \
  ELEMENTWISE_3(T, amd_min3, T, T, T)                                                    \
  ELEMENTWISE_3(T, amd_max3, T, T, T)                                                    \
  ELEMENTWISE_3(T, amd_median3, T, T, T)
OF_THREE(int, min, max)
OF_THREE(uint, min, max)
OF_THREE(float, fmin, fmax)

ELEMENTWISE_2(uint, amd_bfm, uint, uint)
ELEMENTWISE_3(uint, amd_bitalign, uint, uint, uint)
ELEMENTWISE_3(uint, amd_bytealign, uint, uint, uint)
ELEMENTWISE_3(uint, amd_lerp, uint, uint, uint)
ELEMENTWISE_3(uint, amd_sad, uint, uint, uint)
ELEMENTWISE_3(uint, amd_msad, uint, uint, uint)
ELEMENTWISE_3(uint, amd_sadhi, uint, uint, uint)
ELEMENTWISE_3(uint, amd_sadd, uint, uint, uint)
ELEMENTWISE_3(uint, amd_sadw, uint, uint, uint)
