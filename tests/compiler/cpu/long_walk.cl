// A pointer takes many steps of unknown length. Neighbouring accesses still merge after the first.
// RUN: claro-compiler %s --plan width=4 --llvm -claro-print-entry 2>&1 | FileCheck %s

// CHECK-COUNT-156: load <2 x i32>
kernel void decode(global uint* out, global const uint* in) {
  global const uint* at = in + in[get_global_id(0)];
  uint sum = 0;
#pragma unroll
  for (int i = 0; i < 40; ++i) {
    sum = sum * at[0] + at[1];
    at += sum & 7;
  }
  out[get_global_id(0)] = sum;
}
