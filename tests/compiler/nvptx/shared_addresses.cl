// RUN: claro-compiler %s --target sm_90 | FileCheck %s

// CHECK:      ld.shared.b32 {{%r[0-9]+}}, {{\[}}[[BASE:%rd[0-9]+]]+{{[0-9]+}}];
// CHECK:      bar.sync
// CHECK-NOT:  {{mul|mad|shl}}
// CHECK:      ld.shared.b32 {{%r[0-9]+}}, {{\[}}[[BASE]]+{{[0-9]+}}];
kernel void wave(global int* out, local int* tile) {
  const int x = get_local_id(0);
  int sum = 0;
  for (int m = 1; m < 5; ++m) {
    if (x <= m) sum ^= tile[(m - x) * 17 + x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[x] = sum;
}
