// cl_intel_subgroups: shuffles, and reads and writes of blocks.

#include "builtins/collective.h"
#include "builtins/image.h"

// A shuffle up or down goes on into a second sub-group's worth of values.
#define SHUFFLES(T, ...)                                                                                         \
  BUILTIN T intel_sub_group_shuffle(T x, uint lane) { return FOR_SOME(from_lane(x, lane)); }                     \
  BUILTIN T intel_sub_group_shuffle_xor(T x, uint mask) { return FOR_SOME(from_lane(x, __claro_lane() ^ mask)); } \
  BUILTIN T intel_sub_group_shuffle_down(T current, T next, uint delta) {                                        \
    const uint lane = __claro_lane() + delta;                                                                    \
    const T near = from_lane(current, lane), far = from_lane(next, lane);                                        \
    return FOR_SOME(lane < __claro_sub_group_width() ? near : far);                                              \
  }                                                                                                              \
  BUILTIN T intel_sub_group_shuffle_up(T previous, T current, uint delta) {                                      \
    const uint lane = __claro_lane() - delta;                                                                    \
    const T near = from_lane(current, lane), far = from_lane(previous, lane);                                    \
    return FOR_SOME(delta <= __claro_lane() ? near : far);                                                       \
  }
ALL_TYPES(SHUFFLES)

#define OF_ONE(element, name) name(x[element], where)
#define OF_TWO(element, name) name(x[element], y[element], where)
#define SHUFFLE_OF_ONE(N, T, name) \
  BUILTIN T##N name(T##N x, uint where) { return (T##N)(LANES_##N(OF_ONE, name)); }
#define SHUFFLE_OF_TWO(N, T, name) \
  BUILTIN T##N name(T##N x, T##N y, uint where) { return (T##N)(LANES_##N(OF_TWO, name)); }
#define VECTOR_SHUFFLES(T)                                       \
  VECTOR_WIDTHS(SHUFFLE_OF_ONE, T, intel_sub_group_shuffle)      \
  VECTOR_WIDTHS(SHUFFLE_OF_ONE, T, intel_sub_group_shuffle_xor)  \
  VECTOR_WIDTHS(SHUFFLE_OF_TWO, T, intel_sub_group_shuffle_down) \
  VECTOR_WIDTHS(SHUFFLE_OF_TWO, T, intel_sub_group_shuffle_up)
VECTOR_SHUFFLES(int)
VECTOR_SHUFFLES(uint)
VECTOR_SHUFFLES(float)
// The extension has only the scalars of these, but CLBlast shuffles vectors of any real type.
VECTOR_SHUFFLES(half)
VECTOR_SHUFFLES(double)

// A block has a row for each element, and a row has a word for each lane.

#define LANES_(E, ...) E(0, __VA_ARGS__)
#define BLOCK_WIDTHS(M, ...) M(, __VA_ARGS__) M(2, __VA_ARGS__) M(4, __VA_ARGS__) M(8, __VA_ARGS__)
#define ELEMENT(row) ((private uint*)&data)[row]

#define IN_BUFFER(row, ...) block[row * __claro_sub_group_width() + __claro_lane()]
#define TO_BUFFER(row, ...) IN_BUFFER(row) = ELEMENT(row)
#define BUFFER_BLOCKS(N, ...)                                                                                          \
  BUILTIN uint##N intel_sub_group_block_read##N(const global uint* block) { return (uint##N)(LANES_##N(IN_BUFFER, )); } \
  BUILTIN void intel_sub_group_block_write##N(global uint* block, uint##N data) { LANES_##N(TO_BUFFER, ); }
BLOCK_WIDTHS(BUFFER_BLOCKS, )

#define IN_IMAGE(row) descriptor_of(image), corner + (int2)(4 * __claro_lane(), row)
#define FROM_IMAGE(row, ...) fetch_word(IN_IMAGE(row))
#define TO_IMAGE(row, ...) store_word(IN_IMAGE(row), ELEMENT(row))
#define IMAGE_READ(N, Type) \
  BUILTIN uint##N intel_sub_group_block_read##N(Type image, int2 corner) { return (uint##N)(LANES_##N(FROM_IMAGE, )); }
#define IMAGE_WRITE(N, Type) \
  BUILTIN void intel_sub_group_block_write##N(Type image, int2 corner, uint##N data) { LANES_##N(TO_IMAGE, ); }

DESCRIPTOR_OF(read_only image2d_t)
DESCRIPTOR_OF(write_only image2d_t)
DESCRIPTOR_OF(read_write image2d_t)
BLOCK_WIDTHS(IMAGE_READ, read_only image2d_t)
BLOCK_WIDTHS(IMAGE_READ, read_write image2d_t)
BLOCK_WIDTHS(IMAGE_WRITE, write_only image2d_t)
BLOCK_WIDTHS(IMAGE_WRITE, read_write image2d_t)
