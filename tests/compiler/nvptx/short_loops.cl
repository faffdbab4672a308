// RUN: claro-compiler %s --target sm_90 | FileCheck %s

// CHECK-LABEL: .entry wave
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

// Each element of the column is loaded once, and so is each of the 28 factors: the two arrays cannot overlap.
// CHECK-LABEL: .entry triangle
// CHECK-NOT: bra
// CHECK-COUNT-28: fma.rn.f32
// CHECK-NOT: {{bra|fma}}
// CHECK: ret;
kernel void triangle(global float* out, local float* factors, local float* columns) {
  const int x = get_local_id(0);
  for (int i = 1; i < 8; ++i)
    for (int j = 0; j < i; ++j) columns[i * 32 + x] -= factors[i * 8 + j] * columns[j * 32 + x];
  out[x] = columns[7 * 32 + x];
}

// CHECK-LABEL: .entry long_rows
// CHECK: bra
kernel void long_rows(local float* factors, local float* columns) {
  const int x = get_local_id(0);
  for (int i = 1; i < 8; ++i)
    for (int j = 0; j < i * 1000; ++j) columns[i * 32 + x] -= factors[j] * columns[j + x];
}
