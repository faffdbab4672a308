// A work-item that is alone in its group has its local variables to itself, so a vector may span groups.
// RUN: claro-compiler %s --packed 1,1,1 --width 8 | FileCheck %s
// RUN: claro-compiler %s --packed 1,1,1 --width 8 --kernel tiled --llvm -claro-print-entry 2>&1 | FileCheck %s --check-prefix CODE

// CHECK:    kernel 'tiled': 8 work-items per vector
// CODE-NOT: store {{.*}} ptr addrspace(3)
// CODE:     store <8 x float> {{.*}}, ptr %
kernel void tiled(global float* out, global const float* in, int n) {
  local float tile[64];
  for (int i = 0; i < n; ++i) tile[i] = in[i * n + get_group_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0;
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) sum += tile[i] * tile[j];
  out[get_group_id(0)] = sum;
}

// CHECK: kernel 'given_tile': scalar
kernel void given_tile(global float* out, local float* tile, int n) {
  for (int i = 0; i < n; ++i) tile[i] = i * get_group_id(0);
  out[get_group_id(0)] = tile[n / 2];
}

// CHECK: kernel 'large_tile': scalar
kernel void large_tile(global float* out, int n) {
  local float tile[4096];
  for (int i = 0; i < n; ++i) tile[i] = i * get_group_id(0);
  out[get_group_id(0)] = tile[n / 2];
}

// Without its barrier it looks like code for warps, and the driver would then run all its launches in step.
// CHECK:     kernel 'fenced_tile': scalar
// CHECK-NOT: in step
kernel void fenced_tile(global float* out, local float* tile, int n) {
  tile[n] = get_group_id(0);
  mem_fence(CLK_LOCAL_MEM_FENCE);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_group_id(0)] = tile[n / 2];
}
