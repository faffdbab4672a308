// Additions whose results are ignored go to sums of the thread's own, unless something could see the difference.
// RUN: claro-compiler %s --feature cl_khr_int64_base_atomics --width 8 --llvm -claro-print-entry --kernel histogram 2>&1 | FileCheck %s --check-prefix OWN
// RUN: claro-compiler %s --feature cl_khr_int64_base_atomics --width 8 --llvm -claro-print-entry --kernel neighbours 2>&1 | FileCheck %s --check-prefix BLOCK
// RUN: claro-compiler %s --feature cl_khr_int64_base_atomics --width 8 --llvm -claro-print-entry --kernel histogram --overlap 2>&1 | FileCheck %s --check-prefix SHARED
// RUN: for kernel in reads_back takes_tickets mixes_sizes publishes follows_pointer; do \
// RUN:   claro-compiler %s --feature cl_khr_int64_base_atomics --width 8 --llvm -claro-print-entry --kernel $kernel 2>&1 | FileCheck %s --check-prefix SHARED; done
// RUN: claro-compiler %s --feature cl_khr_int64_base_atomics --width 8 --llvm -claro-print-entry --kernel greatest 2>&1 | FileCheck %s --check-prefix LOOKS
// RUN: claro-compiler %s --feature cl_khr_int64_base_atomics --width 8 --llvm -claro-print-entry --kernel marks 2>&1 | FileCheck %s --check-prefix UPDATES

// OWN-DAG: store i32 {{.*}}, ptr addrspace(3)
// OWN-DAG: atomicrmw add ptr addrspace(1)
kernel void histogram(global int* bins, global const uchar* in) { atomic_inc(bins + in[get_global_id(0)]); }

// BLOCK: store {{(volatile )?}}<8 x i32> {{.*}}, ptr addrspace(3)
kernel void neighbours(global int* bins, global const int* in) {
  atomic_add(bins + get_global_id(0), in[get_global_id(0)]);
}

// SHARED-NOT: store {{.*}} ptr addrspace(3)
// SHARED:     atomicrmw add ptr addrspace(1)
// SHARED-NOT: store {{.*}} ptr addrspace(3)
kernel void reads_back(global int* bins, global int* in) {
  atomic_inc(bins + in[get_global_id(0)]);
  in[get_global_id(0)] = bins[0];
}

kernel void takes_tickets(global int* bins, global int* in) {
  in[get_global_id(0)] = atomic_inc(bins + in[get_global_id(0)]);
}

kernel void mixes_sizes(global int* bins, global const int* in) {
  atomic_inc(bins + in[get_global_id(0)]);
  atom_inc((global long*)bins);
}

kernel void publishes(global int* bins, global const int* in, global int* done) {
  atomic_inc(bins + in[get_global_id(0)]);
  atomic_xchg(done, 1);
}

kernel void follows_pointer(global int* bins, global int* in, ulong address) {
  atomic_inc(bins + in[get_global_id(0)]);
  in[get_global_id(0)] = *(global int*)address;
}

// LOOKS:      load atomic i32
// LOOKS:      br i1
// LOOKS:      atomicrmw max
kernel void greatest(global int* most, global const int* in) { atomic_max(most, in[get_global_id(0)]); }

// A load could pass the store, and see a mark that is cleared before the data arrives.
// UPDATES-NOT: load atomic
// UPDATES:     atomicrmw or
// UPDATES-NOT: load atomic
kernel void marks(global int* data, global int* is_changed) {
  data[get_global_id(0)] = 1;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  atomic_or(is_changed, 1);
}
