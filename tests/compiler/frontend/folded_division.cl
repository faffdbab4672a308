// Whatever 1 / 0 yields, the rest of the kernel must still happen.
// RUN: claro-compiler %s --print isolated -- -w | claro-opt -passes='default<O2>' | FileCheck %s

// CHECK-LABEL: define {{.*}} @divide(
// CHECK: store i32 42
// CHECK: ret void
kernel void divide(global int* out, global int* scratch) {
  int zero = 0;
  if (1 / 0 > 3) scratch[0] = 1;
  if ((int)1e20f > 3) scratch[1] = 1;
  scratch[INT_MIN / -1 & 1] = scratch[2] % zero;
  *out = 42;
}
