// RUN: claro-compiler %s --target sm_90 | FileCheck %s

// CHECK-COUNT-24: bar.sync
// CHECK-NOT: bar.sync
kernel void wave(global int* out, local int* tile, int penalty) {
  const int x = get_local_id(0);
  for (int m = 0; m < 24; ++m) {
    local int* cell = tile + (m - x + 1) * 25 + x + 1;
    if (x <= m) *cell = max(max(cell[-26] + tile[m * x], cell[-1] - penalty), cell[-25] - penalty);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[x] = tile[x];
}
