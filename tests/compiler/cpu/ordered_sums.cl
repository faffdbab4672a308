// A launch in another queue may rely on the order of additions that are not relaxed.
// RUN: for kernel in one_addition relaxed; do \
// RUN:   claro-compiler %s --feature __opencl_c_atomic_scope_device --feature __opencl_c_atomic_order_acq_rel --width 8 --llvm -claro-print-entry --kernel $kernel -- -cl-std=CL3.0 2>&1 | FileCheck %s --check-prefix OWN; done
// RUN: for kernel in counts_done in_turn; do \
// RUN:   claro-compiler %s --feature __opencl_c_atomic_scope_device --feature __opencl_c_atomic_order_acq_rel --width 8 --llvm -claro-print-entry --kernel $kernel -- -cl-std=CL3.0 2>&1 | FileCheck %s --check-prefix SHARED; done

// OWN: store {{.*}} ptr addrspace(3)
kernel void one_addition(global atomic_int* bins, global const uchar* in) {
  atomic_fetch_add_explicit(bins + in[get_global_id(0)], 1, memory_order_acq_rel);
}

kernel void relaxed(global atomic_int* bins, global const uchar* in, int n) {
  for (int i = 0; i < n; ++i) atomic_fetch_add_explicit(bins + in[get_global_id(0) + i], 1, memory_order_relaxed);
}

// SHARED-NOT: store {{.*}} ptr addrspace(3)
// SHARED:     atomicrmw add ptr addrspace(1)
// SHARED-NOT: store {{.*}} ptr addrspace(3)
kernel void counts_done(global atomic_int* done, global atomic_int* bins, global const uchar* in) {
  atomic_fetch_add_explicit(bins + in[get_global_id(0)], 1, memory_order_relaxed);
  atomic_fetch_add_explicit(done, 1, memory_order_release);
}

kernel void in_turn(global atomic_int* bins, global const uchar* in, int n) {
  for (int i = 0; i < n; ++i) atomic_fetch_add_explicit(bins + in[get_global_id(0) + i], 1, memory_order_release);
}
