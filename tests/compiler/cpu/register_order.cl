// Sixteen sums of two registers each are finished four at a time, and stay in one place between barriers.
// RUN: claro-compiler %s --local 16,4,1 --plan width=16 --llvm -claro-print-entry 2>&1 | FileCheck %s

// The start clears them.
// CHECK-COUNT-16: store <16 x float> zeroinitializer
// CHECK-COUNT-16: call <16 x float> @llvm.fma
// CHECK-NOT:      @llvm.fma
// CHECK:          store <16 x float>
// CHECK-COUNT-48: call <16 x float> @llvm.fma
kernel void tile(global float* out, global const float* a, global const float* b, int n) {
  local float shared[4][16];
  int x = get_local_id(0), y = get_local_id(1);
  float sums[16] = {0};
  int k = 0;
  do {
    shared[y][x] = b[k * 64 + y * 16 + x];
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int step = 0; step < 4; ++step)
#pragma unroll
      for (int i = 0; i < 16; ++i) sums[i] += a[(4 * k + step) * 64 + y * 16 + x] * shared[step][i];
    barrier(CLK_LOCAL_MEM_FENCE);
  } while (++k < n);
#pragma unroll
  for (int i = 0; i < 16; ++i) out[i * 64 + y * 16 + x] = sums[i];
}
