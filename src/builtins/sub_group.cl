// Sub-group functions, on two primitives: a shuffle and a ballot. A sub-group has at most 32 work-items.

#include "builtins/collective.h"

BUILTIN uint get_sub_group_size(void) { return last_lane() + 1; }
BUILTIN uint get_max_sub_group_size(void) { return __claro_sub_group_width(); }
BUILTIN uint get_num_sub_groups(void) { return sub_groups_for(items_in_group()); }
BUILTIN uint get_enqueued_num_sub_groups(void) {
  return sub_groups_for(__claro_enqueued_local_size(0) * __claro_enqueued_local_size(1) *
                        __claro_enqueued_local_size(2));
}
BUILTIN uint get_sub_group_id(void) { return __claro_sub_group_id(); }
BUILTIN uint get_sub_group_local_id(void) { return __claro_lane(); }

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags) { __claro_sub_group_barrier(); }
BUILTIN void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  __claro_sub_group_barrier();
  if (scope == memory_scope_device || scope == memory_scope_all_devices) __atomic_thread_fence(__ATOMIC_ACQ_REL);
}

// Votes

HELPER uint first_active_lane(void) { return FOR_SOME(__builtin_ctz(__claro_ballot(true))); }

BUILTIN int sub_group_all(int predicate) { return __claro_ballot(!predicate) == 0; }
BUILTIN int sub_group_any(int predicate) { return __claro_ballot(predicate) != 0; }
BUILTIN int sub_group_non_uniform_all(int predicate) { return FOR_SOME(__claro_ballot(!predicate) == 0); }
BUILTIN int sub_group_non_uniform_any(int predicate) { return FOR_SOME(__claro_ballot(predicate) != 0); }
BUILTIN int sub_group_elect(void) { return __claro_lane() == first_active_lane(); }

// Ballots

HELPER uint lanes_below(uint lane) { return (1UL << lane) - 1; }
HELPER uint all_lanes(void) { return lanes_below(__claro_sub_group_width()); }
HELPER uint4 as_ballot(uint lanes) { return (uint4)(lanes, 0, 0, 0); }

BUILTIN uint4 sub_group_ballot(int predicate) { return FOR_SOME(as_ballot(__claro_ballot(predicate))); }
BUILTIN int sub_group_inverse_ballot(uint4 ballot) { return ballot.x >> __claro_lane() & 1; }
BUILTIN int sub_group_ballot_bit_extract(uint4 ballot, uint index) { return ballot[index / 32 % 4] >> index & 1; }
BUILTIN uint sub_group_ballot_bit_count(uint4 ballot) { return __builtin_popcount(ballot.x & all_lanes()); }
BUILTIN uint sub_group_ballot_inclusive_scan(uint4 ballot) {
  return __builtin_popcount(ballot.x & lanes_below(__claro_lane() + 1));
}
BUILTIN uint sub_group_ballot_exclusive_scan(uint4 ballot) {
  return __builtin_popcount(ballot.x & lanes_below(__claro_lane()));
}
BUILTIN uint sub_group_ballot_find_lsb(uint4 ballot) { return __builtin_ctzg(ballot.x & all_lanes(), 32); }
BUILTIN uint sub_group_ballot_find_msb(uint4 ballot) { return 31 - __builtin_clzg(ballot.x & all_lanes(), 32); }

HELPER uint4 lanes_from(uint lane) { return as_ballot(all_lanes() & ~lanes_below(lane)); }
BUILTIN uint4 get_sub_group_eq_mask(void) { return as_ballot(1U << __claro_lane()); }
BUILTIN uint4 get_sub_group_ge_mask(void) { return lanes_from(__claro_lane()); }
BUILTIN uint4 get_sub_group_gt_mask(void) { return lanes_from(__claro_lane() + 1); }
BUILTIN uint4 get_sub_group_le_mask(void) { return as_ballot(lanes_below(__claro_lane() + 1)); }
BUILTIN uint4 get_sub_group_lt_mask(void) { return as_ballot(lanes_below(__claro_lane())); }

// Values from other lanes

#define ELEMENT_FROM_LANE(element, lane) from_lane(x[element], lane)
#define BROADCAST_VECTOR(N, T)                                                                               \
  BUILTIN T##N sub_group_broadcast(T##N x, uint lane) { return (T##N)(LANES_##N(ELEMENT_FROM_LANE, lane)); } \
  BUILTIN T##N sub_group_non_uniform_broadcast(T##N x, uint lane) {                                          \
    return FOR_SOME((T##N)(LANES_##N(ELEMENT_FROM_LANE, lane)));                                             \
  }

#define COLLECTIVES(operation, T)                                                                     \
  BUILTIN T sub_group_reduce_##operation(T x) { return from_lane(scan_##operation(x), last_lane()); } \
  BUILTIN T sub_group_scan_inclusive_##operation(T x) { return scan_##operation(x); }                 \
  BUILTIN T sub_group_scan_exclusive_##operation(T x) { return shift_scan_##operation(scan_##operation(x)); }

#define EXCHANGES(T, ...)                                                                                      \
  BUILTIN T sub_group_broadcast(T x, uint lane) { return from_lane(x, lane); }                                 \
  BUILTIN T sub_group_non_uniform_broadcast(T x, uint lane) { return FOR_SOME(from_lane(x, lane)); }           \
  BUILTIN T sub_group_broadcast_first(T x) { return from_lane(x, first_active_lane()); }                       \
  BUILTIN T sub_group_shuffle(T x, uint lane) { return FOR_SOME(from_lane(x, lane)); }                         \
  BUILTIN T sub_group_shuffle_xor(T x, uint mask) { return FOR_SOME(from_lane(x, __claro_lane() ^ mask)); }    \
  BUILTIN T sub_group_shuffle_up(T x, uint delta) { return FOR_SOME(from_lane(x, __claro_lane() - delta)); }   \
  BUILTIN T sub_group_shuffle_down(T x, uint delta) { return FOR_SOME(from_lane(x, __claro_lane() + delta)); } \
  BUILTIN int sub_group_non_uniform_all_equal(T x) {                                                           \
    return __claro_ballot(x != from_lane(x, first_active_lane())) == 0;                                        \
  }                                                                                                            \
  VECTOR_WIDTHS(BROADCAST_VECTOR, T)                                                                           \
  OPERATIONS(COLLECTIVES, T)

ALL_TYPES(EXCHANGES)
SPIRV_OPERATIONS(COLLECTIVES)
