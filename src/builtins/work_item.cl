// Where a work-item is in its range.

#include "builtins/overloads.h"
#include "builtins/primitives.h"

#define PER_DIMENSION(name, primitive, beyond) \
  BUILTIN size_t name(uint dimension) {        \
    if (dimension == 0) return primitive(0);   \
    if (dimension == 1) return primitive(1);   \
    if (dimension == 2) return primitive(2);   \
    return beyond;                             \
  }

PER_DIMENSION(get_global_id, __claro_global_id, 0)
PER_DIMENSION(get_global_size, __claro_global_size, 1)
PER_DIMENSION(get_global_offset, __claro_global_offset, 0)
PER_DIMENSION(get_local_id, __claro_local_id, 0)
PER_DIMENSION(get_local_size, __claro_local_size, 1)
PER_DIMENSION(get_enqueued_local_size, __claro_enqueued_local_size, 1)
PER_DIMENSION(get_group_id, __claro_group_id, 0)
PER_DIMENSION(get_num_groups, __claro_group_count, 1)

BUILTIN uint get_work_dim(void) { return __claro_dimensions(); }

BUILTIN size_t get_local_linear_id(void) {
  return (__claro_local_id(2) * __claro_local_size(1) + __claro_local_id(1)) * __claro_local_size(0) +
         __claro_local_id(0);
}

BUILTIN size_t get_global_linear_id(void) {
  const size_t x = __claro_global_id(0) - __claro_global_offset(0);
  const size_t y = __claro_global_id(1) - __claro_global_offset(1);
  const size_t z = __claro_global_id(2) - __claro_global_offset(2);
  return (z * __claro_global_size(1) + y) * __claro_global_size(0) + x;
}
