// Barriers and fences.

#include "builtins/overloads.h"
#include "builtins/primitives.h"

BUILTIN void barrier(cl_mem_fence_flags flags) { __claro_barrier(); }
BUILTIN void work_group_barrier(cl_mem_fence_flags flags) { __claro_barrier(); }

BUILTIN void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  const bool beyond_group = scope == memory_scope_device || scope == memory_scope_all_devices;
  if (beyond_group) __atomic_thread_fence(__ATOMIC_RELEASE);
  __claro_barrier();
  if (beyond_group) __atomic_thread_fence(__ATOMIC_ACQUIRE);
}

#define FENCE(flags, order, beyond_group)                       \
  if ((beyond_group) && ((flags) & ~CLK_LOCAL_MEM_FENCE) != 0) \
    __atomic_thread_fence(order);                               \
  else                                                          \
    __scoped_atomic_thread_fence(order, __MEMORY_SCOPE_WRKGRP)

BUILTIN void mem_fence(cl_mem_fence_flags flags) { FENCE(flags, __ATOMIC_ACQ_REL, true); }
BUILTIN void read_mem_fence(cl_mem_fence_flags flags) { FENCE(flags, __ATOMIC_ACQUIRE, true); }
BUILTIN void write_mem_fence(cl_mem_fence_flags flags) { FENCE(flags, __ATOMIC_RELEASE, true); }

BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
  FENCE(flags, order, scope == memory_scope_device || scope == memory_scope_all_devices);
}
