#pragma once

// What each back end supplies: see abi/primitives.h.

__attribute__((const)) ulong __claro_global_id(uint dimension);
__attribute__((const)) ulong __claro_global_size(uint dimension);
__attribute__((const)) ulong __claro_global_offset(uint dimension);
__attribute__((const)) ulong __claro_local_id(uint dimension);
__attribute__((const)) ulong __claro_local_size(uint dimension);
__attribute__((const)) ulong __claro_enqueued_local_size(uint dimension);
__attribute__((const)) ulong __claro_group_id(uint dimension);
__attribute__((const)) ulong __claro_group_count(uint dimension);
__attribute__((const)) uint __claro_dimensions(void);
__attribute__((const)) bool __claro_has_fma(void);
__attribute__((const)) bool __claro_on_gpu(void);
__attribute__((const)) global void* __claro_outbox(void);
__attribute__((convergent)) void __claro_barrier(void);

__attribute__((const)) bool __claro_is_local(const void* pointer);
__attribute__((const)) bool __claro_is_private(const void* pointer);
__attribute__((const)) local void* __claro_group_scratch(void);

__attribute__((const)) uint __claro_sub_group_width(void);
__attribute__((const)) uint __claro_sub_group_id(void);
__attribute__((const)) uint __claro_lane(void);
__attribute__((const, convergent)) uint __claro_shuffle(uint value, uint lane);
__attribute__((const, convergent)) uint __claro_ballot(bool vote);
__attribute__((convergent)) void __claro_sub_group_barrier(void);
void __claro_for_some_lanes(void);

// Only on a GPU. Those that say so take subnormal numbers for zero, and are faster for it.
__attribute__((const)) float __claro_estimate_exp2(float x);
__attribute__((const)) float __claro_estimate_exp2_flushing(float x);
__attribute__((const)) float __claro_estimate_log2(float x);
__attribute__((const)) float __claro_estimate_sin(float x);
__attribute__((const)) float __claro_estimate_cos(float x);
__attribute__((const)) float __claro_estimate_sqrt(float x);
__attribute__((const)) float __claro_estimate_rsqrt(float x);
__attribute__((const)) float __claro_estimate_rsqrt_flushing(float x);
__attribute__((const)) float __claro_estimate_reciprocal_flushing(float x);
