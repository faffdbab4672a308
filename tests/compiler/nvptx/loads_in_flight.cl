// RUN: claro-compiler %s --target sm_90 --local 32,1,1 --loads 32 | FileCheck %s

// Both sums stay in registers, since the buffers are apart. A short loop runs in steps of 4.
// CHECK:          .minnctapersm 1
// CHECK-COUNT-32: ld.global.nc.b32
// CHECK-NOT:      st.global
// CHECK:          bra
// CHECK-COUNT-4:  ld.global.nc.b32
kernel void columns(global float* sums, global float* squares, global const float* a, int n) {
  int x = get_global_id(0);
  for (int y = 0; y < n; ++y) {
    sums[x] += a[y * n + x];
    squares[x] += a[y * n + x] * a[y * n + x];
  }
}
