// The ranges of enqueued blocks, and what a kernel can ask about a block.

#include "builtins/device_queue.h"

#define SIZES \
 private      \
  const ulong*

HELPER void set_axis(private Range* range, uint axis, ulong offset, ulong size, ulong group_size) {
  range->offset[axis] = offset;
  range->size[axis] = size;
  range->group_size[axis] = group_size;
}

HELPER void set_line(private Range* range, uint dimensions, ulong offset, ulong size, ulong group_size) {
  range->dimensions = dimensions;
  set_axis(range, 0, offset, size, group_size);
  set_axis(range, 1, 0, 1, group_size != 0);
  set_axis(range, 2, 0, 1, group_size != 0);
}

NAMED("_Z10ndrange_1Dm", void, line, private Range* range, ulong size) { set_line(range, 1, 0, size, 0); }
NAMED("_Z10ndrange_1Dmm", void, grouped_line, private Range* range, ulong size, ulong group_size) {
  set_line(range, 1, 0, size, group_size);
}
NAMED("_Z10ndrange_1Dmmm", void, offset_line, private Range* range, ulong offset, ulong size, ulong group_size) {
  set_line(range, 1, offset, size, group_size);
}

#define BOX(N)                                                                                                   \
  NAMED("_Z10ndrange_" #N "DPKm", void, box##N, private Range* range, SIZES size) {                              \
    set_line(range, N, 0, size[0], 0);                                                                           \
    for (uint d = 1; d < N; ++d) set_axis(range, d, 0, size[d], 0);                                              \
  }                                                                                                              \
  NAMED("_Z10ndrange_" #N "DPKmS0_", void, grouped_box##N, private Range* range, SIZES size, SIZES group_size) { \
    set_line(range, N, 0, size[0], group_size[0]);                                                               \
    for (uint d = 1; d < N; ++d) set_axis(range, d, 0, size[d], group_size[d]);                                  \
  }                                                                                                              \
  NAMED("_Z10ndrange_" #N "DPKmS0_S0_", void, offset_box##N, private Range* range, SIZES offset, SIZES size,     \
        SIZES group_size) {                                                                                      \
    set_line(range, N, offset[0], size[0], group_size[0]);                                                       \
    for (uint d = 1; d < N; ++d) set_axis(range, d, offset[d], size[d], group_size[d]);                          \
  }

BOX(2)
BOX(3)

/// Lowering has replaced the block's kernel by its number.
#define BLOCK const void *block, const void *literal

HELPER global const BlockLimits* limits_of(const void* block) { return outbox()->family->blocks + (ulong)block; }

uint __get_kernel_work_group_size_impl(BLOCK) { return limits_of(block)->group_size; }
uint __get_kernel_preferred_work_group_size_multiple_impl(BLOCK) { return limits_of(block)->group_size_multiple; }
uint __get_kernel_max_sub_group_size_for_ndrange_impl(private const Range* range, BLOCK) {
  return limits_of(block)->sub_group_size;
}

/// Without a local size, this is the most that the device might choose.
uint __get_kernel_sub_group_count_for_ndrange_impl(private const Range* range, BLOCK) {
  const ulong given = range->group_size[0] * range->group_size[1] * range->group_size[2];
  const ulong most = min(range->size[0] * range->size[1] * range->size[2], (ulong)limits_of(block)->group_size);
  const uint width = limits_of(block)->sub_group_size;
  return ((given != 0 ? given : most) + width - 1) / width;
}
